package order

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"batchwell/pipeline/fault"
)

// cursorVersion covers a cursor's layout and the orders that it points into.
const cursorVersion = 2

const maxCursorText = 256

var cursorText = base64.RawURLEncoding.Strict()

// cursor is a place in a stream, and all that decides what comes after it.
type cursor struct {
	version byte
	// files identifies the records, and selection the list or lengths that arrange them.
	files, selection int64
	// content and vocabularies are unknown in version 1.
	content, vocabularies int64
	shuffle               bool
	seed                  int64
	// epoch is that of the batch that carried the cursor.
	epoch, lastEpoch int64
	// served and steps count what all shards together have had of epoch.
	served, steps int64
	buckets       bucketing
}

func (c *cursor) numbers() []*int64 {
	const inVersion1 = 9
	all := []*int64{
		&c.files, &c.selection, &c.seed, &c.epoch, &c.lastEpoch, &c.served, &c.steps, &c.buckets.group, &c.buckets.end,
		&c.content, &c.vocabularies,
	}
	if c.version == 1 {
		return all[:inVersion1]
	}
	return all
}

// String gives the version, the shuffle flag, the numbers as varints and a CRC-32, in base64.
func (c cursor) String() string {
	raw := append(make([]byte, 0, 128), c.version, 0)
	if c.shuffle {
		raw[1] = 1
	}
	for _, number := range c.numbers() {
		raw = binary.AppendVarint(raw, *number)
	}
	return cursorText.EncodeToString(binary.LittleEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw)))
}

func parseCursor(text string) (cursor, error) {
	if len(text) > maxCursorText {
		return cursor{}, damagedCursor(text)
	}
	raw, err := cursorText.DecodeString(text)
	end := len(raw) - crc32.Size
	if err != nil || end < 2 || crc32.ChecksumIEEE(raw[:end]) != binary.LittleEndian.Uint32(raw[end:]) {
		return cursor{}, damagedCursor(text)
	}
	c := cursor{version: raw[0], shuffle: raw[1] == 1}
	if c.version < 1 || c.version > cursorVersion {
		return c, fault.New(fault.Invalid, "invalid_cursor",
			"the cursor has format version %d, and this server reads 1 to %d", c.version, cursorVersion).
			WithHint("use the release of Batchwell that made the cursor, or start the epoch again without it")
	}
	rest := raw[2:end]
	for _, number := range c.numbers() {
		value, size := binary.Varint(rest)
		if size <= 0 {
			return c, damagedCursor(text)
		}
		*number = value
		rest = rest[size:]
	}
	if len(rest) > 0 || raw[1] > 1 {
		return c, damagedCursor(text)
	}
	return c, nil
}

func (c cursor) shuffling() shuffling { return shuffling{c.shuffle, c.seed} }

// fits says whether the cursor points into an epoch of n positions. Anyone can
// compute a checksum, so its numbers are input like any other.
func (c cursor) fits(n int64) bool {
	upTo := func(value, high int64) bool { return value >= 0 && value <= high }
	return upTo(c.epoch, c.lastEpoch) && upTo(c.steps, c.served) && c.served <= n &&
		upTo(c.buckets.group, maxWindow) && upTo(c.buckets.end, n)
}

func damagedCursor(text string) error {
	return fault.New(fault.Invalid, "invalid_cursor", "%s is not a cursor, or is cut or damaged", fault.Quote(text)).
		WithHint(`pass the "cursor" of a batch, whole and unchanged`)
}

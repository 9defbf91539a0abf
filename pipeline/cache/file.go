package cache

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"
)

// A segment's file is a table of slots, then the entries' bytes. A slot is a
// key, meta, offset, length and the bytes' checksum, then its own checksum.
// Nothing is synced: whatever a crash leaves half written fails a checksum.
const (
	slotSize = 64
	slotBody = slotSize - 8
)

// The name carries the format version and the number of slots.
var fileName = regexp.MustCompile(`^batchwell-v1-[A-Z2-7]{26,}-([1-9][0-9]{0,5})\.cache$`)

// segmentFile is a segment's place on disk.
type segmentFile struct {
	name     string
	slots    int
	modified time.Time
}

func newFileName(slots int) string {
	return fmt.Sprintf("batchwell-v1-%s-%d.cache", rand.Text(), slots)
}

// slotsIn returns 0 for a file that is not a segment.
func slotsIn(name string) (slots int) {
	match := fileName.FindStringSubmatch(name)
	if match != nil {
		slots, _ = strconv.Atoi(match[1])
	}
	return slots
}

// slotsFor leaves room for entries somewhat smaller than the view's usual. A table grows with
// what the view holds, or that of a few small entries would take much of a small cache.
func slotsFor(capacity, first int64, held holding) int {
	usual := (held.bytes + first) / (held.entries + 1)
	return int(min(capacity/(usual+slotSize)*3/2+8, 2*held.entries+64, 1<<16))
}

// use opens a file for one operation, so the cache holds no descriptor between them.
func (f *folder) use(name string, flags int, operation func(*os.File) error) error {
	opened, err := os.OpenFile(filepath.Join(f.path, name), flags, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(operation(opened), opened.Close())
}

func (f *folder) readAt(name string, data []byte, offset int64) error {
	return f.use(name, os.O_RDONLY, func(opened *os.File) error {
		_, err := opened.ReadAt(data, offset)
		return err
	})
}

// read fills data and says whether it is what was written.
func (f *folder) read(e *Entry, data []byte) bool {
	return f.readAt(e.spot.segment.name, data, e.spot.offset) == nil && xxh3.Hash(data) == e.checksum
}

func (f *folder) write(e *Entry, data []byte) error {
	e.checksum = xxh3.Hash(data)
	slot := append(append(make([]byte, 0, slotSize), e.key[:]...), e.Meta[:]...)
	for _, number := range []uint64{uint64(e.spot.offset), uint64(e.length), e.checksum} {
		slot = binary.LittleEndian.AppendUint64(slot, number)
	}
	return f.fill(e.spot, binary.LittleEndian.AppendUint64(slot, xxh3.Hash(slot)), data)
}

func (f *folder) erase(s spot) error { return f.fill(s, make([]byte, slotSize), nil) }

func (f *folder) fill(s spot, slot, data []byte) error {
	return f.use(s.segment.name, os.O_WRONLY|os.O_CREATE, func(opened *os.File) error {
		if _, err := opened.WriteAt(data, s.offset); err != nil {
			return err
		}
		_, err := opened.WriteAt(slot, int64(s.slot)*slotSize)
		return err
	})
}

// readSlots returns the entries whose slots are intact and whose bytes lie within the file.
func (f *folder) readSlots(s *segment) (entries []*Entry) {
	table := make([]byte, min(int64(s.slots)*slotSize, s.filled))
	if f.readAt(s.name, table, 0) != nil {
		return nil
	}
	for i := range len(table) / slotSize {
		slot := table[i*slotSize:]
		number := func(at int) uint64 { return binary.LittleEndian.Uint64(slot[at:]) }
		offset := int64(number(32))
		length := int64(number(40))
		if xxh3.Hash(slot[:slotBody]) == number(slotBody) && offset >= 0 && length >= 0 && length <= s.filled-offset {
			entries = append(entries, &Entry{
				key: Key(slot[:16]), Meta: [16]byte(slot[16:32]), length: length, checksum: number(48),
				spot: spot{s, i, offset, roundUp(length, alignment)},
			})
		}
	}
	return entries
}

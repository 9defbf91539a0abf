package jpeg

import (
	"encoding/binary"
	"math"
)

// PackVersion must rise whenever the layout of a packed image changes.
const PackVersion = 1

// PackSlack is the room that Pack needs beyond what it gives.
const PackSlack = 2 << 10

// Packs says whether this kind of file can be packed. It is so only once the
// library that is loaded has given the same pixels both ways for such a file.
func (h *Header) Packs() bool {
	const mostInOneScan = 10 // blocks of each MCU (T.81 B.2.3)
	return h.blocks <= mostInOneScan && h.kind().packs()
}

// Pack writes in dst the file's DCT coefficients, from which Decode gives the same pixels
// several times faster. It fails if any part of the file is damaged, or dst is too short.
// The packed image has exif, of a few bytes, as its EXIF. Spare is as in Target.
func (h *Header) Pack(dst, data, spare, exif []byte) (packed []byte, warnings int, err error) {
	packed = append(dst[:0], 0xff, markerSOI)
	if exif != nil {
		const name = "Exif\x00\x00"
		packed = binary.BigEndian.AppendUint16(append(packed, 0xff, markerAPP1), uint16(2+len(name)+len(exif)))
		packed = append(append(packed, name...), exif...)
	}
	size, warnings, err := h.pack(dst[len(packed):min(len(dst), math.MaxInt32)], data, spare)
	if err != nil {
		return nil, 0, err
	}
	return dst[:len(packed)+size], warnings, nil
}

// MarkPacked says that the header was read from what Pack gave, which Decode is then to be given.
// No file's content can say so.
func (h *Header) MarkPacked() { h.packed = true }

package imaging

import (
	"bytes"
	"encoding/binary"
	"iter"
)

const tagOrientation = 274

// orientationIn reads EXIF data. Like viewers, it takes damaged data for none.
func orientationIn(exif []byte) orientation {
	value := firstDirectory(bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))).number(tagOrientation, 1)
	if value < 1 || value > 8 {
		return asStored
	}
	return orientation(value)
}

// directory is an image file directory, which TIFF and EXIF share (TIFF 6.0, section 2).
type directory struct {
	order         binary.ByteOrder
	tiff, entries []byte
}

const directoryEntryBytes = 12

// firstDirectory has no entries if tiff is not such a structure.
func firstDirectory(tiff []byte) directory {
	d := directory{tiff: tiff}
	switch {
	case len(tiff) < 8:
		return d
	case hasAt(tiff, 0, "II"):
		d.order = binary.LittleEndian
	case hasAt(tiff, 0, "MM"):
		d.order = binary.BigEndian
	default:
		return d
	}
	rest := after(tiff, int64(d.order.Uint32(tiff[4:])))
	if len(rest) >= 2 {
		d.entries = upTo(rest[2:], int64(d.order.Uint16(rest))*directoryEntryBytes)
	}
	return d
}

func (d directory) entry(tag uint16) []byte {
	for rest := d.entries; len(rest) >= directoryEntryBytes; rest = rest[directoryEntryBytes:] {
		if d.order.Uint16(rest) == tag {
			return rest
		}
	}
	return nil
}

// count is how many values a tag has.
func (d directory) count(tag uint16) uint32 {
	entry := d.entry(tag)
	if entry == nil {
		return 0
	}
	return d.order.Uint32(entry[4:])
}

// number returns the value of a tag that has one whole number, and otherwise the default.
func (d directory) number(tag uint16, byDefault uint32) uint32 {
	if d.count(tag) == 1 {
		for value := range d.numbers(tag) {
			return value
		}
	}
	return byDefault
}

// numbers yields the values of a tag that has whole numbers, as far as the file goes.
func (d directory) numbers(tag uint16) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		values, size := d.values(tag)
		for ; size > 0 && len(values) >= size; values = values[size:] {
			value := uint32(values[0])
			switch size {
			case 2:
				value = uint32(d.order.Uint16(values))
			case 4:
				value = d.order.Uint32(values)
			}
			if !yield(value) {
				return
			}
		}
	}
}

// numberSizes has the bytes in each type of whole number: BYTE, SHORT and LONG.
var numberSizes = map[uint16]int{1: 1, 3: 2, 4: 4}

// values finds a tag's numbers: in its entry if they fit, and otherwise where that points.
func (d directory) values(tag uint16) (values []byte, size int) {
	entry := d.entry(tag)
	if entry == nil {
		return nil, 0
	}
	size = numberSizes[d.order.Uint16(entry[2:])]
	length := int64(size) * int64(d.count(tag))
	values = entry[8:]
	if length > 4 {
		values = after(d.tiff, int64(d.order.Uint32(values)))
	}
	return upTo(values, length), size
}

package imaging

import (
	"bytes"
	"encoding/binary"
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
	order   binary.ByteOrder
	entries []byte
}

const directoryEntryBytes = 12

// firstDirectory has no entries if tiff is not such a structure.
func firstDirectory(tiff []byte) directory {
	var d directory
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
	const octet, short, long = 1, 3, 4
	if d.count(tag) != 1 {
		return byDefault
	}
	entry := d.entry(tag)
	switch d.order.Uint16(entry[2:]) {
	case octet:
		return uint32(entry[8])
	case short:
		return uint32(d.order.Uint16(entry[8:]))
	case long:
		return d.order.Uint32(entry[8:])
	}
	return byDefault
}

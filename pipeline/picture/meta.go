package picture

import (
	"encoding/binary"
	"image"

	"batchwell/imaging"
)

// meta is what an image's entry says of itself.
type meta struct {
	source imaging.Source
	// deep is true if the first view's pixels have 16 bits a sample.
	deep bool
	// packed is true for coefficients, which came from a file of fileBytes.
	packed    bool
	fileBytes int
}

// Where an entry's Meta has what.
const (
	widthAt       = 0
	heightAt      = 4
	orientationAt = 8
	sixteenBitsAt = 9
	deepAt        = 10
	packedAt      = 11
	fileBytesAt   = 12
)

func (m meta) pack() (bytes [16]byte) {
	binary.LittleEndian.PutUint32(bytes[widthAt:], uint32(m.source.Size.X))
	binary.LittleEndian.PutUint32(bytes[heightAt:], uint32(m.source.Size.Y))
	binary.LittleEndian.PutUint32(bytes[fileBytesAt:], uint32(m.fileBytes))
	bytes[orientationAt] = m.source.Orientation
	bytes[sixteenBitsAt] = bit(m.source.SixteenBits)
	bytes[deepAt] = bit(m.deep)
	bytes[packedAt] = bit(m.packed)
	return bytes
}

func unpackMeta(bytes [16]byte) meta {
	number := func(at int) int { return int(binary.LittleEndian.Uint32(bytes[at:])) }
	return meta{
		source: imaging.Source{
			Size:        image.Pt(number(widthAt), number(heightAt)),
			Orientation: bytes[orientationAt], SixteenBits: bytes[sixteenBitsAt] == 1,
		},
		deep: bytes[deepAt] == 1, packed: bytes[packedAt] == 1, fileBytes: number(fileBytesAt),
	}
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

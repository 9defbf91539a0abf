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
	// packed is true for coefficients.
	packed bool
	// fileBytes is the size of the file, if it is one that packing would suit.
	fileBytes int
	// maskDepth is the bytes in each of a mask's values.
	maskDepth int
}

// Where an entry's Meta has what.
const (
	widthAt       = 0
	heightAt      = 4
	orientationAt = 8
	flagsAt       = 9
	maskDepthAt   = 10
	fileBytesAt   = 12
)

const (
	sixteenBitsFlag = 1 << iota
	deepFlag
	packedFlag
	unturnedFlag
)

func (m meta) pack() (bytes [16]byte) {
	binary.LittleEndian.PutUint32(bytes[widthAt:], uint32(m.source.Size.X))
	binary.LittleEndian.PutUint32(bytes[heightAt:], uint32(m.source.Size.Y))
	binary.LittleEndian.PutUint32(bytes[fileBytesAt:], uint32(m.fileBytes))
	bytes[orientationAt] = m.source.Orientation
	bytes[flagsAt] = bit(m.source.SixteenBits)*sixteenBitsFlag | bit(m.deep)*deepFlag | bit(m.packed)*packedFlag
	bytes[flagsAt] |= bit(m.source.Unturned) * unturnedFlag
	bytes[maskDepthAt] = byte(m.maskDepth)
	return bytes
}

func unpackMeta(bytes [16]byte) meta {
	number := func(at int) int { return int(binary.LittleEndian.Uint32(bytes[at:])) }
	return meta{
		source: imaging.Source{
			Size:        image.Pt(number(widthAt), number(heightAt)),
			Orientation: bytes[orientationAt], SixteenBits: bytes[flagsAt]&sixteenBitsFlag != 0,
			Unturned: bytes[flagsAt]&unturnedFlag != 0,
		},
		deep: bytes[flagsAt]&deepFlag != 0, packed: bytes[flagsAt]&packedFlag != 0,
		fileBytes: number(fileBytesAt), maskDepth: int(bytes[maskDepthAt]),
	}
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

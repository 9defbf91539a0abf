package imaging

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/image/bmp"
)

var bmpFormat = &format{
	name: "bmp", title: "BMP", extensions: []string{".bmp"},
	recognises: isBMP,
	readHeader: readBMPHeader,
	decode:     viaLibrary(bmp.Decode),
}

// Where the fields of a BMP's two headers are.
const (
	bmpReservedAt    = 6
	bmpInfoSizeAt    = 14
	bmpDepthAt       = 28
	bmpCompressionAt = 30
	bmpInfoSize      = 40 // of Windows 3; those of OS/2 are shorter
)

var bmpInfoSizes = []uint32{12, 16, bmpInfoSize, 52, 56, 64, 108, 124}

// isBMP needs more than "BM", which also starts words.
func isBMP(head []byte) bool {
	switch {
	case !hasAt(head, 0, "BM"):
		return false
	case hasAt(head, bmpReservedAt, "\x00\x00\x00\x00"):
		return true
	}
	info := after(head, bmpInfoSizeAt)
	return len(info) >= 4 && slices.Contains(bmpInfoSizes, binary.LittleEndian.Uint32(info))
}

func readBMPHeader(f encodedImage) (encodedImage, error) {
	err := f.readConfig(bmp.DecodeConfig)
	if errors.Is(err, bmp.ErrUnsupported) {
		err = whyUnsupportedBMP(f.data)
	}
	return f, err
}

func whyUnsupportedBMP(data []byte) error {
	infoSize := binary.LittleEndian.Uint32(data[bmpInfoSizeAt:])
	if infoSize < bmpInfoSize || len(data) < bmpInfoSizeAt+bmpInfoSize {
		return unsupported(fmt.Sprintf("it has a header of %d bytes", infoSize))
	}
	depth := binary.LittleEndian.Uint16(data[bmpDepthAt:])
	switch binary.LittleEndian.Uint32(data[bmpCompressionAt:]) {
	case 0:
		return unsupported(fmt.Sprintf("it has %d-bit pixels under a header of %d bytes", depth, infoSize))
	case 3, 6:
		return unsupported(fmt.Sprintf("its %d-bit pixels have colour masks of their own", depth))
	}
	return unsupported("it is compressed")
}

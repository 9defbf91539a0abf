package imaging

import (
	"encoding/binary"
	"image"
	"io"

	"golang.org/x/image/webp"
)

var webpFormat = &format{
	name: "webp", title: "WebP", extensions: []string{".webp"},
	recognises: func(head []byte) bool { return hasAt(head, 0, "RIFF") && hasAt(head, 8, "WEBP") },
	readHeader: readWebPHeader,
	decode:     viaLibrary(decodeWebP),
}

func readWebPHeader(f encodedImage) (encodedImage, error) {
	const animation, alpha = 0x02, 0x10
	var flags byte
	extended := riffChunk(f.data, "VP8X")
	if len(extended) > 0 {
		flags = extended[0]
	}
	lossy := riffChunk(f.data, "VP8 ") != nil
	hasAlphaChunk := riffChunk(f.data, "ALPH") != nil
	switch {
	case flags&animation != 0:
		return f, unsupported("it is animated")
	case lossy && hasAlphaChunk != (flags&alpha != 0):
		return f, unsupported("its header and its chunks disagree on whether it has alpha")
	}
	f.exif = riffChunk(f.data, "EXIF")
	err := f.readConfig(webp.DecodeConfig)
	return f, err
}

func riffChunk(riff []byte, name string) []byte {
	rest := after(riff, 12)
	for len(rest) >= 8 {
		size := int64(binary.LittleEndian.Uint32(rest[4:]))
		if hasAt(rest, 0, name) {
			return upTo(rest[8:], size)
		}
		rest = after(rest, 8+size+size%2)
	}
	return nil
}

// lossyWebP is limited-range YCbCr, which Go's image types take for full range.
// Its alpha plane may be nil.
type lossyWebP struct{ *image.NYCbCrA }

func decodeWebP(r io.Reader) (image.Image, error) {
	decoded, err := webp.Decode(r)
	switch m := decoded.(type) {
	case *image.YCbCr:
		return lossyWebP{&image.NYCbCrA{YCbCr: *m}}, err
	case *image.NYCbCrA:
		return lossyWebP{m}, err
	}
	return decoded, err
}

// readRow has libwebp's results: chroma is weighted 9:3:3:1 from the four
// nearest samples, and BT.601 is applied with 6 fractional bits.
func (m lossyWebP) readRow(dst []byte, left, y int) {
	nearY, farY := chromaNeighbours(y, m.Rect.Dy())
	nearCb := m.Cb[nearY*m.CStride:]
	farCb := m.Cb[farY*m.CStride:]
	nearCr := m.Cr[nearY*m.CStride:]
	farCr := m.Cr[farY*m.CStride:]
	width := m.Rect.Dx()
	for i, stored := range m.Y[y*m.YStride+left:][:len(dst)/4] {
		near, far := chromaNeighbours(left+i, width)
		cb := (9*int(nearCb[near]) + 3*(int(nearCb[far])+int(farCb[near])) + int(farCb[far]) + 8) >> 4
		cr := (9*int(nearCr[near]) + 3*(int(nearCr[far])+int(farCr[near])) + int(farCr[far]) + 8) >> 4
		luma := int(stored) * 19077 >> 8
		pixel := (*[4]byte)(dst[4*i:])
		pixel[0] = toLevel(luma + cr*26149>>8 - 14234)
		pixel[1] = toLevel(luma - cb*6419>>8 - cr*13320>>8 + 8708)
		pixel[2] = toLevel(luma + cb*33050>>8 - 17685)
		pixel[3] = 255
		if m.A != nil {
			pixel[3] = m.A[y*m.AStride+left+i]
		}
	}
}

// chromaNeighbours gives the two half-resolution samples around pixel i of n.
func chromaNeighbours(i, n int) (near, far int) {
	near = i >> 1
	return near, min(max(near+2*(i&1)-1, 0), (n-1)>>1)
}

func toLevel(fixed int) byte { return byte(min(max(fixed>>6, 0), 255)) }

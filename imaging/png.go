package imaging

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"iter"
	"math"
	"slices"
)

// image/png refuses harmless flaws that Pillow reads past, takes twice the time, and
// widens every RGB pixel to four bytes. The sections named here are the PNG specification's.

var pngFormat = &format{
	name: "png", title: "PNG", extensions: []string{".png"},
	recognises: func(head []byte) bool { return hasAt(head, 0, pngSignature) },
	readHeader: readPNGHeader,
	decode:     decodePNG,
}

const pngSignature = "\x89PNG\r\n\x1a\n"

// pngColourTypes is table 11.1.
var pngColourTypes = map[byte]struct {
	colours  colourType
	channels int
	depths   []int
}{
	0: {grey, 1, []int{1, 2, 4, 8, 16}},
	2: {rgb, 3, []int{8, 16}},
	3: {paletted, 1, []int{1, 2, 4, 8}},
	4: {greyAlpha, 2, []int{8, 16}},
	6: {rgba, 4, []int{8, 16}},
}

// Where the fields of the IHDR chunk are in the file.
const (
	pngDepthAt     = 24
	pngColoursAt   = 25
	pngMethodsAt   = 26
	pngInterlaceAt = 28
)

// pngChunk is a name, data and a checksum (section 5.3).
type pngChunk []byte

func (c pngChunk) is(name string) bool { return hasAt(c, 0, name) }
func (c pngChunk) data() []byte        { return c[4 : len(c)-4] }

func (c pngChunk) check() error {
	end := len(c) - 4
	if crc32.ChecksumIEEE(c[:end]) != binary.BigEndian.Uint32(c[end:]) {
		return fmt.Errorf("its %s chunk fails its checksum", c[:4])
	}
	return nil
}

// pngChunks yields the chunks that are whole.
func pngChunks(data []byte) iter.Seq[pngChunk] {
	const framing = 12
	return func(yield func(pngChunk) bool) {
		rest := data[len(pngSignature):]
		for len(rest) >= framing {
			end := framing + int64(binary.BigEndian.Uint32(rest))
			if end > int64(len(rest)) || !yield(rest[4:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func firstPNGChunk(data []byte, name string) pngChunk {
	for chunk := range pngChunks(data) {
		if chunk.is(name) {
			return chunk
		}
	}
	return nil
}

func readPNGHeader(f encodedImage) (encodedImage, error) {
	const ihdr, ihdrEnd = "\x00\x00\x00\x0dIHDR", 33
	switch {
	case hasAt(f.data, 12, "CgBI"):
		return f, unsupported("it is Apple's variant, CgBI")
	case len(f.data) < ihdrEnd:
		return f, truncated("it ends inside its header")
	case !hasAt(f.data, len(pngSignature), ihdr):
		return f, errors.New("it does not start with a header chunk")
	}
	header := firstPNGChunk(f.data, "IHDR")
	if err := header.check(); err != nil {
		return f, err
	}
	width := binary.BigEndian.Uint32(header.data())
	height := binary.BigEndian.Uint32(header.data()[4:])
	kind := pngColourTypes[f.data[pngColoursAt]]
	f.size = image.Pt(int(width), int(height))
	f.colours = kind.colours
	f.depth = int(f.data[pngDepthAt])
	switch {
	case max(width, height) > math.MaxInt32, !slices.Contains(kind.depths, f.depth), f.data[pngInterlaceAt] > 1:
		return f, errors.New("its header has values that no PNG has")
	case !hasAt(f.data, pngMethodsAt, "\x00\x00"):
		return f, unsupported("it has a compression or filter method of its own")
	}
	exif := firstPNGChunk(f.data, "eXIf")
	if exif != nil {
		f.exif = exif.data()
	}
	f.rasterBytes = int64(filteredBytes(f.size, kind.channels, f.depth))
	if f.data[pngInterlaceAt] == 1 {
		f.rasterBytes *= 2
	}
	if f.depth == 8 && f.colours != paletted && f.colours != greyAlpha {
		f.plainChannels = kind.channels
	}
	return f, nil
}

// decodePNG checks the checksums of the critical chunks that pixels come from, and no others.
func decodePNG(f encodedImage, _ image.Rectangle, scratch *buffer) (raster, error) {
	out := raster{rect: image.Rectangle{Max: f.size}, channels: pngColourTypes[f.data[pngColoursAt]].channels}
	out.depth = f.depth
	var compressed []io.Reader
	var palette, transparency []byte
	for chunk := range pngChunks(f.data) {
		var err error
		switch {
		case chunk.is("IDAT"):
			err = chunk.check()
			compressed = append(compressed, bytes.NewReader(chunk.data()))
		case chunk.is("PLTE") && f.colours == paletted:
			err = chunk.check()
			palette = chunk.data()
		case chunk.is("tRNS"):
			transparency = chunk.data()
		case chunk.is("IEND"):
			if f.colours == paletted && palette == nil {
				return out, errors.New("it has no palette")
			}
			out.setPNGColours(palette, transparency)
			err = out.inflatePNG(io.MultiReader(compressed...), f.data[pngInterlaceAt] == 1, scratch)
			return out, err
		}
		if err != nil {
			return out, err
		}
	}
	return out, truncated("it has no end chunk")
}

// setPNGColours takes the data of the PLTE and tRNS chunks (sections 11.2.3 and 11.3.2).
func (m *raster) setPNGColours(palette, transparency []byte) {
	if palette != nil {
		m.palette = blackPalette()
		for i := range min(len(palette)/3, len(m.palette)) {
			copy(m.palette[i][:3], palette[3*i:])
		}
		for i, alpha := range upTo(transparency, int64(len(m.palette))) {
			m.palette[i][3] = alpha
		}
		return
	}
	if len(transparency) == 2*m.channels {
		m.transparent = new([3]uint32)
		for c := range m.transparent {
			m.transparent[c] = sampleAt(transparency, c%m.channels, 16) & (1<<m.depth - 1)
		}
	}
}

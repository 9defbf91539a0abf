package imaging

import (
	"encoding/binary"
	"image"
	"math"

	"batchwell/imaging/resample"
)

// raster is samples as a file has them, packed from the most significant bit.
type raster struct {
	// pix[0] is in the pixel at rect.Min.
	pix    []byte
	stride int
	rect   image.Rectangle
	// channels is 1 for grey or a palette, 2 for grey and alpha, 3 for RGB and 4 for RGBA.
	channels int
	// depth is the bits in a sample: 1, 2, 4, 8 or 16.
	depth int
	// white is the sample of full intensity, or 0 if that has all bits set.
	white uint32
	// palette may be nil. So may transparent, the samples of the one colour that has no alpha.
	palette     *[256][4]byte
	transparent *[3]uint32
}

func rowBytes(width, channels, depth int) int { return (width*channels*depth + 7) / 8 }

func (m *raster) row(y int) []byte { return m.pix[(y-m.rect.Min.Y)*m.stride:] }

// sampleAt returns a row's sample i.
func sampleAt(row []byte, i, depth int) uint32 {
	switch depth {
	case 8:
		return uint32(row[i])
	case 16:
		return uint32(binary.BigEndian.Uint16(row[2*i:]))
	}
	bit := i * depth
	return uint32(row[bit/8]>>(8-depth-bit%8)) & (1<<depth - 1)
}

// holds says whether the raster is pixels already, with these channels or more.
func (m *raster) holds(channels int) bool {
	return m.depth == 8 && m.white == 0 && m.palette == nil && m.channels != 2 && m.channels >= channels
}

// pixels views a raster that holds them.
func (m *raster) pixels() resample.Image {
	return pixelLayout{channels: m.channels}.view(m.pix, m.stride, m.rect)
}

// convert fills dst from the same rectangle of the raster.
func (m *raster) convert(dst resample.Image) {
	if m.channels == 1 && m.depth <= 8 {
		m.lookUp(dst)
		return
	}
	pixelBytes := dst.PixelBytes()
	var samples [4]uint32
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		in := m.row(y)
		out := dst.Row(y)
		next := (dst.Rect.Min.X - m.rect.Min.X) * m.channels
		for at := 0; at < len(out); at += pixelBytes {
			for c := range m.channels {
				samples[c] = sampleAt(in, next+c, m.depth)
			}
			next += m.channels
			m.put(out[at:], layoutOf(dst), &samples)
		}
	}
}

// lookUp converts by a table of each sample's pixel.
func (m *raster) lookUp(dst resample.Image) {
	var table [256][4]byte
	for sample := range uint32(1) << m.depth {
		m.put(table[sample][:], layoutOf(dst), &[4]uint32{sample})
	}
	first := dst.Rect.Min.X - m.rect.Min.X
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		in := m.row(y)
		out := dst.Row(y)
		for x := range dst.Rect.Dx() {
			pixel := &table[byte(sampleAt(in, first+x, m.depth))]
			switch dst.Channels {
			case 1:
				out[x] = pixel[0]
			case 3:
				*(*[3]byte)(out[3*x:]) = [3]byte(pixel[:3])
			default:
				*(*[4]byte)(out[4*x:]) = *pixel
			}
		}
	}
}

// put writes the pixel that has these samples. Unless it is deep, 16-bit ones keep their high byte.
func (m *raster) put(dst []byte, layout pixelLayout, samples *[4]uint32) {
	rgba := m.colour(samples)
	if m.depth == 16 && !layout.deep {
		for c := range rgba {
			rgba[c] >>= 8
		}
	}
	if layout.channels == 1 {
		rgba[0] = luma(rgba[0], rgba[1], rgba[2])
	}
	for c, level := range rgba[:layout.channels] {
		if layout.deep {
			binary.LittleEndian.PutUint16(dst[2*c:], uint16(level))
		} else {
			dst[c] = byte(level)
		}
	}
}

// colour gives straight RGBA: of 16 bits for a raster of 16, and of 8 for any other.
func (m *raster) colour(samples *[4]uint32) [4]uint32 {
	if m.palette != nil {
		entry := m.palette[samples[0]]
		return [4]uint32{uint32(entry[0]), uint32(entry[1]), uint32(entry[2]), uint32(entry[3])}
	}
	top := uint32(1)<<max(m.depth, 8) - 1
	rgba := [4]uint32{samples[0], samples[1], samples[2], top}
	if m.channels <= 2 {
		rgba[1] = samples[0]
		rgba[2] = samples[0]
	}
	if m.channels%2 == 0 {
		rgba[3] = samples[m.channels-1]
	} else if m.transparent != nil && *m.transparent == [3]uint32(rgba[:3]) {
		rgba[3] = 0
	}
	white := m.white
	if white == 0 {
		white = 1<<m.depth - 1
	}
	for c := 0; c < 3 && white != top; c++ {
		rgba[c] = min(uint32(math.RoundToEven(float64(rgba[c])/float64(white)*float64(top))), top)
	}
	return rgba
}

// blackPalette is the colours of the indices that a file's palette leaves out.
func blackPalette() *[256][4]byte {
	palette := new([256][4]byte)
	for i := range palette {
		palette[i][3] = 255
	}
	return palette
}

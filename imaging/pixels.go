package imaging

import (
	"image"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

// pixelLayout is how a resample.Image holds a pixel.
type pixelLayout struct {
	channels int
	deep     bool
}

func layoutOf(m resample.Image) pixelLayout { return pixelLayout{m.Channels, m.Deep} }

func (l pixelLayout) bytes() int {
	if l.deep {
		return 2 * l.channels
	}
	return l.channels
}

func (l pixelLayout) bytesOf(size image.Point) int { return size.X * size.Y * l.bytes() }

// dense views pix as an image with no gap between its rows.
func (l pixelLayout) dense(pix []byte, size image.Point) resample.Image {
	return l.view(pix[:l.bytesOf(size)], size.X*l.bytes(), image.Rectangle{Max: size})
}

func (l pixelLayout) view(pix []byte, stride int, rect image.Rectangle) resample.Image {
	return resample.Image{Pix: pix, Stride: stride, Channels: l.channels, Deep: l.deep, Rect: rect}
}

// part views a rectangle within m.
func part(m resample.Image, r image.Rectangle) resample.Image {
	m.Pix = m.Pix[(r.Min.Y-m.Rect.Min.Y)*m.Stride+(r.Min.X-m.Rect.Min.X)*m.PixelBytes():]
	m.Rect = r
	return m
}

// paint gives a dense image one colour.
func paint(canvas resample.Image, colour transform.Colour) {
	first := canvas.Pix[:canvas.PixelBytes()]
	for i := range first { // both bytes of a deep sample, which scales 255 to 65535
		first[i] = colour[i*canvas.Channels/len(first)]
	}
	repeat(canvas.Pix, len(first))
}

// repeat fills pix with its first n bytes.
func repeat(pix []byte, n int) {
	for n < len(pix) {
		n += copy(pix[n:], pix[:n])
	}
}

// narrowed reduces RGB or RGBA to as many or fewer channels, in place, as
// Pillow's convert would: alpha is dropped, never blended.
func narrowed(m resample.Image, channels int) resample.Image {
	if m.Channels == channels {
		return m
	}
	out := m
	out.Channels = channels
	for y := m.Rect.Min.Y; y < m.Rect.Max.Y; y++ {
		if channels == 1 {
			greyRow(out.Row(y), m.Row(y), m.Channels)
		} else {
			dropAlpha(out.Row(y), m.Row(y))
		}
	}
	return out
}

func dropAlpha(dst, src []byte) {
	for len(dst) >= 3 && len(src) >= 4 {
		*(*[3]byte)(dst) = [3]byte{src[0], src[1], src[2]}
		dst = dst[3:]
		src = src[4:]
	}
}

func greyRow(dst, src []byte, channels int) {
	for i := range dst {
		rgb := (*[3]byte)(src[i*channels:])
		dst[i] = byte(luma(uint32(rgb[0]), uint32(rgb[1]), uint32(rgb[2])))
	}
}

// luma is BT.601's, in 16 fractional bits, of samples of up to 16 bits.
func luma(r, g, b uint32) uint32 { return (19595*r + 38470*g + 7471*b + 1<<15) >> 16 }

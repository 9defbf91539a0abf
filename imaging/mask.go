package imaging

import (
	"encoding/binary"
	"fmt"
	"image"

	"batchwell/imaging/resample"
)

// RenderMask writes p.Size() values of a mask that is stored as p's image is,
// sampling the nearest and giving borders the value pad. With colors, a value is
// its colour's place in that list; without, its palette index or its grey level.
func (w *Renderer) RenderMask(dst []int32, encoded []byte, p *Plan, colors [][3]uint8, pad int32) error {
	defer w.trim()
	f, err := p.recipe.openToDecode(encoded)
	if err != nil {
		return err
	}
	if f.size != p.storedSize() {
		return maskSizeError(f.size, p.storedSize())
	}
	values, err := w.maskValues(&f, colors)
	if err != nil {
		return err
	}
	if o := orientation(p.source.Orientation); o.turns() {
		values = o.turn(values)
	}
	columns := p.nearest(horizontal)
	for y, sourceY := range p.nearest(vertical) {
		out, in := dst[y*len(columns):][:len(columns)], row(values, max(sourceY, 0))
		for x, sourceX := range columns {
			if out[x] = pad; sourceX >= 0 && sourceY >= 0 {
				out[x] = int32(binary.LittleEndian.Uint32(in[4*sourceX:]))
			}
		}
	}
	return nil
}

// MaskScratchBytes bounds the memory that RenderMask takes: a 16-bit colour
// image twice over for interlacing, its values, and their turned copy.
func (p *Plan) MaskScratchBytes() int64 { return (2*8 + 4 + 4) * area(p.source.Size) }

// nearest gives the source pixel that each pixel of the result shows, or -1.
func (p *Plan) nearest(a axis) []int {
	sources := make([]int, a.of(p.Size()))
	for i := range sources {
		sources[i] = i
	}
	for s := len(p.steps) - 1; s >= 0; s-- {
		m := p.steps[s].along(a)
		for i, at := range sources {
			sources[i] = m.backward(at)
		}
	}
	return sources
}

// maskValues decodes the whole mask, each value little-endian in a pixel's four channels.
func (w *Renderer) maskValues(f *file, colors [][3]uint8) (resample.Image, error) {
	all := image.Rectangle{Max: f.size}
	switch {
	case len(colors) > 0:
		m, err := w.decode(f, request{region: all, shrink: 1, channels: 4})
		if err != nil {
			return m, err
		}
		return m, numberColours(m, colors)
	case !f.grey() && f.colours != "palette":
		return resample.Image{}, &Error{
			Code: "mask_colors", Detail: fmt.Sprintf("the mask is a colour %s (%s), so its pixels are not class numbers", f.format.title, f.kind()),
			Hint: `list each class's colour in the mask's "colors", as in [[0, 0, 0], [128, 0, 0]]`,
		}
	}
	samples, err := w.maskSamples(f)
	if err != nil {
		return samples, err
	}
	values := dense(w.between[0].take(4*int(area(f.size))), f.size, 4)
	for y := range f.size.Y {
		f.readSamples(row(values, y), row(samples, y), samples.Channels)
	}
	return values, nil
}

// maskSamples decodes a grey or palette image. Channels counts the bytes of a pixel.
func (w *Renderer) maskSamples(f *file) (resample.Image, error) {
	all := image.Rectangle{Max: f.size}
	if f.format == jpegFormat {
		return w.decode(f, request{region: all, shrink: 1, channels: 1})
	}
	decoded, err := f.decodeInGo()
	if err != nil {
		return resample.Image{}, err
	}
	switch m := decoded.(type) {
	case *image.Paletted:
		return resample.Image{Pix: m.Pix, Stride: m.Stride, Channels: 1, Rect: all}, nil
	case *image.Gray:
		return resample.Image{Pix: m.Pix, Stride: m.Stride, Channels: 1, Rect: all}, nil
	case *image.Gray16:
		return resample.Image{Pix: m.Pix, Stride: m.Stride, Channels: 2, Rect: all}, nil
	case *image.NRGBA:
		return resample.Image{Pix: m.Pix, Stride: m.Stride, Channels: 4, Rect: all}, nil
	case *image.NRGBA64:
		return resample.Image{Pix: m.Pix, Stride: m.Stride, Channels: 8, Rect: all}, nil
	}
	return resample.Image{}, refusal(f.format, fmt.Errorf("its header says %s, and its pixels are not", f.kind()))
}

// readSamples gives the numbers as the file has them. Go's decoders spread
// fewer than 8 bits of grey by repeating them, so the top ones are the number.
func (f *file) readSamples(values, samples []byte, pixelBytes int) {
	spread := 0
	if f.grey() && 0 < f.depth && f.depth < 8 {
		spread = 8 - f.depth
	}
	for x := range len(values) / 4 {
		value := uint32(samples[x*pixelBytes] >> spread)
		if f.depth == 16 && pixelBytes > 1 {
			value = uint32(binary.BigEndian.Uint16(samples[x*pixelBytes:]))
		}
		binary.LittleEndian.PutUint32(values[4*x:], value)
	}
}

// numberColours replaces each pixel by the first place of its colour in colors.
func numberColours(m resample.Image, colors [][3]uint8) error {
	places := make(map[[3]uint8]uint32, len(colors))
	for i := len(colors) - 1; i >= 0; i-- {
		places[colors[i]] = uint32(i)
	}
	previous, place := colors[0], uint32(0)
	for y := range m.Rect.Dy() {
		pixels := row(m, y)
		for x := range m.Rect.Dx() {
			if colour := [3]uint8(pixels[4*x:]); colour != previous {
				var listed bool
				if place, listed = places[colour]; !listed {
					return unlistedColour(colour, x, y)
				}
				previous = colour
			}
			binary.LittleEndian.PutUint32(pixels[4*x:], place)
		}
	}
	return nil
}

func unlistedColour(c [3]uint8, x, y int) error {
	return &Error{
		Code:   "mask_colors",
		Detail: fmt.Sprintf(`the mask has the colour [%d, %d, %d] at x %d, y %d, which "colors" does not list`, c[0], c[1], c[2], x, y),
		Hint:   `add it to "colors"; if it is a blend of two classes, save the mask as PNG and resize it with nearest sampling only`,
	}
}

func maskSizeError(mask, stored image.Point) error {
	hint := "check that each record names its own mask, saved at its image's size"
	if mask == image.Pt(stored.Y, stored.X) {
		hint = "the mask is turned against its image: save both the same way up, whatever the image's EXIF orientation"
	}
	return &Error{
		Code: "mask_size", Hint: hint,
		Detail: fmt.Sprintf("the mask is %s, but its image is stored %s", describeSize(mask), describeSize(stored)),
	}
}

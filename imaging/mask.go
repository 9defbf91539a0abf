package imaging

import (
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"batchwell/imaging/resample"
)

// MaskScratchBytes checks a mask's header, and bounds the memory that RenderMask takes.
func (p *Plan) MaskScratchBytes(encoded []byte, colors [][3]uint8) (int64, error) {
	f, err := p.recipe.open(encoded)
	switch {
	case err != nil:
		return 0, err
	case len(colors) > 0:
		return f.scratchBytes(pixelLayout{channels: 4}), nil
	}
	return f.scratchBytes(pixelLayout{channels: 1}), nil
}

// RenderMask writes p.Size() values of a mask that is stored as p's image is,
// sampling the nearest and giving borders the value pad. With colors, a value is
// its colour's place in that list; without, its palette index or its grey level.
func (r *Renderer) RenderMask(dst []int32, encoded []byte, p *Plan, colors [][3]uint8, pad int32) error {
	defer r.trim()
	f, err := p.recipe.openToDecode(encoded)
	if err != nil {
		return err
	}
	if f.size != p.storedSize() {
		return maskSizeError(f.size, p.storedSize())
	}
	var valueAt func(image.Point) int32
	if len(colors) > 0 {
		valueAt, err = r.decodeColourMask(&f, colors)
	} else {
		valueAt, err = r.decodeNumberMask(&f)
	}
	if err != nil {
		return err
	}
	columns := p.nearest(horizontal)
	for y, sourceY := range p.nearest(vertical) {
		out := dst[y*len(columns):][:len(columns)]
		for x, sourceX := range columns {
			out[x] = pad
			if sourceX >= 0 && sourceY >= 0 {
				out[x] = valueAt(p.orientation().storedPoint(image.Pt(sourceX, sourceY), p.source.Size))
			}
		}
	}
	return nil
}

// nearest gives the source pixel that each pixel of the result shows, or -1.
func (p *Plan) nearest(a axis) []int {
	sources := make([]int, a.of(p.Size()))
	for i := range sources {
		sources[i] = i
	}
	for _, step := range slices.Backward(p.steps()) {
		m := a.move(step)
		for i, at := range sources {
			sources[i] = m.backward(at)
		}
	}
	return sources
}

// decodeNumberMask gives the numbers of a grey or palette image as the file has them.
func (r *Renderer) decodeNumberMask(f *file) (func(image.Point) int32, error) {
	if !f.isGrey() && f.colours != paletted {
		const detail = "the mask is a colour %s (%s), so its pixels are not class numbers"
		return nil, &Error{
			Code: "mask_colors", Detail: fmt.Sprintf(detail, f.format.title, f.kind()),
			Hint: `list each class's colour in the mask's "colors", as in [[0, 0, 0], [128, 0, 0]]`,
		}
	}
	if f.turbo() {
		m, err := r.decode(f, f.whole(pixelLayout{channels: 1}))
		return func(at image.Point) int32 { return int32(m.Pix[at.Y*m.Stride+at.X]) }, err
	}
	m, err := r.decodeRaster(f, image.Rectangle{Max: f.size})
	// A library spreads fewer than 8 bits of grey by repeating them, so the top ones are the number.
	spread := max(m.depth-f.depth, 0)
	return func(at image.Point) int32 { return int32(sampleAt(m.row(at.Y), at.X*m.channels, m.depth) >> spread) }, err
}

func (r *Renderer) decodeColourMask(f *file, colors [][3]uint8) (func(image.Point) int32, error) {
	m, err := r.decode(f, f.whole(pixelLayout{channels: 4}))
	if err != nil {
		return nil, err
	}
	placeAt := func(at image.Point) int32 { return int32(binary.LittleEndian.Uint32(m.Pix[at.Y*m.Stride+4*at.X:])) }
	return placeAt, numberColours(m, colors)
}

// numberColours replaces each pixel by the first place of its colour in colors.
func numberColours(m resample.Image, colors [][3]uint8) error {
	places := make(map[[3]uint8]uint32, len(colors))
	for i, colour := range slices.Backward(colors) {
		places[colour] = uint32(i)
	}
	previous := colors[0]
	place := uint32(0)
	for y := range m.Rect.Dy() {
		pixels := m.Row(y)
		for x := range m.Rect.Dx() {
			colour := [3]uint8(pixels[4*x:])
			if colour != previous {
				next, listed := places[colour]
				if !listed {
					return unlistedColour(colour, x, y)
				}
				previous = colour
				place = next
			}
			binary.LittleEndian.PutUint32(pixels[4*x:], place)
		}
	}
	return nil
}

func unlistedColour(c [3]uint8, x, y int) error {
	const detail = `the mask has the colour [%d, %d, %d] at x %d, y %d, which "colors" does not list`
	return &Error{
		Code: "mask_colors", Detail: fmt.Sprintf(detail, c[0], c[1], c[2], x, y),
		Hint: `add it to "colors"; if it is a blend of two classes, ` +
			"save the mask as PNG and resize it with nearest sampling only",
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

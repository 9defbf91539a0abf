package imaging

import (
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"batchwell/imaging/resample"
)

// MaskScratchBytes checks a mask's header, and bounds the memory that DecodeMask takes.
func (p *Plan) MaskScratchBytes(encoded []byte, colors [][3]uint8) (int64, error) {
	f, err := p.recipe.open(encoded)
	switch {
	case err != nil:
		return 0, err
	case len(colors) > 0:
		return f.scratchBytes(pixelLayout{channels: 4}) + 4*area(f.size), nil
	}
	return f.scratchBytes(pixelLayout{channels: 1}) + 2*area(f.size), nil
}

// Classes is a decoded mask, as it is stored.
type Classes struct {
	Size image.Point
	// Depth is the bytes in a value: 1, 2 or 4. They are little-endian.
	Depth int
	Data  []byte
}

func (c *Classes) at(i int) int32 {
	switch c.Depth {
	case 1:
		return int32(c.Data[i])
	case 2:
		return int32(binary.LittleEndian.Uint16(c.Data[2*i:]))
	}
	return int32(binary.LittleEndian.Uint32(c.Data[4*i:]))
}

// DecodeMask reads a mask of p's image. With colors, a value is its colour's place in that list;
// without, its palette index or its grey level.
func (r *Renderer) DecodeMask(encoded []byte, p *Plan, colors [][3]uint8) (Classes, error) {
	defer r.trim()
	f, err := p.recipe.openToDecode(encoded)
	switch {
	case err != nil:
		return Classes{}, err
	case f.size != p.storedSize():
		return Classes{}, maskSizeError(f.size, p.storedSize())
	case len(colors) > 0:
		return r.decodeColourMask(&f, colors)
	}
	return r.decodeNumberMask(&f)
}

// decodeNumberMask gives the numbers of a grey or palette image as the file has them.
func (r *Renderer) decodeNumberMask(f *encodedImage) (Classes, error) {
	if !f.isGrey() && f.colours != paletted {
		const detail = "the mask is a colour %s (%s), so its pixels are not class numbers"
		return Classes{}, &Error{
			Code: "mask_colors", Detail: fmt.Sprintf(detail, f.format.title, f.kind()),
			Hint: `list each class's colour in the mask's "colors", as in [[0, 0, 0], [128, 0, 0]]`,
		}
	}
	if f.turbo() {
		m, err := r.decode(f, f.whole(pixelLayout{channels: 1}))
		if err != nil {
			return Classes{}, err
		}
		return collectClasses(f.size, 1, func(dst []byte, y int) { copy(dst, m.Row(y)) }), nil
	}
	m, err := r.decodeRaster(f, image.Rectangle{Max: f.size})
	if err != nil {
		return Classes{}, err
	}
	// A library spreads fewer than 8 bits of grey by repeating them, so the top ones are the number.
	spread := max(m.depth-f.depth, 0)
	depth := (m.depth + 7) / 8
	return collectClasses(f.size, depth, func(dst []byte, y int) {
		row := m.row(y)
		if m.depth == 8 && m.channels == 1 && spread == 0 {
			copy(dst, row)
			return
		}
		for x := range f.size.X {
			putClass(dst[x*depth:][:depth], sampleAt(row, x*m.channels, m.depth)>>spread)
		}
	}), nil
}

func (r *Renderer) decodeColourMask(f *encodedImage, colors [][3]uint8) (Classes, error) {
	m, err := r.decode(f, f.whole(pixelLayout{channels: 4}))
	if err == nil {
		err = numberColours(m, colors)
	}
	if err != nil {
		return Classes{}, err
	}
	depth := 1
	if len(colors) > 1<<8 {
		depth = 4
	}
	return collectClasses(f.size, depth, func(dst []byte, y int) {
		places := m.Row(y)
		for x := range f.size.X {
			putClass(dst[x*depth:][:depth], binary.LittleEndian.Uint32(places[4*x:]))
		}
	}), nil
}

func collectClasses(size image.Point, depth int, fillRow func(dst []byte, y int)) Classes {
	stride := size.X * depth
	c := Classes{Size: size, Depth: depth, Data: make([]byte, size.Y*stride)}
	for y := range size.Y {
		fillRow(c.Data[y*stride:][:stride], y)
	}
	return c
}

func putClass(dst []byte, class uint32) {
	for i := range dst {
		dst[i] = byte(class >> (8 * i))
	}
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

package imaging

import (
	"image"

	"github.com/disintegration/imaging"

	"batchwell/imaging/resample"
)

// orientation is an EXIF value: how to turn the stored pixels upright.
type orientation uint8

const asStored orientation = 1

// Each turn equals a transposition, if it swaps the axes, followed by flips.
var turns = [9]struct {
	apply               func(image.Image) *image.NRGBA
	swaps, flipX, flipY bool
}{
	2: {imaging.FlipH, false, true, false},
	3: {imaging.Rotate180, false, true, true},
	4: {imaging.FlipV, false, false, true},
	5: {imaging.Transpose, true, false, false},
	6: {imaging.Rotate270, true, true, false},
	7: {imaging.Transverse, true, true, true},
	8: {imaging.Rotate90, true, false, true},
}

func (o orientation) turns() bool { return o > asStored }

// size converts between the stored size and the upright one, either way.
func (o orientation) size(p image.Point) image.Point {
	if turns[o].swaps {
		return image.Pt(p.Y, p.X)
	}
	return p
}

// stored finds a region of the upright image among the stored pixels.
func (o orientation) stored(region image.Rectangle, storedSize image.Point) image.Rectangle {
	region = mirror(region, o.size(storedSize), turns[o].flipX, turns[o].flipY)
	return image.Rectangle{Min: o.size(region.Min), Max: o.size(region.Max)}
}

// turn gives the upright copy of a four-channel image, with its corner at 0, 0.
func (o orientation) turn(m resample.Image) resample.Image {
	if m.Deep {
		return o.turnDeep(m)
	}
	turned := turns[o].apply(&image.NRGBA{Pix: m.Pix, Stride: m.Stride, Rect: image.Rectangle{Max: m.Rect.Size()}})
	return layoutOf(m).dense(turned.Pix, turned.Rect.Size())
}

// turnDeep takes any number of channels. The library's turns have only 8 bits.
func (o orientation) turnDeep(m resample.Image) resample.Image {
	pixel := layoutOf(m)
	size := o.size(m.Rect.Size())
	out := pixel.dense(make([]byte, pixel.bytesOf(size)), size)
	for y := range size.Y {
		row := out.Row(y)
		for x := range size.X {
			from := o.storedPoint(image.Pt(x, y), size)
			copy(row[x*pixel.bytes():][:pixel.bytes()], m.Pix[from.Y*m.Stride+from.X*pixel.bytes():])
		}
	}
	return out
}

// storedPoint finds a pixel of the upright image, which has this size, among the stored ones.
func (o orientation) storedPoint(p, size image.Point) image.Point {
	if turns[o].flipX {
		p.X = size.X - 1 - p.X
	}
	if turns[o].flipY {
		p.Y = size.Y - 1 - p.Y
	}
	return o.size(p)
}

// turnable is the layout in which to decode an image that is to be turned.
func turnable(pixel pixelLayout) pixelLayout {
	if pixel.deep {
		return pixel
	}
	return pixelLayout{channels: 4}
}

// decodeTurned is decode for a region of the upright image.
func (r *Renderer) decodeTurned(f *encodedImage, want request, o orientation) (resample.Image, error) {
	if !o.turns() {
		return r.decode(f, want)
	}
	region := o.stored(want.region, f.shrunkSize(want.shrink))
	stored, err := r.decode(f, request{region: region, shrink: want.shrink, pixel: turnable(want.pixel)})
	if err != nil {
		return stored, err
	}
	upright := o.turn(part(stored, region))
	upright.Rect = want.region
	return narrowed(upright, want.pixel.channels), nil
}

// turnedScratchBytes bounds the memory that decodeTurned takes.
func (f *encodedImage) turnedScratchBytes(pixel pixelLayout, o orientation) int64 {
	if !o.turns() {
		return f.scratchBytes(pixel)
	}
	return f.scratchBytes(turnable(pixel)) + int64(turnable(pixel).bytesOf(f.size))
}

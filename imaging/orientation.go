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
	turned := turns[o].apply(&image.NRGBA{Pix: m.Pix, Stride: m.Stride, Rect: image.Rectangle{Max: m.Rect.Size()}})
	return dense(turned.Pix, turned.Rect.Size(), 4)
}

// decodeTurned is decode for a region of the upright image.
func (w *Renderer) decodeTurned(f *file, req request, o orientation) (resample.Image, error) {
	if !o.turns() {
		return w.decode(f, req)
	}
	region := o.stored(req.region, f.shrunkSize(req.shrink))
	stored, err := w.decode(f, request{region: region, shrink: req.shrink, channels: 4})
	if err != nil {
		return stored, err
	}
	upright := o.turn(part(stored, region))
	upright.Rect = req.region
	return narrowed(upright, req.channels), nil
}

package imaging

import (
	"image"
	"slices"

	"batchwell/imaging/transform"
)

// Sampler knows the source pixel nearest to each pixel of a plan's result.
type Sampler struct {
	// columns and rows have -1 in a border. They go back as far as the last warp.
	columns, rows []int
	// warped is the steps up to the last warp, which mix the axes.
	warped []transform.Step
}

// NewSampler is valid until p is planned again.
func (p *Plan) NewSampler() *Sampler {
	warped := p.steps()
	for len(warped) > 0 && warped[len(warped)-1].Kind != transform.Warp {
		warped = warped[:len(warped)-1]
	}
	after := p.steps()[len(warped):]
	return &Sampler{nearest(horizontal, p.Size(), after), nearest(vertical, p.Size(), after), warped}
}

// nearest gives the pixel before the steps that each pixel of their result shows, or -1.
func nearest(a axis, size image.Point, steps []transform.Step) []int {
	sources := make([]int, a.of(size))
	for i := range sources {
		sources[i] = i
	}
	for _, step := range slices.Backward(steps) {
		m := a.move(step)
		for i, at := range sources {
			sources[i] = m.backward(at)
		}
	}
	return sources
}

// unwarp takes a pixel from after the last warp to the source. A coordinate is -1 in a border.
func (s *Sampler) unwarp(at image.Point) image.Point {
	for i := len(s.warped) - 1; i >= 0 && at.X >= 0 && at.Y >= 0; i-- {
		step := &s.warped[i]
		if step.Kind != transform.Warp {
			at = image.Pt(horizontal.move(*step).backward(at.X), vertical.move(*step).backward(at.Y))
			continue
		}
		at = step.Warp.Backward.Nearest(at)
		if !at.In(image.Rectangle{Max: step.From}) {
			return image.Pt(-1, -1)
		}
	}
	return at
}

// SampleMask writes p.Size() values of a mask that is stored as p's image is, and gives borders the value pad.
func (p *Plan) SampleMask(dst []int32, c Classes, pad int32) error {
	if c.Size != p.storedSize() {
		return maskSizeError(c.Size, p.storedSize())
	}
	placeOf := func(x, y int) int {
		stored := p.orientation().storedPoint(image.Pt(x, y), p.source.Size)
		return stored.Y*c.Size.X + stored.X
	}
	origin := placeOf(0, 0)
	across := placeOf(1, 0) - origin
	down := placeOf(0, 1) - origin
	s := p.NewSampler()
	for y, row := range s.rows {
		out := dst[y*len(s.columns):][:len(s.columns)]
		for x, column := range s.columns {
			at := image.Pt(column, row)
			if len(s.warped) > 0 {
				at = s.unwarp(at)
			}
			out[x] = pad
			if at.X >= 0 && at.Y >= 0 {
				out[x] = c.at(origin + at.X*across + at.Y*down)
			}
		}
	}
	return nil
}

// SampleObject writes the result's pixels from an object's, which are placed as boxes are.
// All outside the object's bounds is 0.
func (s *Sampler) SampleObject(dst []byte, object *image.Alpha) {
	clear(dst)
	if len(s.warped) > 0 {
		s.sampleWarped(dst, object)
		return
	}
	// Columns are in order, or in reverse order, so those of the object are together.
	bounds := object.Rect
	within := func(column int) bool { return column >= bounds.Min.X && column < bounds.Max.X }
	first := slices.IndexFunc(s.columns, within)
	if first < 0 {
		return
	}
	end := first
	for end < len(s.columns) && within(s.columns[end]) {
		end++
	}
	for y, row := range s.rows {
		if row < bounds.Min.Y || row >= bounds.Max.Y {
			continue
		}
		in := object.Pix[(row-bounds.Min.Y)*object.Stride:]
		out := dst[y*len(s.columns):][first:end]
		for x, column := range s.columns[first:end] {
			out[x] = in[column-bounds.Min.X]
		}
	}
}

func (s *Sampler) sampleWarped(dst []byte, object *image.Alpha) {
	reach := s.reach(object.Rect)
	for y, row := range s.rows {
		if row < reach.Min.Y || row >= reach.Max.Y {
			continue
		}
		for x, column := range s.columns {
			if column >= reach.Min.X && column < reach.Max.X {
				at := s.unwarp(image.Pt(column, row))
				dst[y*len(s.columns)+x] = object.AlphaAt(at.X, at.Y).A
			}
		}
	}
}

// reach holds every pixel after the last warp that shows one of these.
func (s *Sampler) reach(pixels image.Rectangle) image.Rectangle {
	for _, step := range s.warped {
		x := span{float64(pixels.Min.X), float64(pixels.Max.X)}
		y := span{float64(pixels.Min.Y), float64(pixels.Max.Y)}
		e, _ := extent{x, y}.follow(step, false)
		pixels = image.Rect(int(e.x.start), int(e.y.start), int(e.x.end), int(e.y.end)).Inset(-1)
	}
	return pixels
}

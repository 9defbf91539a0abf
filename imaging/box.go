package imaging

import (
	"image"
	"math"

	"batchwell/imaging/transform"
)

// Box is four numbers in some BoxFormat. For an upright recipe it refers to the upright image.
type Box [4]float64

// BoxFormat says what a box's numbers are.
type BoxFormat uint8

// The formats.
const (
	XYXY BoxFormat = iota
	YXYX
	XYWH
	CXCYWH
)

// BoxForm is a format and a unit: pixels, or if normalized the image's sides.
type BoxForm struct {
	Format     BoxFormat
	Normalized bool
}

// MapBox moves a box with its image, clipping it to the source and after each step. It returns false
// if a crop or a warp leaves nothing of the box. Numbers that nothing changes come back to the bit.
func (p *Plan) MapBox(b Box, f BoxFormat, normalized bool) (Box, bool) {
	frame := p.source.Size
	if normalized {
		frame = image.Pt(1, 1)
	}
	before := f.extent(b)
	moved := extent{before.x.clip(float64(frame.X)), before.y.clip(float64(frame.Y))}
	for _, step := range p.steps() {
		var kept bool
		moved, kept = moved.follow(step, normalized)
		if !kept {
			return Box{}, false
		}
	}
	if moved.x != before.x {
		f.put(&b, horizontal, moved.x)
	}
	if moved.y != before.y {
		f.put(&b, vertical, moved.y)
	}
	return b, true
}

// Convert writes in another form a box of an image of this size.
func (b Box) Convert(from, to BoxForm, size image.Point) Box {
	if from == to {
		return b
	}
	e := from.Format.extent(b)
	switch {
	case from.Normalized && !to.Normalized:
		e = e.inPixels(size)
	case to.Normalized && !from.Normalized:
		e = e.normalized(size)
	}
	to.Format.put(&b, horizontal, e.x)
	to.Format.put(&b, vertical, e.y)
	return b
}

// first is where a box has its first number for an axis. The second is two further on.
func (f BoxFormat) first(a axis) int {
	if (f == YXYX) == (a == horizontal) {
		return 1
	}
	return 0
}

func (f BoxFormat) extent(b Box) extent { return extent{f.span(b, horizontal), f.span(b, vertical)} }

func (f BoxFormat) span(b Box, a axis) span {
	first := b[f.first(a)]
	second := b[f.first(a)+2]
	switch f {
	case XYWH:
		return span{first, first + second}
	case CXCYWH:
		return span{first - second/2, first + second/2}
	}
	return span{first, second}
}

func (f BoxFormat) put(b *Box, a axis, s span) {
	at := f.first(a)
	b[at] = s.start
	b[at+2] = s.end
	if f == CXCYWH {
		b[at] = (s.start + s.end) / 2
	}
	if f == XYWH || f == CXCYWH {
		b[at+2] = s.end - s.start
	}
}

// extent is a box, whatever its format.
type extent struct{ x, y span }

func (e extent) inPixels(size image.Point) extent {
	return extent{e.x.times(float64(size.X)), e.y.times(float64(size.Y))}
}

func (e extent) normalized(size image.Point) extent {
	return extent{e.x.over(float64(size.X)), e.y.over(float64(size.Y))}
}

func (e extent) follow(step transform.Step, normalized bool) (_ extent, kept bool) {
	if step.Kind != transform.Warp {
		x, keptX := e.x.follow(horizontal.move(step), normalized)
		y, keptY := e.y.follow(vertical.move(step), normalized)
		return extent{x, y}, keptX && keptY
	}
	if !normalized {
		return e.warp(step)
	}
	e, kept = e.inPixels(step.From).warp(step)
	return e.normalized(step.To), kept
}

// warp gives the smallest box around the four corners, as torchvision does.
func (e extent) warp(step transform.Step) (_ extent, kept bool) {
	nothing := span{math.Inf(1), math.Inf(-1)}
	hull := extent{nothing, nothing}
	for _, x := range [2]float64{e.x.start, e.x.end} {
		for _, y := range [2]float64{e.y.start, e.y.end} {
			movedX, movedY := step.Warp.Forward.Apply(x, y)
			hull = extent{hull.x.reaching(movedX), hull.y.reaching(movedY)}
		}
	}
	width := float64(step.To.X)
	height := float64(step.To.Y)
	return extent{hull.x.clip(width), hull.y.clip(height)}, !hull.x.outside(width) && !hull.y.outside(height)
}

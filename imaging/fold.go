package imaging

import (
	"image"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

// pass is as many steps as one resample can do with the same bytes as doing
// them in turn: crops, one scale, then crops, flips and a border. Pixel steps and warps may end it.
type pass struct {
	// op.Window is empty if the result is all border.
	op resample.Op
	// The op's result lies at content, on a canvas that is otherwise fill.
	canvas  image.Point
	content image.Rectangle
	fill    transform.Colour
	// edits are then applied to the whole canvas, and erasures to the output.
	edits, erasures []transform.Step
	// origin is the canvas's corner in the coordinates that the next pass reads.
	origin image.Point
}

// fold appends the passes that apply steps to an image of this size: at least
// one, each making only what the next one reads.
func (r *Recipe) fold(passes []pass, size image.Point, steps []transform.Step) []pass {
	current := r.copyPass(size)
	for i, step := range steps {
		if !current.takes(step) {
			passes = append(passes, current)
			current = r.copyPass(step.From)
		}
		switch step.Kind {
		case transform.Pixels, transform.Warp:
			current.edits = steps[i-len(current.edits) : i+1]
		case transform.Erase:
			current.erasures = steps[i-len(current.erasures) : i+1]
		default:
			current.add(step)
		}
	}
	passes = append(passes, current)
	for i := len(passes) - 1; i > 0; i-- {
		earlier := &passes[i-1]
		if len(earlier.edits) == 0 {
			needed := passes[i].needs()
			earlier.crop(needed)
			earlier.origin = needed.Min
		}
	}
	return passes
}

func (r *Recipe) copyPass(size image.Point) pass {
	all := image.Rectangle{Max: size}
	op := resample.Op{From: all, To: size, Window: all, Filter: r.options.Filter, Antialias: r.options.Antialias}
	return pass{op: op, canvas: size, content: all}
}

func (p *pass) scales() bool   { return p.op.From.Size() != p.op.To }
func (p *pass) bordered() bool { return p.content.Size() != p.canvas }

// onlyCrops says whether the canvas, before any edits, is a part of the input, as it is.
func (p *pass) onlyCrops() bool {
	return !p.scales() && !p.bordered() && !p.op.FlipX && !p.op.FlipY
}

func (p *pass) takes(step transform.Step) bool {
	switch {
	case step.Kind == transform.Pixels, step.Kind == transform.Warp, step.Kind == transform.Erase:
		return true
	case len(p.edits) > 0:
		return false
	case step.Kind == transform.Scale:
		return p.onlyCrops() // filters round differently in a mirror, so an earlier flip cannot wait
	case step.Kind == transform.Window:
		return !p.bordered() || step.Fill == p.fill || !pads(step)
	}
	return true
}

func windowOf(step transform.Step) image.Rectangle {
	return image.Rectangle{Max: step.To}.Add(step.Corner)
}

func pads(step transform.Step) bool { return !windowOf(step).In(image.Rectangle{Max: step.From}) }

func (p *pass) add(step transform.Step) {
	switch step.Kind {
	case transform.Scale:
		p.op.From = p.op.Window.Add(p.op.From.Min)
		p.op.To = step.To
		p.op.Window = image.Rectangle{Max: step.To}
		p.canvas = step.To
		p.content = p.op.Window
	case transform.Window:
		if pads(step) {
			p.fill = step.Fill
		}
		p.crop(windowOf(step))
	case transform.FlipX:
		p.op.FlipX = !p.op.FlipX
		p.content = mirror(p.content, p.canvas, true, false)
	case transform.FlipY:
		p.op.FlipY = !p.op.FlipY
		p.content = mirror(p.content, p.canvas, false, true)
	}
}

// crop makes rect, which may reach outside the canvas, the new canvas.
func (p *pass) crop(rect image.Rectangle) {
	kept := p.content.Intersect(rect)
	p.op.Window = mirror(kept.Sub(p.content.Min), p.content.Size(), p.op.FlipX, p.op.FlipY).Add(p.op.Window.Min)
	p.canvas = rect.Size()
	p.content = kept.Sub(rect.Min)
}

// needs is the part of its input that the pass reads, and never empty.
func (p *pass) needs() image.Rectangle {
	if p.content.Empty() {
		return image.Rectangle{Max: image.Pt(1, 1)}.Add(p.op.From.Min)
	}
	return p.op.Needs()
}

// mirror gives the place of r after an image of this size is flipped.
func mirror(r image.Rectangle, size image.Point, x, y bool) image.Rectangle {
	if x {
		r.Min.X, r.Max.X = size.X-r.Max.X, size.X-r.Min.X
	}
	if y {
		r.Min.Y, r.Max.Y = size.Y-r.Max.Y, size.Y-r.Min.Y
	}
	return r
}

package imaging

import (
	"batchwell/imaging/resample"
	"batchwell/imaging/retouch"
	"batchwell/imaging/transform"
)

// runPasses writes the result of r.passes to dst. It only reads src.
func (r *Renderer) runPasses(dst []byte, src resample.Image, converter *resample.Converter) {
	last := &r.passes[len(r.passes)-1]
	for i := range r.passes[:len(r.passes)-1] {
		p := &r.passes[i]
		out := r.canvas(i, layoutOf(src))
		r.run(out, src, i)
		out.Rect = out.Rect.Add(p.origin)
		src = out
	}
	r.runLast(dst, src, converter)
	for _, step := range last.erasures {
		erase(dst, last.canvas, src.Channels, converter, step.Patch)
	}
}

// run writes the result of pass i to a dense image.
func (r *Renderer) run(out, src resample.Image, i int) {
	if len(r.passes[i].edits) == 0 {
		r.draw(out, src, &r.passes[i])
	} else {
		r.edit(src, i).Store(out)
	}
}

func (r *Renderer) runLast(dst []byte, src resample.Image, converter *resample.Converter) {
	i := len(r.passes) - 1
	p := &r.passes[i]
	switch {
	case converter == nil:
		r.run(layoutOf(src).dense(dst, p.canvas), src, i)
	case len(p.edits) == 0:
		converter.Convert(dst, r.moved(src, i))
	case converter.Planar():
		edited := r.edit(src, i)
		for channel := range src.Channels {
			converter.ConvertPlane(dst, edited.Plane(channel), channel)
		}
	default:
		out := r.canvas(i, layoutOf(src))
		r.run(out, src, i)
		converter.Convert(dst, out)
	}
}

// canvas is the memory for pass i, which that of the pass before it does not overlap.
func (r *Renderer) canvas(i int, pixel pixelLayout) resample.Image {
	size := r.passes[i].canvas
	return pixel.dense(r.between[i%2].take(pixel.bytesOf(size)), size)
}

// moved gives the result of pass i before its edits, to be read only.
func (r *Renderer) moved(src resample.Image, i int) resample.Image {
	p := &r.passes[i]
	if p.onlyCrops() {
		return part(src, p.needs())
	}
	out := r.canvas(i, layoutOf(src))
	r.draw(out, src, p)
	return out
}

func (r *Renderer) draw(canvas, src resample.Image, p *pass) {
	if p.bordered() {
		paint(canvas, p.fill)
	}
	if !p.content.Empty() {
		r.resampler.Resize(part(canvas, p.content), src, p.op)
	}
}

func (r *Renderer) edit(src resample.Image, i int) retouch.Image {
	p := &r.passes[i]
	edited := retouch.Load(r.moved(src, i), r.planes.take(retouch.ScratchBytes(p.canvas, src.PixelBytes())))
	for _, step := range p.edits {
		if step.Kind == transform.Warp {
			edited.Warp(step.Warp, p.op.Filter)
		} else {
			step.Change(edited)
		}
	}
	return edited
}

package imaging

import "batchwell/imaging/resample"

func (r *Renderer) runPasses(dst []byte, src resample.Image, converter *resample.Converter) {
	pixel := layoutOf(src)
	for i := range r.passes {
		p := &r.passes[i]
		last := i == len(r.passes)-1
		var out resample.Image
		switch {
		case last && converter == nil:
			out = pixel.dense(dst, p.canvas)
			r.draw(out, src, p)
		case last && p.onlyCrops():
			out = part(src, p.needs())
		default:
			out = pixel.dense(r.between[i%2].take(pixel.bytesOf(p.canvas)), p.canvas)
			r.draw(out, src, p)
			out.Rect = out.Rect.Add(p.origin)
		}
		src = out
	}
	if converter != nil {
		converter.Convert(dst, src)
	}
}

func (r *Renderer) draw(canvas, src resample.Image, p *pass) {
	if p.bordered() {
		paint(canvas, p.fill)
	}
	if !p.content.Empty() {
		r.resampler.Resize(part(canvas, p.content), src, p.op)
	}
	if p.change != nil {
		p.change(canvas)
	}
}

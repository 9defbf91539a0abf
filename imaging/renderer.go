package imaging

import (
	"image"
	"time"

	"batchwell/imaging/resample"
)

// Renderer holds the scratch memory of one goroutine. Its zero value is ready.
type Renderer struct {
	resampler resample.Resampler
	passes    []pass
	decoded   buffer
	between   [2]buffer
	warnings  int
	decoding  time.Duration
}

// Close gives up the worker's memory.
func (w *Renderer) Close() { *w = Renderer{warnings: w.warnings, decoding: w.decoding} }

// TakeWarnings returns the number of harmless flaws met in JPEGs since the last call.
func (w *Renderer) TakeWarnings() int {
	n := w.warnings
	w.warnings = 0
	return n
}

// TakeDecodeTime returns the time spent in decoders since the last call.
func (w *Renderer) TakeDecodeTime() time.Duration {
	spent := w.decoding
	w.decoding = 0
	return spent
}

func (w *Renderer) countDecoding(since time.Time) { w.decoding += time.Since(since) }

// Header checks an image's header against the limits, and says how much memory decoding it may take.
func (r *Recipe) Header(encoded []byte) (src Source, scratchBytes int64, err error) {
	f, err := r.open(encoded)
	if err != nil {
		return Source{}, 0, err
	}
	src = r.source(&f)
	return src, f.scratchBytes(r.options.Channels, orientation(src.Orientation)), nil
}

// Render writes the finished image, p.Bytes() long, decoding only what it needs.
func (w *Renderer) Render(dst, encoded []byte, p *Plan) error {
	return w.render(dst[:p.Bytes()], encoded, p, p.steps, p.recipe.converter)
}

// Prepare writes the image as it is before the first random transform:
// interleaved uint8, p.PreparedBytes() long. If it succeeds, so does Render.
// Render alone may still succeed, where the damage lies below a random crop.
func (w *Renderer) Prepare(dst, encoded []byte, p *Plan) error {
	return w.render(dst[:p.PreparedBytes()], encoded, p, p.steps[:p.leading], nil)
}

// Finish turns what Prepare wrote into what Render writes.
func (w *Renderer) Finish(dst, prepared []byte, p *Plan) {
	defer w.trim()
	size := p.sizeAfter(p.leading)
	w.passes = p.recipe.fold(w.passes[:0], size, p.steps[p.leading:])
	w.transform(dst[:p.Bytes()], dense(prepared, size, p.recipe.options.Channels), p.recipe.converter)
}

// Verify decodes the whole image, whatever part of it p needs.
func (w *Renderer) Verify(encoded []byte, p *Plan) error {
	defer w.trim()
	f, err := p.open(encoded)
	if err != nil {
		return err
	}
	_, err = w.decode(&f, request{region: image.Rectangle{Max: f.size}, shrink: 1, channels: p.recipe.options.Channels})
	return err
}

func (w *Renderer) render(dst, encoded []byte, p *Plan, steps []step, converter *resample.Converter) error {
	defer w.trim()
	f, err := p.open(encoded)
	if err != nil {
		return err
	}
	turn := orientation(p.source.Orientation)
	req := request{shrink: p.shrink(&f), channels: p.recipe.options.Channels}
	w.passes = p.recipe.fold(w.passes[:0], turn.size(f.shrunkSize(req.shrink)), steps)
	req.region = w.passes[0].needs()
	if len(steps) == 0 && converter == nil {
		req.into = dst
	}
	src, err := w.decodeTurned(&f, req, turn)
	if err == nil && &src.Pix[0] != &dst[0] {
		w.transform(dst, src, converter)
	}
	return err
}

// shrink is the largest factor by which the decoder may shrink and leave a leading resize 2x to do.
func (p *Plan) shrink(f *file) int {
	if !p.recipe.options.FastDecode || !f.turbo() || p.leading == 0 || p.steps[0].kind != scaleStep {
		return 1
	}
	from, to, shrink := p.steps[0].from, p.steps[0].to, 8
	for shrink > 1 && (from.X < 2*shrink*to.X || from.Y < 2*shrink*to.Y) {
		shrink /= 2
	}
	return shrink
}

// transform runs w.passes on src.
func (w *Renderer) transform(dst []byte, src resample.Image, converter *resample.Converter) {
	for i := range w.passes {
		p, last := &w.passes[i], i == len(w.passes)-1
		var out resample.Image
		switch {
		case last && converter == nil:
			out = dense(dst, p.canvas, src.Channels)
			w.draw(out, src, p)
		case last && p.onlyCrops():
			out = part(src, p.needs())
		default:
			out = dense(w.between[i%2].take(p.canvas.X*p.canvas.Y*src.Channels), p.canvas, src.Channels)
			w.draw(out, src, p)
			out.Rect = out.Rect.Add(p.origin)
		}
		src = out
	}
	if converter != nil {
		converter.Convert(dst, src)
	}
}

func (w *Renderer) draw(canvas, src resample.Image, p *pass) {
	if p.bordered() {
		fill(canvas.Pix, p.fill[:canvas.Channels])
	}
	if !p.content.Empty() {
		w.resampler.Resize(part(canvas, p.content), src, p.op)
	}
}

// trim bounds what the worker keeps between calls.
func (w *Renderer) trim() {
	w.decoded.trim(8 << 20)
	w.between[0].trim(2 << 20)
	w.between[1].trim(2 << 20)
}

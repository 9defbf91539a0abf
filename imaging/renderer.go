package imaging

import (
	"time"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

// Renderer holds the scratch memory of one goroutine. Its zero value is ready.
type Renderer struct {
	resampler resample.Resampler
	passes    []pass
	// stored holds a raster, decoded the pixels made of it, and between the images between passes.
	stored, decoded buffer
	between         [2]buffer
	// planes holds an image while it is retouched.
	planes   buffer
	warnings int
	decoding time.Duration
}

// Close gives up the renderer's memory.
func (r *Renderer) Close() { *r = Renderer{warnings: r.warnings, decoding: r.decoding} }

// TakeWarnings returns the number of harmless flaws met in JPEGs since the last call.
func (r *Renderer) TakeWarnings() int {
	n := r.warnings
	r.warnings = 0
	return n
}

// TakeDecodeTime returns the time spent in decoders since the last call.
func (r *Renderer) TakeDecodeTime() time.Duration {
	spent := r.decoding
	r.decoding = 0
	return spent
}

func (r *Renderer) countDecoding(since time.Time) { r.decoding += time.Since(since) }

// Render writes the finished image, p.Bytes() long, decoding only what it needs.
func (r *Renderer) Render(dst, encoded []byte, p *Plan) error {
	return r.render(dst[:p.Bytes()], encoded, p, p.steps(), p.recipe.converter)
}

// Prepare writes the image as it is before the first random transform:
// interleaved, p.PreparedBytes() long. If it succeeds, so does Render.
// Render alone may still succeed, where the damage lies below a random crop.
func (r *Renderer) Prepare(dst, encoded []byte, p *Plan) error {
	return r.render(dst[:p.PreparedBytes()], encoded, p, p.steps()[:p.leading], nil)
}

// Finish turns what Prepare wrote into what Render writes.
func (r *Renderer) Finish(dst, prepared []byte, p *Plan) {
	defer r.trim()
	r.passes = p.recipe.fold(r.passes[:0], p.preparedSize(), p.steps()[p.leading:])
	r.runPasses(dst[:p.Bytes()], p.pixel().dense(prepared, p.preparedSize()), p.recipe.converter)
}

// Verify decodes the whole image, whatever part of it p needs.
func (r *Renderer) Verify(encoded []byte, p *Plan) error {
	defer r.trim()
	f, err := p.open(encoded)
	if err != nil {
		return err
	}
	_, err = r.decode(&f, f.whole(p.pixel()))
	return err
}

func (r *Renderer) render(dst, encoded []byte, p *Plan, steps []transform.Step, converter *resample.Converter) error {
	defer r.trim()
	f, err := p.open(encoded)
	if err != nil {
		return err
	}
	want := request{shrink: p.shrink(&f), pixel: p.pixel()}
	r.passes = p.recipe.fold(r.passes[:0], p.orientation().size(f.shrunkSize(want.shrink)), steps)
	want.region = r.passes[0].needs()
	if len(steps) == 0 && converter == nil {
		want.into = dst
	}
	src, err := r.decodeTurned(&f, want, p.orientation())
	if err != nil {
		return err
	}
	inPlace := &src.Pix[0] == &dst[0]
	if !inPlace {
		r.runPasses(dst, src, converter)
	}
	return nil
}

// shrink is the largest factor by which the decoder may shrink and leave a leading resize 2x to do.
func (p *Plan) shrink(f *file) int {
	if !p.recipe.options.FastDecode || !f.turbo() || p.leading == 0 || p.steps()[0].Kind != transform.Scale {
		return 1
	}
	scale := &p.steps()[0]
	shrink := 8
	for shrink > 1 && (scale.From.X < 2*shrink*scale.To.X || scale.From.Y < 2*shrink*scale.To.Y) {
		shrink /= 2
	}
	return shrink
}

// trim bounds what the renderer keeps between calls.
func (r *Renderer) trim() {
	r.decoded.trim(8 << 20)
	r.stored.trim(4 << 20)
	r.between[0].trim(2 << 20)
	r.between[1].trim(2 << 20)
	r.planes.trim(2 << 20)
}

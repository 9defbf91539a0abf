package imaging

import (
	"time"

	"batchwell/imaging/resample"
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

// Finish turns what PrepareViews wrote into what RenderViews writes.
func (r *Renderer) Finish(dst, prepared []byte, p *Plan) {
	defer r.trim()
	r.foldFor(p, p.preparedSize(), p.steps()[p.leading:])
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

// trim bounds what the renderer keeps between calls.
func (r *Renderer) trim() {
	r.decoded.trim(8 << 20)
	r.stored.trim(4 << 20)
	r.between[0].trim(2 << 20)
	r.between[1].trim(2 << 20)
	r.planes.trim(2 << 20)
}

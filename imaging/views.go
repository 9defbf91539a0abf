package imaging

import (
	"image"
	"slices"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

// View is one of the images that are made of a source, and where it goes.
type View struct {
	Plan *Plan
	Dst  []byte
}

// RenderViews writes each view's finished image, Plan.Bytes() long. Their plans have one Source. It decodes
// only the region that they need, and only once unless they differ in channels, depth or fast decoding.
func (r *Renderer) RenderViews(encoded []byte, views ...View) error {
	return r.renderFile(encoded, views, finished)
}

// PrepareViews writes each view as it is before its first random transform: interleaved,
// Plan.PreparedBytes() long. If it succeeds, so does RenderViews, which alone
// may still succeed where the damage lies below a random crop.
func (r *Renderer) PrepareViews(encoded []byte, views ...View) error {
	return r.renderFile(encoded, views, prepared)
}

// stage says how far a plan is carried out.
type stage func(*Plan) (steps []transform.Step, converter *resample.Converter, bytes int)

func finished(p *Plan) ([]transform.Step, *resample.Converter, int) {
	return p.steps(), p.recipe.converter, p.Bytes()
}

func prepared(p *Plan) ([]transform.Step, *resample.Converter, int) {
	return p.steps()[:p.leading], nil, p.PreparedBytes()
}

func (r *Renderer) renderFile(encoded []byte, views []View, to stage) error {
	f, err := views[0].Plan.open(encoded)
	if err != nil {
		return err
	}
	return r.render(&f, views, to)
}

func (r *Renderer) render(f *encodedImage, views []View, to stage) error {
	defer r.trim()
	for i, v := range views {
		want := v.Plan.request(f)
		done := slices.ContainsFunc(views[:i], func(earlier View) bool { return want.serves(earlier.Plan, f) })
		if done {
			continue
		}
		if err := r.renderAlike(f, want, views[i:], to); err != nil {
			return err
		}
	}
	return nil
}

// request has no region yet.
func (p *Plan) request(f *encodedImage) request {
	return request{shrink: p.shrink(f), pixel: p.pixel()}
}

func (want *request) serves(p *Plan, f *encodedImage) bool {
	return want.shrink == p.shrink(f) && want.pixel == p.pixel()
}

// renderAlike decodes once for the first view, and for all others that want the same kind of pixels.
func (r *Renderer) renderAlike(f *encodedImage, want request, views []View, to stage) error {
	turn := views[0].Plan.orientation()
	size := turn.size(f.shrunkSize(want.shrink))
	for _, v := range views {
		if !want.serves(v.Plan, f) {
			continue
		}
		steps, converter, bytes := to(v.Plan)
		want.region = want.region.Union(r.foldFor(v.Plan, size, steps))
		if len(views) == 1 && len(steps) == 0 && converter == nil {
			want.into = v.Dst[:bytes]
		}
	}
	src, err := r.decodeTurned(f, want, turn)
	if err != nil || &src.Pix[0] == &views[0].Dst[0] {
		return err
	}
	for _, v := range views {
		if !want.serves(v.Plan, f) {
			continue
		}
		steps, converter, bytes := to(v.Plan)
		if len(views) > 1 {
			r.foldFor(v.Plan, size, steps)
		}
		r.runPasses(v.Dst[:bytes], src, converter)
	}
	return nil
}

// foldFor sets the passes that run next, and gives the part of the image that they read.
func (r *Renderer) foldFor(p *Plan, size image.Point, steps []transform.Step) image.Rectangle {
	r.passes = p.recipe.fold(r.passes[:0], size, steps)
	return r.passes[0].needs()
}

// shrink is the largest factor by which the decoder may shrink and leave a leading resize 2x to do.
func (p *Plan) shrink(f *encodedImage) int {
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

package picture

import (
	"context"
	"errors"
	"time"

	"batchwell/imaging"
	"batchwell/pipeline/cache"
)

// View is one of the images that are made of a source.
type View struct {
	Recipe *imaging.Recipe
	Draw   uint64
	// Plan receives the image's geometry.
	Plan *imaging.Plan
	// Place returns where the pixels go, once Plan is known. It is called again if the file is replaced.
	Place func() ([]byte, error)
}

// rendering is one image on its way to its views.
type rendering struct {
	Image
	views []View
	// blamed is the view that an error is about.
	blamed int

	// What place finds.
	source imaging.Source
	placed []imaging.View
	// scratch is the most that a view's transforms take.
	scratch int64
	// starts has where each view's prepared pixels lie among pixelBytes. Views that are prepared alike share them.
	starts     []int
	pixelBytes int
}

// RenderViews writes the finished images, decoding their source once. They must treat its EXIF orientation alike.
// Neither their bytes nor whether it fails depend on the cache. An error is about views[blamed].
func (l *Loader) RenderViews(ctx context.Context, img Image, views []View) (blamed int, err error) {
	defer l.count(time.Now())
	r := &l.rendering
	*r = rendering{Image: img, views: views, placed: r.placed, starts: r.starts}
	defer r.clear()
	err = l.withLatest(ctx, &r.Image, func() error { return l.render(ctx, r) })
	return r.blamed, err
}

// clear lets go of the caller's memory.
func (r *rendering) clear() {
	clear(r.placed)
	*r = rendering{placed: r.placed, starts: r.starts}
}

// MeasureView fills view.Plan from the image's header alone.
func (l *Loader) MeasureView(ctx context.Context, img Image, view View) error {
	return l.withLatest(ctx, &img, func() error {
		return l.withBytes(ctx, &img, func(encoded []byte) error {
			source, _, err := view.Recipe.Header(encoded)
			if err != nil {
				return err
			}
			return view.Recipe.Plan(view.Plan, source, view.Draw)
		})
	})
}

func (l *Loader) render(ctx context.Context, r *rendering) error {
	entry, claim, err := l.fetch(ctx, r)
	if err != nil {
		return err
	}
	if claim != nil {
		defer claim.Abandon()
	}
	if entry != nil {
		err := l.renderEntry(ctx, r, entry)
		entry.Release()
		// Only the file can say what is wrong with an image.
		if _, refused := errors.AsType[*imaging.Error](err); !refused {
			return err
		}
	}
	return l.withBytes(ctx, &r.Image, func(encoded []byte) error { return l.decode(ctx, r, encoded, claim) })
}

func (l *Loader) decode(ctx context.Context, r *rendering, encoded []byte, claim *cache.Claim) error {
	scratch, err := r.placeFor(encoded)
	if err != nil {
		return err
	}
	return l.onWorker(ctx, scratch, func(renderer *imaging.Renderer) error {
		if l.Thorough {
			return renderer.Verify(encoded, r.views[0].Plan)
		}
		if claim != nil {
			entry := l.keep(renderer, r, encoded, claim)
			if entry != nil {
				defer entry.Release()
				return r.finish(renderer, entry)
			}
		}
		l.Uncached++
		return renderer.RenderViews(encoded, r.placed...)
	})
}

// placeFor is place for an image that is to be decoded. It gives the memory that rendering takes.
func (r *rendering) placeFor(encoded []byte) (scratch int64, err error) {
	var source imaging.Source
	for _, view := range r.views {
		var decoding int64
		source, decoding, err = view.Recipe.Header(encoded)
		if err != nil {
			return 0, err
		}
		scratch = max(scratch, decoding)
	}
	err = r.place(source)
	return scratch + r.scratch, err
}

// place plans each view and finds where its pixels go.
func (r *rendering) place(source imaging.Source) error {
	r.source = source
	r.placed = r.placed[:0]
	r.starts = r.starts[:0]
	r.scratch = 0
	r.pixelBytes = 0
	for i, view := range r.views {
		r.blamed = i
		if err := view.Recipe.Plan(view.Plan, source, view.Draw); err != nil {
			return err
		}
		dst, err := view.Place()
		if err != nil {
			return err
		}
		r.placed = append(r.placed, imaging.View{Plan: view.Plan, Dst: dst})
		r.scratch = max(r.scratch, view.Plan.ScratchBytes())
		r.starts = append(r.starts, r.pixelBytes)
		first := r.firstLike(i)
		r.starts[i] = r.starts[first]
		if first == i {
			r.pixelBytes += view.Plan.PreparedBytes()
		}
	}
	r.blamed = 0
	return nil
}

// firstLike finds the first view that is prepared as view i is, whatever the image.
func (r *rendering) firstLike(i int) int {
	recipe := r.views[i].Recipe
	for earlier, view := range r.views[:i] {
		if view.Recipe.CacheKey() == recipe.CacheKey() && keepsDepth(view.Recipe) == keepsDepth(recipe) {
			return earlier
		}
	}
	return i
}

func keepsDepth(recipe *imaging.Recipe) bool { return recipe.IsDeep(imaging.Source{SixteenBits: true}) }

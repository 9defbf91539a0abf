// Package imaging decodes images and applies transforms to them, and to their
// boxes and masks. A Recipe says what to do, a Plan fixes the geometry for one
// image, and a Renderer makes the pixels.
package imaging

import (
	"fmt"
	"image"
	"slices"

	"batchwell/imaging/resample"
)

// Options describe an image feature. The caller has validated them.
type Options struct {
	// Channels is 1, 3 or 4.
	Channels   int
	Transforms []Transform
	Filter     resample.Filter
	Antialias  bool
	// Upright applies the EXIF orientation before the transforms.
	Upright bool
	// FastDecode lets the JPEG decoder do part of a leading Resize.
	FastDecode bool

	Element   resample.Element
	Mean, Std []float64
	Planar    bool

	// A limit of 0 is no limit.
	MaxPixels, MaxScans int64
}

// Recipe is immutable and may be shared.
type Recipe struct {
	options Options
	// leading counts the transforms before the first random one.
	leading int
	key     string
	// converter is nil if the output is interleaved uint8.
	converter *resample.Converter
}

// NewRecipe compiles the options.
func NewRecipe(o Options) *Recipe {
	o.Transforms = slices.Clone(o.Transforms)
	r := &Recipe{options: o, leading: slices.IndexFunc(o.Transforms, Transform.random)}
	if r.leading < 0 {
		r.leading = len(o.Transforms)
	}
	if o.Element != resample.Uint8 || o.Planar && o.Channels > 1 {
		r.converter = resample.NewConverter(o.Element, o.Channels, o.Mean, o.Std, o.Planar)
	}
	r.key = r.cacheKey()
	return r
}

// FixedSize is the size of the result, -1 where that depends on the image.
func (r *Recipe) FixedSize() image.Point {
	size := varying
	for _, t := range r.options.Transforms {
		size = t.fixedSize(size)
	}
	return size
}

// CanDropBoxes says whether some image could lose a box to a crop.
func (r *Recipe) CanDropBoxes() bool {
	return slices.ContainsFunc(r.options.Transforms, Transform.crops)
}

// CacheKey holds all that decides, for given bytes, whether Renderer.Prepare
// succeeds and what it gives. Raise its version when those pixels change.
func (r *Recipe) CacheKey() string { return r.key }

func (r *Recipe) cacheKey() string {
	o := r.options
	key := fmt.Sprintf("v1 %s channels=%d upright=%t pixels=%d scans=%d",
		DecoderName(), o.Channels, o.Upright, o.MaxPixels, o.MaxScans)
	for _, t := range o.Transforms[:r.leading] {
		key += fmt.Sprintf(" %#v", t)
	}
	if r.leading > 0 {
		key += fmt.Sprintf(" filter=%d antialias=%t fast=%t", o.Filter, o.Antialias, o.FastDecode)
	}
	return key
}

func (r *Recipe) checkPixels(size image.Point, what string) error {
	if limit := r.options.MaxPixels; limit > 0 && area(size) > limit {
		return pastLimit("pixels", area(size), "%s %s, over the limit of %d pixels", what, describeSize(size), limit)
	}
	return nil
}

var elementBytes = [...]int{resample.Uint8: 1, resample.Float16: 2, resample.BFloat16: 2, resample.Float32: 4, resample.Float64: 8}

func area(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

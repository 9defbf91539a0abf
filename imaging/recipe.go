// Package imaging decodes images and applies transforms to them, and to their
// boxes and masks. A Recipe says what to do, a Plan fixes the steps for one
// image, and a Renderer makes the pixels.
package imaging

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"slices"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

// cacheVersion must rise whenever Renderer.Prepare gives other pixels for the same bytes and options.
const cacheVersion = 2

// Options describe an image feature. The caller has validated them.
type Options struct {
	// Channels is 1, 3 or 4.
	Channels   int
	Transforms []transform.Transform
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
	// traits has one for each transform.
	traits []transform.Traits
	// leading counts the transforms before the first random one.
	leading int
	// converter is nil if the output is interleaved uint8.
	converter *resample.Converter
	cacheKey  string
}

// NewRecipe compiles the options.
func NewRecipe(o Options) *Recipe {
	r := &Recipe{options: o}
	for _, t := range o.Transforms {
		r.traits = append(r.traits, t.Traits())
	}
	for r.leading < len(r.traits) && !r.traits[r.leading].Random {
		r.leading++
	}
	if o.Element != resample.Uint8 || o.Planar && o.Channels > 1 {
		r.converter = resample.NewConverter(o.Element, o.Channels, o.Mean, o.Std, o.Planar)
	}
	r.cacheKey = cacheKey(o, o.Transforms[:r.leading])
	return r
}

// FixedSize is the size of the result, -1 where that depends on the image.
func (r *Recipe) FixedSize() image.Point {
	size := transform.Varying
	for _, t := range r.traits {
		size = cmp.Or(t.Size, size)
		if size != transform.Varying {
			size = size.Add(t.Growth)
		}
	}
	return size
}

// CanDropBoxes says whether some image could lose a box to a crop.
func (r *Recipe) CanDropBoxes() bool {
	return slices.ContainsFunc(r.traits, func(t transform.Traits) bool { return t.Crops })
}

// MovesBoxes says whether some image could be cropped or flipped.
func (r *Recipe) MovesBoxes() bool {
	return slices.ContainsFunc(r.traits, func(t transform.Traits) bool { return t.Crops || t.Flips })
}

// Warps says whether some image could be warped, which Plan.Geometry cannot describe.
func (r *Recipe) Warps() bool {
	return slices.ContainsFunc(r.traits, func(t transform.Traits) bool { return t.Warps })
}

// IsDeep says whether an image goes through the transforms with 16 bits a sample.
func (r *Recipe) IsDeep(source Source) bool {
	return source.SixteenBits && r.options.Element != resample.Uint8
}

// CacheKey holds all that decides, for given bytes and IsDeep, whether
// Renderer.Prepare succeeds and what it gives.
func (r *Recipe) CacheKey() string { return r.cacheKey }

func cacheKey(o Options, leading []transform.Transform) string {
	key := fmt.Sprintf("v%d %s channels=%d upright=%t pixels=%d scans=%d",
		cacheVersion, DecoderName(), o.Channels, o.Upright, o.MaxPixels, o.MaxScans)
	for _, t := range leading {
		keys, err := json.Marshal(t)
		if err != nil {
			panic(err) // The keys came from JSON.
		}
		key += fmt.Sprintf(" %s=%s", t.Name(), keys)
	}
	if len(leading) > 0 {
		key += fmt.Sprintf(" filter=%d antialias=%t fast=%t", o.Filter, o.Antialias, o.FastDecode)
	}
	return key
}

func (r *Recipe) checkPixels(size image.Point, what string) error {
	limit := r.options.MaxPixels
	if limit > 0 && area(size) > limit {
		return pastLimit("pixels", area(size), "%s %s, over the limit of %d pixels", what, describeSize(size), limit)
	}
	return nil
}

func area(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

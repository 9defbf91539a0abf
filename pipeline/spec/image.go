package spec

import (
	"cmp"
	"fmt"
	"slices"

	"batchwell/pipeline/tensor"
)

// Image says how to decode and transform a feature's images.
type Image struct {
	// Dir is set when the values are file names under that folder.
	Dir         OneOrMore[string]  `json:"dir,omitempty"`
	Channels    int                `json:"channels,omitempty"`
	Transforms  []Transform        `json:"transforms,omitempty"`
	Filter      string             `json:"filter,omitempty"`
	Antialias   *bool              `json:"antialias,omitempty"`
	Mean        OneOrMore[float64] `json:"mean,omitempty"`
	Std         OneOrMore[float64] `json:"std,omitempty"`
	Layout      string             `json:"layout,omitempty"`
	Orientation string             `json:"orientation,omitempty"`
	FastDecode  bool               `json:"fast_decode,omitempty"`
}

// Transform has exactly one of its fields set.
type Transform struct {
	Resize            *Resize            `json:"resize,omitempty"`
	CenterCrop        *Size              `json:"center_crop,omitempty"`
	RandomCrop        *Size              `json:"random_crop,omitempty"`
	RandomResizedCrop *RandomResizedCrop `json:"random_resized_crop,omitempty"`
	RandomFlip        *RandomFlip        `json:"random_flip,omitempty"`
}

// Size is the size of a transform's result.
type Size struct {
	Height int `json:"height,omitempty"`
	Width  int `json:"width,omitempty"`
}

// Resize takes a Size, or ShortSide, or LongSide.
type Resize struct {
	Size
	ShortSide int            `json:"short_side,omitempty"`
	LongSide  int            `json:"long_side,omitempty"`
	Fit       string         `json:"fit,omitempty"`
	Align     string         `json:"align,omitempty"`
	Fill      OneOrMore[int] `json:"fill,omitempty"`
}

// RandomResizedCrop draws an area share from Scale and an aspect from Ratio.
type RandomResizedCrop struct {
	Size
	Scale []float64 `json:"scale,omitempty"`
	Ratio []float64 `json:"ratio,omitempty"`
}

// RandomFlip mirrors the image with probability P.
type RandomFlip struct {
	P    *float64 `json:"p,omitempty"`
	Axis string   `json:"axis,omitempty"`
}

func (c *checker) image(path string, f *Feature) {
	c.require(f.DType == tensor.Uint8 || f.DType.IsFloat(), path+".dtype", "must be uint8 or a float for an image",
		`use "uint8" for 0 to 255 or "float32" for 0 to 1; to get the encoded bytes, remove "image"`)
	c.require(len(f.Shape) <= 1, path+".shape", "counts images for an image feature, so it must be [], [n] or [-1]",
		`leave it out, and set the size with "transforms": [{"resize": {"height": 224, "width": 224}}]`)
	path += ".image"
	image := f.Image
	image.Channels = cmp.Or(image.Channels, 3)
	c.require(slices.Contains([]int{1, 3, 4}, image.Channels), path+".channels", "must be 1, 3 or 4", "use 1 for grey, 3 for RGB, 4 for RGBA")
	image.Antialias = cmp.Or(image.Antialias, new(true))
	c.choose(path+".filter", &image.Filter, "bilinear", "nearest", "bicubic", "lanczos", "area")
	c.choose(path+".layout", &image.Layout, "hwc", "chw")
	c.choose(path+".orientation", &image.Orientation, "stored", "upright")
	c.standardisation(path, image.Mean, image.Std, image.Channels, "channel", f.DType)
	c.require(!slices.ContainsFunc(image.Mean, func(mean float64) bool { return mean > 1 }), path+".mean",
		"is above 1, but it applies to values from 0 to 1", `divide "mean" and "std" by 255`)
	for i, transform := range image.Transforms {
		c.transform(fmt.Sprintf("%s.transforms[%d]", path, i), transform, image.Channels)
	}
}

func (c *checker) transform(path string, t Transform, channels int) {
	given := 0
	if t.Resize != nil {
		given++
		c.resize(path+".resize", t.Resize, channels)
	}
	if t.CenterCrop != nil {
		given++
		c.size(path+".center_crop", *t.CenterCrop)
	}
	if t.RandomCrop != nil {
		given++
		c.size(path+".random_crop", *t.RandomCrop)
	}
	if t.RandomResizedCrop != nil {
		given++
		c.randomResizedCrop(path+".random_resized_crop", t.RandomResizedCrop)
	}
	if flip := t.RandomFlip; flip != nil {
		given++
		flip.P = cmp.Or(flip.P, new(0.5))
		c.require(*flip.P >= 0 && *flip.P <= 1, path+".random_flip.p", "must be from 0 to 1", "it is the chance of a flip, 0.5 by default")
		c.choose(path+".random_flip.axis", &flip.Axis, "horizontal", "vertical")
	}
	c.require(given == 1, path, "must hold exactly one transform", `give each its own object: [{"resize": {...}}, {"random_flip": {}}]`)
}

func (c *checker) size(path string, size Size) {
	if c.require(size.Height >= 1 && size.Width >= 1, path, `needs a "height" and a "width" of at least 1`, `write {"height": 224, "width": 224}`) {
		c.fail(c.limits.Pixels.Check(int64(tensor.Shape{size.Height, size.Width}.Elements())))
	}
}

func (c *checker) resize(path string, r *Resize, channels int) {
	if r.ShortSide != 0 || r.LongSide != 0 {
		side := r.ShortSide + r.LongSide
		c.require(side >= 1 && (r.ShortSide == 0 || r.LongSide == 0) && r.Size == Size{}, path,
			`takes either "height" and "width", or a positive "short_side" or "long_side"`, "keep one of the three")
		c.require(r.Fit == "" && r.Align == "" && r.Fill == nil, path, `takes "fit" only with "height" and "width"`, "a side alone keeps the aspect, so nothing needs fitting")
		c.fail(c.limits.Pixels.Check(int64(side)))
		return
	}
	c.size(path, r.Size)
	c.choose(path+".fit", &r.Fit, "stretch", "cover", "pad")
	if r.Fit != "pad" {
		c.require(r.Align == "" && r.Fill == nil, path, `takes "align" and "fill" only with "fit": "pad"`, `add "fit": "pad"`)
		return
	}
	c.choose(path+".align", &r.Align, "center", "top_left")
	if r.Fill == nil {
		r.Fill = OneOrMore[int]{0}
	}
	c.oneOrEach(path+".fill", len(r.Fill), true, channels, "channel")
	c.require(areLevels(r.Fill), path+".fill", "must be from 0 to 255", "it is a pixel value, also for float images")
}

func (c *checker) randomResizedCrop(path string, r *RandomResizedCrop) {
	c.size(path, r.Size)
	if r.Scale == nil {
		r.Scale = []float64{0.08, 1}
	}
	if r.Ratio == nil {
		r.Ratio = []float64{3.0 / 4, 4.0 / 3}
	}
	c.require(isPositiveRange(r.Scale) && r.Scale[1] <= 1, path+".scale", "must be [low, high] with 0 < low <= high <= 1", "the default is [0.08, 1]")
	c.require(isPositiveRange(r.Ratio), path+".ratio", "must be [low, high] with 0 < low <= high", "the default is [0.75, 1.3333]")
}

func isPositiveRange(r []float64) bool { return len(r) == 2 && 0 < r[0] && r[0] <= r[1] }

func areLevels(values []int) bool {
	return !slices.ContainsFunc(values, func(v int) bool { return v < 0 || v > 255 })
}

package spec

import (
	"cmp"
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

func (c *checker) image(path string, f *Feature) {
	c.require(f.DType == tensor.Uint8 || f.DType.IsFloat(), path+".dtype", "must be uint8 or a float for an image",
		`use "uint8" for 0 to 255 or "float32" for 0 to 1; to get the encoded bytes, remove "image"`)
	c.require(len(f.Shape) <= 1, path+".shape", "counts images for an image feature, so it must be [], [n] or [-1]",
		`leave it out, and set the size with "transforms": [{"resize": {"height": 224, "width": 224}}]`)
	path += ".image"
	image := f.Image
	image.Channels = cmp.Or(image.Channels, 3)
	c.require(slices.Contains([]int{1, 3, 4}, image.Channels), path+".channels", "must be 1, 3 or 4",
		"use 1 for grey, 3 for RGB, 4 for RGBA")
	image.Antialias = cmp.Or(image.Antialias, new(true))
	c.choose(path+".filter", &image.Filter, "bilinear", "nearest", "bicubic", "lanczos", "area")
	c.choose(path+".layout", &image.Layout, "hwc", "chw")
	c.choose(path+".orientation", &image.Orientation, "stored", "upright")
	c.standardisation(path, image.Mean, image.Std, image.Channels, "channel", f.DType)
	c.require(!slices.ContainsFunc(image.Mean, func(mean float64) bool { return mean > 1 }), path+".mean",
		"is above 1, but it applies to values from 0 to 1", `divide "mean" and "std" by 255`)
	c.transforms(path+".transforms", f)
}

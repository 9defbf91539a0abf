package picture

import (
	"maps"
	"slices"

	"batchwell/imaging"
	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

var (
	filters = map[string]resample.Filter{
		"bilinear": resample.Bilinear, "nearest": resample.Nearest, "bicubic": resample.Bicubic,
		"lanczos": resample.Lanczos, "area": resample.Area,
	}
	elements = map[tensor.DType]resample.Element{
		tensor.Uint8: resample.Uint8, tensor.Float16: resample.Float16, tensor.BFloat16: resample.BFloat16,
		tensor.Float32: resample.Float32, tensor.Float64: resample.Float64,
	}
)

// NewRecipe compiles the image options of a completed spec.
func NewRecipe(options *spec.Image, dtype tensor.DType, limits limit.Set) *imaging.Recipe {
	var transforms []transform.Transform
	for _, one := range options.Transforms {
		transforms = slices.AppendSeq(transforms, maps.Values(one))
	}
	return imaging.NewRecipe(imaging.Options{
		Channels:   options.Channels,
		Transforms: transforms,
		Filter:     filters[options.Filter],
		Antialias:  *options.Antialias,
		Upright:    options.Orientation == "upright",
		FastDecode: options.FastDecode,
		Element:    elements[dtype],
		Mean:       options.Mean.Repeated(options.Channels),
		Std:        options.Std.Repeated(options.Channels),
		Planar:     options.Layout == "chw",
		MaxPixels:  limits.Pixels.Max,
		MaxScans:   limits.Scans.Max,
	})
}

package spec

import (
	"cmp"
	"reflect"
	"slices"

	"batchwell/pipeline/tensor"
)

// Feature is one output tensor and where its values come from.
type Feature struct {
	From  OneOrMore[Key] `json:"from,omitempty"`
	DType tensor.DType   `json:"dtype,omitempty"`
	Shape tensor.Shape   `json:"shape,omitzero"`

	// Default and Pad hold a json.Number, string or bool; Default may hold lists of them.
	Default  any            `json:"default,omitempty"`
	Pad      any            `json:"pad,omitempty"`
	PadTo    OneOrMore[int] `json:"pad_to,omitempty"`
	Truncate bool           `json:"truncate,omitempty"`
	PadSide  string         `json:"pad_side,omitempty"`

	// Trim is a stored value, and Append a served one or a list of them. They are held as Default is.
	Trim      any  `json:"trim,omitempty"`
	MaxLength *int `json:"max_length,omitempty"`
	Append    any  `json:"append,omitempty"`

	Vocabulary *Vocabulary        `json:"vocabulary,omitempty"`
	Unknown    *int64             `json:"unknown,omitempty"`
	Offset     OneOrMore[int64]   `json:"offset,omitempty"`
	Mean       OneOrMore[float64] `json:"mean,omitempty"`
	Std        OneOrMore[float64] `json:"std,omitempty"`
	// Hash is a number of buckets, which stand in place of a vocabulary.
	Hash *int64 `json:"hash,omitempty"`
	// Standardize stands in place of Mean and Std.
	Standardize *Population `json:"standardize,omitempty"`

	// Separator splits a text value into a list.
	Separator  string     `json:"separator,omitempty"`
	Raw        *Raw       `json:"raw,omitempty"`
	Serialized bool       `json:"serialized,omitempty"`
	Image      *Image     `json:"image,omitempty"`
	Boxes      *Boxes     `json:"boxes,omitempty"`
	Mask       *Mask      `json:"mask,omitempty"`
	Keypoints  *Keypoints `json:"keypoints,omitempty"`
	Geometry   string     `json:"geometry,omitempty"`
}

// Raw says that a feature's bytes are little-endian values.
type Raw struct {
	DType tensor.DType `json:"dtype"`
}

const maxRank = 8

// StackedShape adds to one source's shape the axis on which sources are stacked.
func (f *Feature) StackedShape(shape tensor.Shape) tensor.Shape {
	if len(f.From) > 1 {
		return append(slices.Clip(shape), len(f.From))
	}
	return shape
}

func (c *checker) oneFeature(path string, f *Feature) {
	c.keysFitKind(path, f)
	f.DType = cmp.Or(f.DType, f.rules().impliedDType())
	f.rules().check(c, path)
	c.sequence(path, f)
}

// keysFitKind refuses keys that would have no effect beside another.
func (c *checker) keysFitKind(path string, f *Feature) {
	given := givenKeys(f)
	given["shape"] = len(f.Shape) > 0
	exclude := func(key, hint string, others ...string) {
		for _, other := range others {
			if given[key] && given[other] {
				c.fail(invalid(path, "cannot have both %q and %q", key, other).WithHint("%s", hint))
			}
		}
	}
	values := []string{"default", "vocabulary", "unknown", "offset", "mean", "std", "raw", "serialized"}
	exclude("image", `move "mean" and "std" inside "image"`, "mean", "std")
	exclude("image", `"image" decodes JPEG, PNG and the like; `+
		`read bare pixels with "raw" or "serialized" and a "shape"`,
		"raw", "serialized")
	exclude("image", "remove one of them, or make it a feature of its own",
		append(values, "boxes", "mask", "geometry")...)
	exclude("keypoints", "make each a feature of its own", "image", "mask", "boxes", "geometry")
	exclude("keypoints", "points are changed only by their image's transforms", "vocabulary", "offset", "mean", "std")
	exclude("mask", "remove one of them: a mask's values are kept as they are",
		append(values, "separator", "boxes", "geometry")...)
	exclude("geometry", "geometry takes all it needs from its image",
		append(values, "from", "shape", "separator", "pad", "pad_to", "truncate", "boxes")...)
	exclude("boxes", "box coordinates are changed only by their image's transforms", "vocabulary", "offset", "mean",
		"std")
	for _, kind := range []string{"image", "mask", "boxes", "keypoints", "geometry"} {
		exclude(kind, "remove it: it applies only to lists of numbers, labels or text", sequenceKeys...)
		exclude(kind, `remove it; an image takes "mean" and "std" inside "image"`, "hash", "standardize")
	}
	exclude("hash", "remove one of them: a hash gives every value an id", "vocabulary", "unknown", "raw")
	exclude("standardize", `remove one of them: "standardize" finds the mean and std of numbers`,
		"mean", "std", "offset", "vocabulary", "hash")
	exclude("raw", "keep the one that matches how the bytes were written", "serialized", "vocabulary")
	exclude("separator", "keep the one that matches how the values were written", "raw", "serialized")
}

// sources checks the keys of a feature that reads values from its record.
func (c *checker) sources(path string, f *Feature) {
	if f.From == nil {
		f.From = OneOrMore[Key]{Named(c.feature)}
	}
	c.require(len(f.From) > 0, path+".from", "is an empty list",
		"name a key or column, or leave it out to use the feature's name")
	c.shape(path, f)
	c.numbers(path, f)
	c.vocabulary(path, f)
	c.hash(path, f)
}

func (c *checker) shape(path string, f *Feature) {
	switch {
	case f.Shape != nil:
	case f.Separator != "":
		f.Shape = tensor.Shape{tensor.Varying}
	default:
		f.Shape = tensor.Shape{}
	}
	const sizesRule = "must hold sizes from 1 to 2147483647, or -1"
	c.require(len(f.Shape) <= maxRank, path+".shape", "has more than 8 axes", "merge some of them")
	c.require(areSizes(f.Shape), path+".shape", sizesRule, "write -1 for a size that varies, and [] for a scalar")
	c.require(areSizes(f.PadTo), path+".pad_to", sizesRule,
		"give one size for each varying axis; -1 leaves an axis to the batch")
	c.require(!f.Truncate || f.Append == nil, path+".truncate", `would cut off what "append" adds`,
		`replace it with "max_length", which leaves room for that`)
	c.require(!f.Truncate || len(f.PadTo) > 0, path+".truncate", `needs "pad_to"`,
		`add "pad_to" with the length to cut at`)
	c.require(f.Separator == "" || len(f.Shape) > 0, path+".separator", "needs a list to fill", `set "shape" to [-1]`)
}

func areSizes(sizes []int) bool {
	return !slices.ContainsFunc(sizes, func(size int) bool {
		return size != tensor.Varying && (size < 1 || size > maxSize)
	})
}

func (c *checker) numbers(path string, f *Feature) {
	c.oneOrEach(path+".offset", len(f.Offset), f.Offset != nil, len(f.From), "source")
	c.standardisation(path, f.Mean, f.Std, len(f.From), "source", f.DType)
	c.require(f.Offset == nil || f.DType.IsInteger(), path+".offset", "applies only to integer dtypes",
		`use "mean" to shift floats`)
	if f.Standardize != nil {
		c.population(path+".standardize", f.Standardize)
		c.require(f.DType.IsFloat(), path+".standardize", "needs a float dtype", `set "dtype" to "float32"`)
	}
}

func (c *checker) standardisation(path string, mean, std []float64, count int, unit string, dtype tensor.DType) {
	c.oneOrEach(path+".mean", len(mean), mean != nil, count, unit)
	c.oneOrEach(path+".std", len(std), std != nil, count, unit)
	c.require(len(std) == 0 || slices.Min(std) > 0, path+".std", "must be above 0", "use 1 to leave the scale alone")
	c.require(mean == nil && std == nil || dtype.IsFloat(), path, `has "mean" or "std", which need a float dtype`,
		`set the feature's "dtype" to "float32"`)
}

func (c *checker) oneOrEach(path string, found int, given bool, count int, unit string) {
	if given && found != 1 && found != count {
		c.fail(invalid(path, "has %d values for %d %ss", found, count, unit).
			WithHint("give one value, or one for each %s", unit))
	}
}

// givenKeys marks the keys that a feature has a value for.
func givenKeys(f *Feature) map[string]bool {
	given := map[string]bool{}
	for key, field := range fieldsOf(reflect.ValueOf(f).Elem()) {
		given[key] = !field.IsZero()
	}
	return given
}

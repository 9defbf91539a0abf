// Package feature turns a record's values into the tensors that a spec asks for.
package feature

import (
	"cmp"
	"image"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/source"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
)

// Set is a spec's features, compiled. It is immutable.
type Set struct {
	// Layouts is sorted by name.
	Layouts []*batch.Layout
	// Keys lists what to read from each record; Optional marks those with a default.
	Keys     []spec.Key
	Optional []bool
	// HasImages is true if extracting a record decodes an image or a mask.
	HasImages bool

	// features is in the order of extraction: images before all that follows
	// them, and boxes after the features that they filter.
	features []*feature
	byName   map[string]*feature
	limits   limit.Set
	// inlineImage marks the keys that hold an image's bytes.
	inlineImage []bool
}

// Environment is what compiling needs beyond the spec.
type Environment struct {
	Tree   *storage.Tree
	Limits limit.Set
	// Vocabularies has the values of each feature whose vocabulary names files.
	Vocabularies map[string][]string
}

type feature struct {
	*spec.Feature
	layout batch.Layout
	// column is the feature's place in Set.Layouts, and first that of its first source in Set.Keys.
	column, first int
	// extract is chosen once, by the feature's kind.
	extract func(*Extractor, *feature) error

	defaults   []literal
	vocabulary map[string]int64
	offsets    []int64
	mean, std  []float64

	recipe    *imaging.Recipe
	recipeKey string
	finder    *source.ImageFinder
	// follows is the image of a mask, boxes or geometry.
	follows   *feature
	with      []*feature
	boxFormat imaging.BoxFormat
	colors    [][3]uint8
	maskPad   int32
}

// Compile takes a completed spec in which every feature has a dtype.
func Compile(s *spec.Spec, env Environment) (*Set, error) {
	set := &Set{byName: map[string]*feature{}, limits: env.Limits}
	for column, name := range s.Names() {
		f := &feature{Feature: s.Features[name], column: column, first: len(set.Keys)}
		f.layout = batch.Layout{Name: name, Output: batch.Output{DType: f.DType}, Truncate: f.Truncate}
		set.features, set.Layouts, set.byName[name] = append(set.features, f), append(set.Layouts, &f.layout), f
		set.Keys = append(set.Keys, f.From...)
		set.Optional = append(set.Optional, slices.Repeat([]bool{f.Default != nil}, len(f.From))...)
		set.inlineImage = append(set.inlineImage, slices.Repeat([]bool{f.Image != nil && f.Dir() == nil}, len(f.From))...)
		set.HasImages = set.HasImages || f.Image != nil
	}
	slices.SortStableFunc(set.features, func(a, b *feature) int { return cmp.Compare(a.stage(), b.stage()) })
	for _, f := range set.features {
		if err := set.compile(f, env); err != nil {
			return nil, fault.From(err).At(fault.Place{Feature: f.layout.Name})
		}
	}
	return set, nil
}

func (f *feature) stage() int {
	switch {
	case f.Image != nil:
		return 0
	case f.Boxes != nil:
		return 2
	}
	return 1
}

func (s *Set) compile(f *feature, env Environment) error {
	f.follows = s.byName[f.ImageName()]
	f.layout.Shape = f.StackedShape(f.Shape)
	f.layout.Listed = len(f.Shape) > 1 && f.Shape[1:].Varies() && !f.Serialized
	f.compileNumbers(env.Vocabularies[f.layout.Name])
	if err := cmp.Or(f.compileDefaults(), f.compilePad()); err != nil {
		return err
	}
	var err error
	switch {
	case f.Image != nil:
		f.compileImage(env)
	case f.Mask != nil:
		err = f.compileMask(env)
	case f.Geometry != "":
		f.extract, f.layout.Shape = (*Extractor).geometry, tensor.Shape{geometrySize}
	case f.Boxes != nil:
		err = s.compileBoxes(f)
	case f.isPlainScalar():
		f.extract = (*Extractor).scalars
	default:
		f.extract = (*Extractor).values
	}
	return cmp.Or(err, f.compilePadTo())
}

func (f *feature) compileImage(env Environment) {
	f.recipe = picture.NewRecipe(f.Image, f.DType, env.Limits)
	f.recipeKey = f.recipe.CacheKey()
	f.finder = finderFor(f.Image.Dir, env.Tree)
	item := f.imageShape(nil, f.recipe.FixedSize())
	f.layout.Shape = f.StackedShape(slices.Concat(f.Shape, item))
	f.layout.Listed = len(f.Shape) == 1 && item.Varies()
	f.extract = (*Extractor).values
	if len(f.Shape) == 0 && len(f.From) == 1 {
		f.extract = (*Extractor).image
	}
}

func (f *feature) imageShape(dst tensor.Shape, size image.Point) tensor.Shape {
	if f.Image.Layout == "chw" {
		return append(dst, f.Image.Channels, size.Y, size.X)
	}
	return append(dst, size.Y, size.X, f.Image.Channels)
}

func finderFor(dir []string, tree *storage.Tree) *source.ImageFinder {
	if dir == nil {
		return nil
	}
	return source.NewImageFinder(tree, dir[0])
}

func (f *feature) compilePadTo() error {
	if f.PadTo == nil {
		return nil
	}
	axes := f.layout.Shape.VaryingAxes()
	if len(f.PadTo) != len(axes) {
		return invalid("pad_to has %d sizes, but the shape %v has %d varying axes", len(f.PadTo), f.layout.Shape, len(axes)).
			WithHint("give one size for each -1 of that shape; a size of -1 leaves its axis to the batch")
	}
	f.layout.PadTo = slices.Repeat(tensor.Shape{tensor.Varying}, len(f.layout.Shape))
	for i, axis := range axes {
		f.layout.PadTo[axis] = f.PadTo[i]
	}
	return nil
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "invalid_spec", format, args...)
}

// Package transform has a file for each transform of an image feature. A
// transform is a struct of its JSON keys, which checks them and plans steps.
// Pixels, boxes, masks and the cache follow from the steps.
package transform

import (
	"image"
	"reflect"
)

// all lists the transforms.
var all = []Transform{
	new(Resize),
	new(CenterCrop),
	new(RandomCrop),
	new(RandomResizedCrop),
	new(RandomFlip),
	new(ScaleJitter),
	new(Pad),
	new(RandomAffine),
	new(ColorJitter),
	new(Grayscale),
	new(Solarize),
	new(GaussianBlur),
	new(RandAugment),
	new(TrivialAugment),
	new(RandomErasing),
}

// Transform is a pointer to a struct of keys. Their JSON, once completed, is a part of the spec's id.
type Transform interface {
	// Name is the transform's key in a spec.
	Name() string
	// Complete checks the keys and fills in their defaults. The methods below rely on it.
	Complete(c Checker)
	// Traits says what holds for every image.
	Traits() Traits
	// Plan adds the steps for one image. They depend on nothing but the keys, p.Size() and random.
	Plan(p *Plan, random Random)
}

// Traits is what is known of a transform before any image.
type Traits struct {
	// Random is true if it draws. The cache keeps images as they are before the first such transform.
	Random bool
	// Crops is true if it can cut a box away, and Flips if it can mirror one.
	Crops, Flips bool
	// Warps is true if it can plan a Warp step. Then Crops is true too.
	Warps bool
	// Size is that of the result: zero if the image keeps its own, or else fixed or Varying.
	Size image.Point
	// Growth is what it adds to the size.
	Growth image.Point
	// Last is true if it works on the output, so that only its like can follow it.
	Last bool
}

// Varying is a size that depends on the image.
var Varying = image.Pt(-1, -1)

// Checker reports the rules that a transform's keys break. The key "" is the transform as a whole.
type Checker interface {
	// Require reports whether ok holds. If not, the spec is refused, as "key rule".
	Require(ok bool, key, rule, hint string) bool
	// Choose requires one of the choices, of which the first is the default.
	Choose(key string, value *string, choices ...string)
	// OneOrEach requires that count is 1, or the image's number of channels.
	OneOrEach(key string, count int)
	// LimitPixels requires that a size is within the server's limit.
	LimitPixels(height, width int)
	// LimitKernel, LimitSizes and LimitOperations do so for a kernel's side, a list's length, and a policy's steps.
	LimitKernel(side int)
	LimitSizes(count int)
	LimitOperations(count int)
	// IsFloat says whether the image's dtype is a float.
	IsFloat() bool
}

// Names lists the transforms' names.
func Names() []string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = t.Name()
	}
	return names
}

// TypeOf returns the type of the named transform, or nil if there is none.
func TypeOf(name string) reflect.Type {
	for _, t := range all {
		if t.Name() == name {
			return reflect.TypeOf(t)
		}
	}
	return nil
}

package spec

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"batchwell/imaging/transform"
	"batchwell/pipeline/tensor"
)

// Transform has a transform's keys under its name. In a completed spec there is exactly one.
type Transform map[string]transform.Transform

func (d decoder) transforms(path string, raw json.RawMessage, into *[]Transform) error {
	if raw[0] != '[' {
		return invalid(path, "must be a list, not %s", quoteJSON(raw)).
			WithHint(`write [{"resize": {"height": 224, "width": 224}}]`)
	}
	return elements(raw, func(list *json.Decoder) error {
		if int64(len(*into)) == d.limits.Transforms.Max {
			return d.limits.Transforms.Exceeded()
		}
		var item json.RawMessage
		if err := list.Decode(&item); err != nil {
			return err
		}
		decoded, err := d.transform(fmt.Sprintf("%s[%d]", path, len(*into)), item)
		*into = append(*into, decoded)
		return err
	})
}

func (d decoder) transform(path string, raw json.RawMessage) (Transform, error) {
	decoded := Transform{}
	err := members(path, raw, func(name string, keys json.RawMessage) error {
		kind := transform.TypeOf(name)
		if kind == nil {
			return unknownKey(path, name, slices.Sorted(slices.Values(transform.Names())))
		}
		pointer := reflect.New(kind).Elem()
		err := d.value(path+"."+name, keys, pointer)
		if !pointer.IsNil() {
			decoded[name] = pointer.Interface().(transform.Transform)
		}
		return err
	})
	return decoded, err
}

func (c *checker) transforms(path string, f *Feature) {
	last := ""
	for i, t := range f.Image.Transforms {
		at := fmt.Sprintf("%s[%d]", path, i)
		for _, name := range transform.Names() {
			if t[name] != nil {
				t[name].Complete(transformChecker{c, at + "." + name, f})
			}
		}
		c.require(len(t) == 1, at, "must hold exactly one transform",
			`give each its own object: [{"resize": {...}}, {"random_flip": {}}]`)
		if c.err != nil {
			return
		}
		for name, one := range t {
			if one.Traits().Last {
				last = name
			}
			c.require(last == "" || one.Traits().Last, at, fmt.Sprintf("cannot follow %q", last),
				fmt.Sprintf(`move %q to the end of the list: it comes after "mean" and "std"`, last))
		}
	}
}

// transformChecker is the transform.Checker of the transform at path.
type transformChecker struct {
	spec    *checker
	path    string
	feature *Feature
}

func (c transformChecker) pathOf(key string) string { return strings.TrimSuffix(c.path+"."+key, ".") }

func (c transformChecker) Require(ok bool, key, rule, hint string) bool {
	return c.spec.require(ok, c.pathOf(key), rule, hint)
}

func (c transformChecker) Choose(key string, value *string, choices ...string) {
	c.spec.choose(c.pathOf(key), value, choices...)
}

func (c transformChecker) OneOrEach(key string, count int) {
	c.spec.oneOrEach(c.pathOf(key), count, true, c.feature.Image.Channels, "channel")
}

func (c transformChecker) LimitPixels(height, width int) {
	c.spec.fail(c.spec.limits.Pixels.Check(int64(tensor.Shape{height, width}.Elements())))
}

func (c transformChecker) LimitKernel(side int) { c.spec.fail(c.spec.limits.Kernel.Check(int64(side))) }

func (c transformChecker) LimitSizes(count int) { c.spec.fail(c.spec.limits.Sizes.Check(int64(count))) }

func (c transformChecker) LimitOperations(count int) {
	c.spec.fail(c.spec.limits.Transforms.Check(int64(count)))
}

func (c transformChecker) IsFloat() bool { return c.feature.DType.IsFloat() }

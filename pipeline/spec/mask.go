package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"batchwell/pipeline/tensor"
)

// Mask ties a feature of segmentation masks to an image feature.
type Mask struct {
	Image string            `json:"image"`
	Dir   OneOrMore[string] `json:"dir,omitempty"`
	// Colors lists the RGB value of each class, from class 0.
	Colors [][]int  `json:"colors,omitempty"`
	Map    ClassMap `json:"map,omitempty"`
}

// ClassMap gives classes new numbers. One that it leaves out keeps its own.
type ClassMap map[uint16]int32

// UnmarshalJSON implements json.Unmarshaler. A list has the new number of each class, from class 0.
func (m *ClassMap) UnmarshalJSON(data []byte) error {
	var list []int32
	if json.Unmarshal(data, &list) == nil && len(list) <= 1<<16 {
		*m = ClassMap{}
		for class, number := range list {
			(*m)[uint16(class)] = number
		}
		return nil
	}
	if json.Unmarshal(data, (*map[uint16]int32)(m)) != nil {
		return errors.New(`expected classes from 0 to 65535 and their new numbers, as in {"7": 0}, or a list of those`)
	}
	return nil
}

type maskRules struct{ valueRules }

func (f maskRules) impliedDType() tensor.DType { return tensor.Uint8 }

func (f maskRules) check(c *checker, path string) {
	c.sources(path, f.Feature)
	c.require(!f.DType.IsText(), path+".dtype", "must be numeric for a mask",
		`use "uint8", or "int32" for 16-bit masks`)
	c.require(len(f.From) == 1, path+".from", "must name one source for a mask", "make each mask a feature of its own")
	c.require(len(f.Shape) <= 1, path+".shape", "counts the masks, so it must be [], [n] or [-1]",
		`leave it out for one mask of classes, or write [-1] for a mask for each object`)
	if f.Pad == nil && f.DType != tensor.Bool && len(f.Shape) == 0 {
		c.require(f.DType != tensor.Int8, path+".pad", "is 255 by default, which int8 cannot hold",
			`set "pad" to -1, or use "uint8"`)
		f.Pad = json.Number("255")
	}
	for i, color := range f.Mask.Colors {
		c.require(isColor(color), fmt.Sprintf("%s.mask.colors[%d]", path, i),
			"must be [red, green, blue], each from 0 to 255", "list one colour for each class, from class 0")
	}
	c.require(f.Mask.Map == nil || len(f.Mask.Map) > 0, path+".mask.map", "is empty",
		`give each class its new number, as in {"7": 0, "8": 1}, or remove it`)
}

func isColor(levels []int) bool {
	return len(levels) == 3 && slices.Min(levels) >= 0 && slices.Max(levels) <= 255
}

func (f maskRules) checkLinks(c *checker, path string, s *Spec) { c.followed(path, f.follows(), s) }
func (f maskRules) dir() []string                               { return f.Mask.Dir }
func (f maskRules) follows() string                             { return f.Mask.Image }

package detection

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// The sources that the formats have in common.
const (
	Image     = "image"
	Path      = "path"
	Boxes     = "boxes"
	Labels    = "labels"
	Keypoints = "keypoints"
)

// ImageField is an image file whose objects were marked on it in this orientation.
func ImageField(orientation string) record.Field {
	feature := &spec.Feature{DType: tensor.Uint8, Image: &spec.Image{Orientation: orientation}}
	return record.Field{Key: spec.Named(Image), Feature: feature}
}

// PathField is the image's path.
func PathField() record.Field {
	return record.Field{Key: spec.Named(Path), Name: true, Feature: &spec.Feature{DType: tensor.String}}
}

// BoxesField is boxes as the files write them, to be served as corners in pixels.
func BoxesField(name, format string, normalized bool) record.Field {
	tie := &spec.Boxes{Image: Image, Format: format, Normalized: &normalized, With: []string{Labels}}
	if format != "xyxy" || normalized {
		tie.To = &spec.BoxForm{Format: "xyxy", Normalized: new(false)}
	}
	field := ListField(name, tensor.Float32, 4)
	field.Feature.Boxes = tie
	return field
}

// KeypointsField has so many points for each object, each of width numbers.
func KeypointsField(points, width int, tie spec.Keypoints) record.Field {
	tie.Image = Image
	field := ListField(Keypoints, tensor.Float32, points, width)
	field.Feature.Keypoints = &tie
	return field
}

// ListField has an item of this shape for each object.
func ListField(name string, dtype tensor.DType, item ...int) record.Field {
	shape := slices.Concat(tensor.Shape{tensor.Varying}, item)
	return record.Field{Key: spec.Named(name), Feature: &spec.Feature{DType: dtype, Shape: shape}}
}

// LabelsField is the ids of classes, whose names may be unknown. A name that is not one class's alone gains its id.
func LabelsField(name string, classes map[int64]string) record.Field {
	field := ListField(name, tensor.Int64)
	field.Feature.Pad = json.Number("-1")
	if len(classes) == 0 {
		return field
	}
	uses := map[string]int{}
	for _, class := range classes {
		uses[class]++
	}
	ids := slices.Sorted(maps.Keys(classes))
	byName := map[string]int64{}
	for _, id := range ids {
		class := classes[id]
		if class == "" || uses[class] > 1 {
			class = strings.TrimSpace(fmt.Sprintf("%s (%d)", class, id))
		}
		field.Classes = append(field.Classes, class)
		byName[class] = id
	}
	field.Feature.Vocabulary = &spec.Vocabulary{List: field.Classes}
	if ids[0] != 0 || ids[len(ids)-1] != int64(len(ids)-1) {
		field.ClassIDs = ids
		field.Feature.Vocabulary = &spec.Vocabulary{IDs: byName}
	}
	return field
}

// SetIntegers makes v a list, which it does not copy.
func SetIntegers(v *record.Value, integers []int64) {
	*v = record.Value{Kind: record.Numbers, DType: tensor.Int64, Data: tensor.BytesOf(integers)}
	v.Shape = tensor.Shape{len(integers)}
}

// SetFloats makes v a list of items of one shape, which it does not copy.
func SetFloats(v *record.Value, floats []float64, item ...int) {
	*v = record.Value{Kind: record.Numbers, DType: tensor.Float64, Data: tensor.BytesOf(floats)}
	v.Shape = slices.Concat(tensor.Shape{len(floats) / tensor.Shape(item).Elements()}, item)
}

// SetText makes v one string.
func SetText(v *record.Value, text string) {
	*v = record.Value{Kind: record.Bytes, Bytes: [][]byte{[]byte(text)}}
}

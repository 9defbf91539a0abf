package coco

import (
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

const (
	imageID      = "image_id"
	bbox         = "bbox"
	categoryID   = "category_id"
	segmentation = "segmentation"
)

var otherSide = strings.NewReplacer("left", "right", "Left", "Right", "LEFT", "RIGHT")

// fields has the annotations' own keys, and then those of the images that they do not hide.
func (d *dataset) fields(orientation string) ([]record.Field, error) {
	classes, err := d.classes()
	if err != nil {
		return nil, err
	}
	fields := []record.Field{detection.ImageField(orientation), {Key: spec.Named(imageID)}}
	// A file of captions has no boxes.
	if d.annotationKeys == nil || slices.Contains(d.annotationKeys, bbox) {
		fields = append(fields,
			detection.BoxesField(detection.Boxes, "xywh", false), detection.LabelsField(detection.Labels, classes))
	}
	keys := slices.Clone(d.annotationKeys)
	for _, f := range d.files {
		keys = union(keys, f.ImageKeys)
	}
	for _, key := range keys {
		field := record.Field{Key: spec.Named(key)}
		switch key {
		case detection.Image, imageID, detection.Boxes, detection.Labels:
			continue
		case bbox:
			field = detection.BoxesField(key, "xywh", false)
		case categoryID:
			field = detection.LabelsField(key, classes)
		case detection.Keypoints:
			field = d.keypointsField()
		}
		fields = append(fields, field)
	}
	return fields, nil
}

func (d *dataset) classes() (map[int64]string, error) {
	classes := map[int64]string{}
	namedIn := map[int64]string{}
	for _, f := range d.files {
		for _, c := range f.Categories {
			if name, known := classes[c.ID]; known && name != c.Name {
				return nil, fault.New(fault.BadData, "schema_mismatch", "category %d is %s here, and %s in %s",
					c.ID, fault.Quote(c.Name), fault.Quote(name), fault.Quote(namedIn[c.ID])).
					WithHint(`give each class one id, or read each file as a part of a "mix"`).
					At(fault.Place{File: f.info.Path})
			}
			classes[c.ID] = c.Name
			namedIn[c.ID] = f.info.Path
		}
	}
	return classes, nil
}

// keypointsField pairs the points by their names, if all categories that name any agree.
func (d *dataset) keypointsField() record.Field {
	unknown := record.Field{Key: spec.Named(detection.Keypoints)}
	var names []string
	for _, f := range d.files {
		for _, c := range f.Categories {
			if len(c.Keypoints) == 0 {
				continue
			}
			if names != nil && !slices.Equal(names, c.Keypoints) {
				return unknown
			}
			names = c.Keypoints
		}
	}
	if names == nil {
		return unknown
	}
	places := map[string]int{}
	for i, name := range names {
		places[name] = i
	}
	var tie spec.Keypoints
	for left, name := range names {
		if right, found := places[otherSide.Replace(name)]; found && names[right] != name && places[name] == left {
			tie.Flip = append(tie.Flip, []int{left, right})
		}
	}
	return detection.KeypointsField(len(names), 3, tie)
}

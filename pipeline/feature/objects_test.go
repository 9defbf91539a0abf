package feature

import (
	"image"
	"testing"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

const (
	plain    = `"image": {"image": {"channels": 1}}, `
	asStored = "[[[10] [20] [30] [40]]]"
	reversed = "[[[40] [30] [20] [10]]]"
)

// twoObjects has an image of four pixels. One object is on its first pixel, and one on the two after.
func twoObjects(t *testing.T) *fixture {
	return newFixture(t, typed(fields{
		"image":  stringsOf(greyRow(10, 20, 30, 40)),
		"boxes":  floatsOf(0, 0, 1, 1, 1, 0, 2, 1),
		"points": floatsOf(0.5, 0.5, 2, 0, 0, 0, 1.5, 0.5, 2, 3.5, 1, 1),
		"pngs":   stringsOf(greyRow(1, 0, 0, 0), greyRow(0, 1, 1, 0)),
		"coco":   stringsOf(`[[0, 0, 1, 0, 1, 1, 0, 1]]`, `{"size": [1, 4], "counts": [1, 2, 1]}`),
		"nested": nestedAs(floatsOf(0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 2, 0, 2, 1, 1, 1, 2, 0, 3, 0, 3, 1, 2, 1),
			[]int{0, 2}, []int{0, 1, 3}, []int{0, 8, 16, 24}),
		"classes": stringsOf(greyRow(0, 7, 255, 8)),
		"cut":     stringsOf(`[]`, `{"size": [4, 1], "counts": [4]}`),
	}))
}

func boxesWith(keys string) string {
	return `"boxes": {"shape": [-1, 4], "boxes": {"image": "image", "format": "xywh", "normalized": false` + keys + `}}`
}

func TestBoxesAreServedInAnotherForm(t *testing.T) {
	x := twoObjects(t)
	x.expect(flipped+boxesWith(`, "to": {"format": "xyxy"}`), "[[3 0 4 1] [1 0 3 1]] "+reversed)
	x.expect(plain+boxesWith(`, "to": {"format": "yxyx"}`), "[[0 0 1 1] [0 1 1 3]] "+asStored)
	x.expect(cropped+boxesWith(`, "with": [], "to": {"format": "cxcywh", "normalized": true}`),
		"[[0.5 0.5 1 1]] "+middle)
}

func TestSmallBoxesAreDropped(t *testing.T) {
	x := twoObjects(t)
	const taller = `"image": {"image": {"channels": 1, "filter": "nearest",
		"transforms": [{"resize": {"height": 2, "width": 4}}]}}, `
	const pixels = " [[[10] [20] [30] [40]] [[10] [20] [30] [40]]]"
	x.expect(taller+boxesWith(`, "with": [], "min_size": 2`), "[[1 0 2 2]]"+pixels)
	x.expect(taller+boxesWith(`, "with": [], "min_size": 1`), "[[0 0 1 2] [1 0 2 2]]"+pixels)
	x.refuse(taller+boxesWith(`, "min_size": 2`), "invalid_spec", "boxes.with is required, because min_size")
}

func TestTheFilesFormOfBoxesOutranksTheSpecs(t *testing.T) {
	x := twoObjects(t)
	corners := &spec.Feature{Boxes: &spec.Boxes{Format: "xyxy", Normalized: new(false)}}
	x.source.schema.Fields = []record.Field{{Key: spec.Named("boxes"), Feature: corners}}
	x.expect(plain+boxesWith(""), "[[0 0 1 1] [1 0 1 1]] "+asStored)
}

func TestBoxesOfATurnedImageAreRefused(t *testing.T) {
	x := twoObjects(t)
	boxes := floatsOf(0, 0, 1, 1)
	boxes.Frame = image.Pt(1, 4)
	x.source.records[0]["boxes"] = boxes
	x.refuse(plain+boxesWith(""), "wrong_orientation", `"orientation": "upright"`)
	x.expect(`"image": {"image": {"channels": 1, "orientation": "upright"}}, `+boxesWith(""), "[[0 0 1 1]] "+asStored)
}

func TestObjectsMasksFollowTheirBoxes(t *testing.T) {
	x := twoObjects(t)
	for _, from := range []string{"pngs", "coco", "nested"} {
		masks := func(keys string) string { return v(`"from": "` + from + `", "shape": [-1], ` + keys) }
		const tie = `"mask": {"image": "image"}`
		x.expect(flipped+masks(tie), reversed+" [[[0 0 0 1]] [[0 1 1 0]]]")
		x.expect(plain+masks(`"dtype": "int16", "mask": {"image": "image", "map": [-1, 5]}`),
			asStored+" [[[5 -1 -1 -1]] [[-1 5 5 -1]]]")
		x.expect(cropped+masks(tie)+", "+boxesWith(`, "with": ["v"]`), "[[0 0 2 1]] "+middle+" [[[1 1]]]")
		x.refuse(cropped+masks(tie)+", "+boxesWith(`, "with": []`), "misaligned", `add "v" to boxes.with`)
		x.refuse(plain+v(`"from": "`+from+`", `+tie), "wrong_count", `"shape": [-1]`)
	}
	x.expect(plain+v(`"from": "none", "shape": [-1], "mask": {"image": "image"}`), asStored+" []")
	x.refuse(plain+v(`"from": "cut", "shape": [-1], "mask": {"image": "image"}`), "bad_mask", "object 1", "orientation")
}

func TestAMapRenumbersClassesButNoBorder(t *testing.T) {
	x := twoObjects(t)
	const wider = `"image": {"image": {"channels": 1, "transforms": [{"center_crop": {"height": 1, "width": 6}}]}}, `
	x.expect(wider+v(`"from": "classes", "mask": {"image": "image", "map": {"7": 1, "255": 0}}`),
		"[[[0] [10] [20] [30] [40] [0]]] [[255 0 1 0 8 255]]")
	x.refuse(plain+v(`"from": "classes", "mask": {"image": "image", "map": {"7": -1}}`), "invalid_spec", "class 7")
}

func TestKeypointsFollowTheirImage(t *testing.T) {
	x := twoObjects(t)
	points := func(shape, keys string) string {
		return v(`"from": "points", "shape": ` + shape + `, "keypoints": {"image": "image"` + keys + `}`)
	}
	const pair = `, "flip": [[0, 1]]`
	x.expect(flipped+points("[-1, 2, 3]", ""), reversed+" [[[3.5 0.5 2] [0 0 0]] [[2.5 0.5 2] [0.5 1 1]]]")
	x.expect(flipped+points("[-1, 2, 3]", pair), reversed+" [[[0 0 0] [3.5 0.5 2]] [[0.5 1 1] [2.5 0.5 2]]]")
	x.expect(flipped+points("[-1, 6]", pair), reversed+" [[0 0 0 3.5 0.5 2] [0.5 1 1 2.5 0.5 2]]")
	x.expect(flipped+points("[4, 3]", `, "flip": [[0, 3]]`), reversed+" [[0.5 1 1] [0 0 0] [2.5 0.5 2] [3.5 0.5 2]]")
	x.expect(cropped+points("[-1, 2, 3]", pair)+", "+boxesWith(`, "with": ["v"]`),
		"[[0 0 2 1]] "+middle+" [[[0.5 0.5 2] [0 0 0]]]")
	x.refuse(plain+points("[-1, 2, 3]", `, "flip": [[1, 2]]`), "invalid_spec", "point 2", "has 2 points")
	x.refuse(flipped+points("[-1, 3]", `, "flip": [[1, 4]]`), "wrong_count", "point 4")

	const twice = `"image": {"image": {"channels": 1,
		"transforms": [{"random_flip": {"p": 1}}, {"random_flip": {"p": 1}}]}}, `
	x.expect(twice+points("[-1, 2, 3]", pair), asStored+" [[[0.5 0.5 2] [0 0 0]] [[1.5 0.5 2] [3.5 1 1]]]")

	x.source.records[0]["points"] = nestedAs(floatsOf(0.25, 1, 2, 1, 0, 1), []int{0, 2}, []int{0, 0, 6})
	x.expect(flipped+points("[-1, -1, 3]", pair+`, "normalized": true`),
		reversed+" [[[0 0 0] [0 0 0]] [[0 0 1] [0.75 1 2]]]")
}

func TestViewsOfOneSourceAreRenderedTogether(t *testing.T) {
	x := twoObjects(t)
	views := flipped + `"other": {"from": "image", "image": {"channels": 1}},
		"turned": {"from": "image", "image": {"channels": 1, "orientation": "upright"}}`
	x.expect(views, reversed+" "+asStored+" "+asStored)
	extractor, err := x.extractor(views)
	x.must(err)
	for name, want := range map[string]int{"image": 2, "other": 0, "turned": 1} {
		if got := len(extractor.set.byName[name].kind.(*images).views); got != want {
			t.Errorf("%s renders %d views, want %d", name, got, want)
		}
	}
	x.refuse(plain+`"small": {"from": "image", "pad_to": [1, 2], "image": {}}`, "too_long", `feature "small"`)
}

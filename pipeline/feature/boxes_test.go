package feature

import (
	"fmt"
	"testing"
)

const (
	flipped = `"image": {"image": {"channels": 1, "transforms": [{"random_flip": {"p": 1}}]}}, `
	cropped = `"image": {"image": {"channels": 1, "transforms": [{"center_crop": {"height": 1, "width": 2}}]}}, `
	middle  = "[[[20] [30]]]"
)

// detection has an image of four pixels, a box on its first, and one on its second.
func detection(t *testing.T, prefix string) *fixture {
	return newFixture(t, typed(fields{
		"image":              stringsOf(greyRow(10, 20, 30, 40)),
		prefix + "xmin":      floatsOf(0, 1),
		prefix + "ymin":      floatsOf(0, 0),
		prefix + "xmax":      floatsOf(1, 2),
		prefix + "ymax":      floatsOf(1, 1),
		prefix + "difficult": intsOf(1, 0),
		"tokens":             intsOf(5, 6),
	}))
}

func stackedBoxes(prefix, keys string) string {
	return fmt.Sprintf(`"boxes": {"from": ["%[1]sxmin", "%[1]symin", "%[1]sxmax", "%[1]symax"], "shape": [-1],
		"boxes": {"image": "image", "format": "xyxy", "normalized": false, %s}}`, prefix, keys)
}

func listOf(name, from string) string {
	return fmt.Sprintf(`%q: {"from": %q, "dtype": "float32", "shape": [-1]}, `, name, from)
}

func TestAListOfObjectsMustGoWithTheirBoxes(t *testing.T) {
	for _, prefix := range []string{"image/object/", ""} {
		x := detection(t, prefix)
		lists := cropped + listOf("hard", prefix+"difficult") + listOf("tokens", "tokens")
		x.refuse(lists+stackedBoxes(prefix, `"with": []`), "misaligned", `add "hard" to boxes.with`, "boxes.without")
		x.expect(lists+stackedBoxes(prefix, `"with": ["hard"]`), "[[0 0 1 1]] [0] "+middle+" [5 6]")
		x.expect(lists+stackedBoxes(prefix, `"with": [], "without": ["hard"]`), "[[0 0 1 1]] [1 0] "+middle+" [5 6]")
		x.expect(cropped+listOf("area", prefix+"area")+stackedBoxes(prefix, `"with": []`), "[] [[0 0 1 1]] "+middle)
	}
}

func TestCoordinatesAsPlainNumbersMustFollowTheImage(t *testing.T) {
	const prefix = "image/object/bbox/"
	const mirrored = "[[[40] [30] [20] [10]]]"
	const boxes = "[[3 0 4 1] [2 0 3 1]] "
	x := detection(t, prefix)
	left := listOf("left", prefix+"xmin")
	x.refuse(left+flipped+`"n": {"dtype": "int64", "default": 0}`, "invalid_spec", `"left"`, `"boxes"`, `"geometry"`)
	x.expect(left+flipped+`"place": {"geometry": "image"}`, mirrored+" [0 1] [1 4 1 -1 0 4]")
	x.expect(left+`"image": {"image": {"channels": 1}}`, "[[[10] [20] [30] [40]]] [0 1]")

	x.refuse(left+flipped+stackedBoxes(prefix, `"with": []`), "invalid_spec", "boxes.with", "boxes.without")
	x.expect(left+flipped+stackedBoxes(prefix, `"with": ["left"]`), boxes+mirrored+" [3 2]")
	x.expect(left+flipped+stackedBoxes(prefix, `"without": ["left"]`), boxes+mirrored+" [0 1]")
	x.expect(left+cropped+stackedBoxes(prefix, `"with": ["left"]`), "[[0 0 1 1]] "+middle+" [0]")
}

func TestBoxesAreToldByTheirNames(t *testing.T) {
	x := newFixture(t, typed())
	for from, isBox := range map[string]bool{
		`"objects.bbox"`: true, `"boxes"`: true, `"XMin"`: true, `"bbox_x_max"`: true,
		`["x1", "y1", "x2", "y2"]`: true, `["x", "y", "width", "height"]`: true,
		`["bbox_x", "bbox_y", "bbox_w", "bbox_h"]`: true,
		`"image/object/bbox/label"`:                false, `"box_id"`: false, `"num_boxes"`: false, `"fluxmax"`: false,
		`["x1", "x2"]`: false, `["width", "height"]`: false,
	} {
		_, err := x.extractor(flipped + v(`"dtype": "float32", "shape": [-1], "from": `+from))
		if (err != nil) != isBox {
			t.Errorf("%s: got %v", from, err)
		}
	}
}

func TestAGroupsListsFollowItsBoxes(t *testing.T) {
	x := newFixture(t, groups(
		fields{
			"image": rowsOf("a.png,a.png"), "odd": rowsOf(",1"),
			"xmin": rowsOf("2,0"), "ymin": rowsOf("0,0"), "xmax": rowsOf("3,1"), "ymax": rowsOf("1,1"),
		},
		fields{
			"image": rowsOf("a.png"), "odd": rowsOf(""),
			"xmin": rowsOf(""), "ymin": rowsOf(""), "xmax": rowsOf(""), "ymax": rowsOf(""),
		}))
	x.writeFile("a.png", greyRow(10, 20, 30, 40))
	const others = `"odd": {"dtype": "int64", "shape": [-1], "default": 0},
		"image": {"image": {"dir": ".", "channels": 1, "transforms": [{"center_crop": {"height": 1, "width": 2}}]}}, `
	x.expect(others+stackedBoxes("", `"with": ["odd"]`), "[[1 0 2 1]] "+middle+" [0] | [] "+middle+" []")
	x.refuse(others+stackedBoxes("", `"with": []`), "misaligned", `"odd"`)
}

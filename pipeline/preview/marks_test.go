package preview

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"
)

func TestKeypointsAreDrawnWhereTheyAreServed(t *testing.T) {
	pose := record{
		"image":  list(painted(128, 100, plain(black))),
		"points": []float32{10, 20, 2, 0, 0, 0, 30, 40, 1, 50, 60, 2},
	}
	for shape, want := range map[string]string{
		"[-1, 2, 3]": "[{118 20 0} {98 40 0} {78 60 1}]",
		"[-1, 6]":    "[{118 20 0} {98 40 0} {78 60 1}]",
		"[4, 3]":     "[{118 20 0} {98 40 2} {78 60 3}]",
	} {
		s := show(t, `"image": {"image": {"transforms": [{"random_flip": {"p": 1}}]}},
			"points": {"shape": `+shape+`, "keypoints": {"image": "image", "flip": []}}`, "", pose)
		var got []string
		for _, p := range s.summary.Rows[0].Thumbnails[0].Points {
			got = append(got, fmt.Sprintf("{%v %v %v}", p.X, p.Y, p.Number))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v", shape, got)
		}
		s.expect(0, image.Rect(117, 19, 120, 22), 0, plain(palette[0].with(255)))
	}
}

func TestEachObjectsMaskHasItsOwnColour(t *testing.T) {
	stripe := func(from, to int) []byte {
		mask := image.NewGray(image.Rect(0, 0, 128, 8))
		fill(mask, image.Rect(from, 0, to, 8), color.Gray{1})
		return encode(mask)
	}
	s := show(t, `"image": {"image": {}}, "masks": {"shape": [-1], "mask": {"image": "image"}}`, "",
		record{"image": list(painted(128, 8, plain(black))), "masks": list(stripe(0, 10), stripe(20, 30))})
	for i, c := range palette[:2] {
		s.expect(0, image.Rect(20*i, 0, 20*i+10, 8), 2, plain(color.NRGBA{c[0] / 2, c[1] / 2, c[2] / 2, 255}))
	}
	s.expect(0, image.Rect(10, 0, 20, 8), 0, plain(black))
}

func TestBoxesAreReadInTheFormTheyAreServedIn(t *testing.T) {
	s := show(t, `"image": {"image": {}}, "box": {"shape": [4], "boxes": {"image": "image", "format": "xyxy",
		"normalized": false, "to": {"format": "cxcywh", "normalized": true}}}`, "",
		record{"image": list(painted(64, 32, plain(black))), "box": []float32{8, 4, 40, 20}})
	if got := s.summary.Rows[0].Thumbnails[0].Boxes[0].Corners; got != [4]float64{8, 4, 40, 20} {
		t.Errorf("got %v", got)
	}
}

func TestImagesWithoutAThumbnailAreCounted(t *testing.T) {
	frames := record{"frames": slices.Repeat(list(painted(4, 4, plain(black))), 10)}
	s := show(t, `"frames": {"image": {}, "shape": [-1]}`, "", slices.Repeat([]record{frames}, 20)...)
	if shown := len(s.summary.Rows[0].Thumbnails); s.summary.Images != 200 || shown >= 10 {
		t.Errorf("%d images, with %d of the first record shown", s.summary.Images, shown)
	}
}

func TestARunThatEndsAListIsPointedOut(t *testing.T) {
	s := show(t, `"ids": {"dtype": "int64", "shape": [-1]}`, "",
		record{"ids": []int64{101, 102, 0, 0, 0, 0, 0}},
		record{"ids": []int64{101, 0, 0}},
		record{"ids": []int64{1, 1, 1, 1, 1}})
	for row, want := range []string{"0 ×5", "", ""} {
		if got := s.summary.Rows[row].Cells[0].Tail; got != want {
			t.Errorf("row %d ends in %q", row, got)
		}
	}
}

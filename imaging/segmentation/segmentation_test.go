package segmentation

import (
	"errors"
	"image"
	"slices"
	"strings"
	"testing"
)

func newCanvas() *Canvas {
	size := image.Pt(6, 4)
	return NewCanvas(size, slices.Repeat([]byte{9}, CanvasBytes(size)))
}

func shown(c *Canvas) string {
	var rows []string
	object := c.Object()
	for y := range c.pixels.Rect.Dy() {
		var row []byte
		for x := range c.pixels.Rect.Dx() {
			row = append(row, ".#"[object.AlphaAt(x, y).A])
		}
		rows = append(rows, string(row))
	}
	return strings.Join(rows, " ")
}

// The pictures are those of pycocotools 2.0.11.
func TestDrawsAsPycocotools(t *testing.T) {
	c := newCanvas()
	for text, want := range map[string]string{
		`[[1, 1, 4, 1, 4, 3, 1, 3]]`:                           "...... .###.. .###.. ......",
		`[[0.3, 0.2, 5.7, 1.4, 2.2, 3.9]]`:                     ".#.... .##### ..##.. ..#...",
		`[[-3, -2, 9, 1.5, 2, 8]]`:                             "#####. ###### ###### ######",
		`[[0, 0, 6, 4, 6, 0, 0, 4]]`:                           "#....# ##..## ##..## #....#",
		`[[0, 0, 3, 0, 3, 3, 0, 3], [2, 2, 5, 2, 5, 4, 2, 4]]`: "###... ###... #####. ..###.",
		`[[2.4, -1, 3.6, 5, 4.1, -1]]`:                         "...#.. ...#.. ...#.. ...#..",
		`{"size": [4, 6], "counts": [3, 6, 2, 1, 9, 3]}`:       ".##... .#...# .#...# ###..#",
		`{"size": [4, 6], "counts": "362K72"}`:                 ".##... .#...# .#...# ###..#",
		`[]`:                                                   "...... ...... ...... ......",
	} {
		if err := c.Draw([]byte(text)); err != nil || shown(c) != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", text, shown(c), err, want)
		}
		c.Clear()
	}
}

var damaged = map[string]string{
	`[[1, 2, 3]]`:                          "each corner takes two",
	`[[1, 2, 3, 1e30]]`:                    "coordinate 1e+30",
	`[[1, "2"]]`:                           "expected polygons",
	`[[[1, 2], [3, 4]]]`:                   "expected polygons",
	`[[1, 2`:                               "unexpected EOF",
	`{"counts": [24]}`:                     `"size"`,
	`{"size": [4, 6], "counts": [20, 5]}`:  "run 1 has the length 5",
	`{"size": [4, 6], "counts": [30, -6]}`: "run 0",
	`{"size": [4, 6], "counts": [20]}`:     "20 of the image's 24",
	`{"size": [4, 6], "counts": "~"}`:      "damaged",
	`{"size": [4, 6], "counts": "h"}`:      "end inside",
	`{"size": [4, 6], "counts": {}}`:       "whole numbers",
}

func TestDamageIsNamed(t *testing.T) {
	for text, want := range damaged {
		if err := newCanvas().Draw([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
	err := newCanvas().Draw([]byte(`{"size": [6, 4], "counts": [24]}`))
	if !errors.Is(err, SizeError{image.Pt(4, 6), image.Pt(6, 4)}) {
		t.Errorf("runs of another size gave %v", err)
	}
}

func FuzzDraw(f *testing.F) {
	for text := range damaged {
		f.Add([]byte(text))
	}
	f.Add([]byte(`[[-9.5, 1, 30, 2.5, 3, 70], [1, 1, 2, 9, 3, 0]]`))
	f.Add([]byte(`{"size": [4, 6], "counts": "5220005"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		c := newCanvas()
		if !IsJSON(text) || c.Draw(text) != nil {
			return
		}
		c.Clear()
		if slices.Max(c.pixels.Pix) > 0 || slices.Max(c.crossings.Pix) > 0 {
			t.Fatal("something is drawn outside the object's bounds")
		}
	})
}

package pipeline

import (
	"slices"
	"strings"
	"testing"
)

func TestYOLOBoxesOnATurnedPhotoNeedItUpright(t *testing.T) {
	const quarterTurn = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
		"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	w := newWorld(t, cached(8<<20, ""))
	w.write("d/images/a.jpg", slices.Insert(photo(40, 20, 1), 2, []byte(quarterTurn)...))
	w.write("d/labels/a.txt", []byte("0 0.5 0.5 1 1\n"))
	with := func(options string) string {
		return `{"files": "d/images", "features": {"image": {"image": {` + options + `}},
			"boxes": {"shape": [-1, 4], "boxes": {"image": "image", "format": "xyxy", "normalized": false}}}}`
	}
	for range 2 {
		w.refuse(with(""), "wrong_orientation", `"orientation": "upright"`)
	}
	got, err := w.shown(with(`"orientation": "upright"`))
	if err != nil || !strings.HasPrefix(got, "boxes=[[[0 0 20 40]]]") {
		t.Errorf("got %.40s, %v", got, err)
	}
}

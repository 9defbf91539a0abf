package feature

import (
	"errors"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/fault"
)

const greyFiles = `"image": {"dir": ".", "channels": 1}`

func TestFileNamesAreTrimmedAndSplit(t *testing.T) {
	x := newFixture(t, typed(fields{
		"v": cellsOf(" a.png "), "spaced": cellsOf(" b.png"),
		"list": cellsOf("a.png|a.png"), "rows": rowsOf("a.png,b.png"),
	}))
	x.writeFile("a.png", greyRow(1))
	x.writeFile(" b.png", greyRow(2))
	x.expect(v(greyFiles), "[[[1]]]")
	x.expect(v(greyFiles+`, "from": "spaced"`), "[[[2]]]")
	x.expect(v(greyFiles+`, "from": "list", "separator": "|"`), "[[[[1]]] [[[1]]]]")
	x.refuse(v(greyFiles+`, "from": "rows"`), "rows_disagree")
}

func TestAMaskAndGeometryFollowAFlip(t *testing.T) {
	x := newFixture(t, typed(fields{"image": stringsOf(greyRow(10, 20)), "mask": stringsOf(greyRow(1, 2))}))
	x.expect(flipped+`"mask": {"mask": {"image": "image"}}, "place": {"geometry": "image"}`,
		"[[[20] [10]]] [[2 1]] [1 2 1 -1 0 2]")
}

func TestRecallTellsAMissFromAnError(t *testing.T) {
	image := greyRow(make([]byte, 1000)...)
	x := newFixture(t, typed(fields{"image": cellsOf(image), "empty": cellsOf(""), "n": cellsOf("7")}))
	extractor, err := x.extractor(`"n": {"dtype": "int64"}, "empty": {"shape": [-1], "image": {}},
		"image": {"image": {"channels": 1, "transforms": [{"center_crop": {"height": 1, "width": 1}}]}}`)
	x.must(err)
	extract := func() string {
		shown, err := x.batchOf(extractor, func(columns []batch.Column) error {
			return extractor.Extract(t.Context(), 0, 0, columns, 0)
		})
		x.must(err)
		return shown
	}
	errMiss := errors.New("miss")
	recall := func(row []byte) (string, error) {
		return x.batchOf(extractor, func(columns []batch.Column) error {
			hit, err := extractor.Recall(t.Context(), row, 0, columns, 0)
			if err == nil && !hit {
				return errMiss
			}
			return err
		})
	}
	want := extract()
	row := extractor.Abridge(100)
	if !extractor.Recalls() || row == nil || len(row) >= len(image) || extractor.Abridge(1) != nil {
		t.Fatalf("a record with an image of %d bytes is abridged to %d", len(image), len(row))
	}

	pixels, err := cache.New(16<<20, "", 1<<20)
	x.must(err)
	t.Cleanup(func() { x.must(pixels.Close()) })
	x.loader.Cache = pixels.View("test", 1)
	if _, err := recall(row); !errors.Is(err, errMiss) {
		t.Errorf("before the image is cached: %v", err)
	}
	extract()
	if got, err := recall(row); got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	if _, err := recall(row[1:]); !errors.Is(err, errMiss) {
		t.Errorf("a damaged row: %v", err)
	}
	x.source.changed = fault.New(fault.Changed, "data_changed", "the file changed")
	if _, err := recall(row); !errors.Is(err, x.source.changed) {
		t.Errorf("a changed file: %v", err)
	}
}

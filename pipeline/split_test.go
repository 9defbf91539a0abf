package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/order"
)

// manifest writes 60 rows that name 30 images, in each of the given columns.
func (w *world) manifest(columns ...string) {
	table := "label," + strings.Join(columns, ",") + "\n"
	for i := range 60 {
		table += fmt.Sprint(i % 3)
		for _, column := range columns {
			name := fmt.Sprintf("%s%d.png", column, i/2)
			w.write("images/"+name, greyPNG([]byte{byte(i)}))
			table += "," + name
		}
		table += "\n"
	}
	w.write("m.csv", []byte(table))
}

func splitManifest(share, features string, keys ...string) string {
	return `{"files": "m.csv", "split": ` + share + `, "features": {` + features + `}` + more(keys) + `}`
}

const (
	labelOnly = `"label": {"dtype": "int64"}`
	withImage = labelOnly + `, "photo": {"image": {"dir": "images"}}`
)

func (w *world) side(text string) []int64 {
	w.Helper()
	return slices.Concat(w.served(text, order.Params{})...)
}

func TestAManifestsSidesDoNotDependOnTheFeatures(t *testing.T) {
	w := newWorld(t)
	w.manifest("photo")
	want := w.side(splitManifest("[0.8, 1]", labelOnly, `"split_by": "photo"`))
	if len(want) == 0 || len(want) > 30 {
		t.Fatalf("validation has %v", want)
	}
	for _, features := range []string{
		labelOnly,
		withImage,
		withImage + `, "again": {"from": "PHOTO", "image": {"dir": "images"}}`,
		`"numbered": {"from": 1, "image": {"dir": "images"}}`,
	} {
		if got := w.side(splitManifest("[0.8, 1]", features)); !slices.Equal(got, want) {
			t.Errorf("%s got %v, want %v", features, got, want)
		}
	}
	if got := w.side(`{"files": "m.csv", "split": [0.8, 1]}`); !slices.Equal(got, want) {
		t.Errorf("inferred features got %v, want %v", got, want)
	}
}

func TestTwoColumnsOfImagesNeedSplitBy(t *testing.T) {
	w := newWorld(t)
	w.manifest("other", "photo")
	w.refuse(splitManifest("[0, 0.8]", labelOnly), "invalid_spec", `"split_by": "other"`)
	w.refuse(splitManifest("[0, 0.8]", withImage), "invalid_spec", `"split_by": "photo"`)
	train := w.side(splitManifest("[0, 0.8]", withImage, `"split_by": "photo"`))
	rest := w.side(splitManifest("[0.8, 1]", labelOnly, `"split_by": "photo"`))
	if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(train, rest)))); len(all) != 60 {
		t.Errorf("the sides are %v and %v", train, rest)
	}
}

func TestASplitByThatNoRecordHasIsRefused(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"v": []int64{1}, "user": texts("a")})
	w.refuse(one(number, `"split": [0, 0.5], "split_by": "users"`), "missing_key", `did you mean "user"`)
}

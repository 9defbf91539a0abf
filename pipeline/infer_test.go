package pipeline

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
)

func (w *world) inspect(request string) (*infer.Report, error) {
	parsed, err := spec.Parse([]byte(request), w.engine.config.Limits)
	w.must(err)
	return w.engine.Inspect(w.Context(), parsed)
}

// edited gives the spec that inspect proposes, with the first old in its JSON replaced.
func (w *world) edited(request, old, replacement string) string {
	w.Helper()
	report, err := w.inspect(request)
	w.must(err)
	proposed, err := json.Marshal(report.Spec)
	w.must(err)
	if !strings.Contains(string(proposed), old) {
		w.Fatalf("%s is not in %s", old, proposed)
	}
	return strings.Replace(string(proposed), old, replacement, 1)
}

// expectFeatures checks some features over all batches. want has names and values in turn.
func (w *world) expectFeatures(text string, want ...string) {
	w.Helper()
	got := map[string]string{}
	w.must(w.each(text, order.Params{}, func(b *batch.Batch) {
		for _, f := range b.Features {
			got[f.Name] += valuesOf(&f)
		}
	}))
	for i := 0; i < len(want); i += 2 {
		if got[want[i]] != want[i+1] {
			w.Errorf("%s\n%s is %s, want %s", text, want[i], got[want[i]], want[i+1])
		}
	}
}

// classPNG encodes a row of palette indices.
func classPNG(classes ...byte) []byte {
	palette := color.Palette{color.Black, color.RGBA{128, 0, 0, 255}, color.RGBA{0, 128, 0, 255}}
	pixels := image.NewPaletted(image.Rect(0, 0, len(classes), 1), palette)
	pixels.Pix = classes
	var encoded strings.Builder
	if err := png.Encode(&encoded, pixels); err != nil {
		panic(err)
	}
	return []byte(encoded.String())
}

const (
	plainImage = `"image":{}`
	flipAlways = `"transforms":[{"random_flip":{"p":1}}]`
)

func TestAnInferredMaskHasClassesAndFollowsItsImage(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"image": [][]byte{photo(3, 1, 0)}, "parts": [][]byte{classPNG(0, 1, 2)}})
	w.expectFeatures(`{"files": "d"}`, "parts", "[[[0 1 2]]]")
	w.expectFeatures(w.edited(`{"files": "d"}`, plainImage, `"image":{`+flipAlways+`}`), "parts", "[[[2 1 0]]]")
}

func TestInferredBoxesAndTheirListsFollowACropAndAFlip(t *testing.T) {
	w := newWorld(t)
	const object = "image/object/"
	w.examples("d", fields{
		"image/encoded":      [][]byte{photo(8, 8, 0)},
		object + "bbox/xmin": []float32{0, 0.25}, object + "bbox/xmax": []float32{0.125, 0.375},
		object + "bbox/ymin": []float32{0, 0.25}, object + "bbox/ymax": []float32{1, 0.5},
		object + "class/label": []int64{7, 9}, object + "class/text": texts("cat", "dog"),
	})
	const request = `{"files": "d"}`
	w.expectFeatures(request, object+"bbox/xmin", "[[0 0.25]]", object+"class/label", "[[7 9]]")
	w.expectFeatures(w.edited(request, plainImage, `"image":{`+flipAlways+`}`),
		object+"bbox/xmin", "[[0.875 0.625]]", object+"bbox", "[[[0.875 0 1 1] [0.625 0.25 0.75 0.5]]]")
	const crop = `"image":{"transforms":[{"center_crop":{"height":4,"width":4}}]}`
	w.expectFeatures(w.edited(request, plainImage, crop),
		object+"bbox/xmax", "[[0.25]]", object+"class/label", "[[9]]", object+"class/text", `[["dog"]]`)
}

func TestAGroupedManifestsBoxesFollowAFlip(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"a", "b"} {
		w.write("images/"+name+".jpg", photo(20, 20, 0))
	}
	const header = "file,class,xmin,ymin,xmax,ymax\n"
	w.write("t.csv", fmt.Append(nil, header, "a.jpg,1,0,0,5,5\na.jpg,2,10,1,12,6\nb.jpg,,,,,\n"))
	const request = `{"files": "t.csv", "csv": {"group_by": "file"}}`
	w.expectFeatures(w.edited(request, `"dir":"images"`, `"dir":"images",`+flipAlways),
		"xmin", "[[15 8] [-1 -1]]", "class", "[[1 2] [-1 -1]]")
}

func TestADoubtfulReadingIsRefusedButCanBeInspected(t *testing.T) {
	w := newWorld(t)
	w.write("train/1.png", greyPNG([]byte{200}))
	w.write("test.csv", []byte("file,y\n1.png,0\n"))
	w.refuse(`{"files": "test.csv"}`, "image_ambiguous", `"train"`, `"dir"`)
	w.expect(w.edited(`{"files": "test.csv"}`, "", ""), `file=["1.png"] y=[0]`)
	w.write("test/images/all/1.png", greyPNG([]byte{10}))
	w.with().expect(`{"files": "test.csv"}`, "file=[[[[10 10 10]]]] lengths=[[1 1]] y=[0]")
}

func TestOnlyAnInspectedSpecSkipsRecords(t *testing.T) {
	w := newWorld(t)
	good := fields{"id": []int64{1}, "image": [][]byte{greyPNG([]byte{5})}}
	w.examples("broken", good, good, fields{"id": []int64{2}, "image": texts("<html>")})
	w.examples("lacking", good, good, fields{"id": []int64{2}})
	for files, code := range map[string]string{"broken": "not_an_image", "lacking": "missing_key"} {
		request := `{"files": "` + files + `"}`
		w.refuse(request, code, "record 2")
		w.expectFeatures(w.edited(request, "", ""), "id", "[1 1]")
	}
}

package infer

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"batchwell/metrics"
	"batchwell/pipeline/example"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/work"
)

type features = map[string]any

// world is a data folder to infer from.
type world struct {
	*formattest.World
	workers int
	// passed is set by each pass over the records.
	passed atomic.Bool
}

func newWorld(t *testing.T) *world { return &world{World: formattest.NewWorld(t), workers: 3} }

func (w *world) text(name, content string) { w.Write(name, []byte(content)) }

// images writes a small PNG under each name.
func (w *world) images(names ...string) {
	for _, name := range names {
		w.Write(name, greyPNG(2))
	}
}

func (w *world) examples(name string, records ...features) {
	var file []byte
	for _, r := range records {
		file = tfrecord.Append(file, example.Marshal(r))
	}
	w.Write(name, file)
}

// shard packs names and contents in turn.
func (w *world) shard(name string, pairs ...string) { w.Write(name, w.Shard(tar.FormatPAX, pairs...)) }

func (w *world) input(request string) (Input, *spec.Spec) {
	w.T.Helper()
	s, err := spec.Parse([]byte(request), w.Config.Limits)
	w.Must(err)
	source, err := w.TryOpen(s.Format, s.CSV, s.Files...)
	w.Must(err)
	scanner := stream.Scanner{
		Resources: &stream.Resources{
			Pool: work.New(w.workers), Memory: memory.NewBudget(1 << 30), Limits: w.Config.Limits,
			Metrics:  metrics.New(),
			Decoders: picture.NewDecoders(picture.Config{Workers: w.workers, Memory: 64 << 20}),
		},
		Progress: func(_, _ int64) { w.passed.Store(true) },
	}
	config := w.Config
	lister := listing.New(config.Tree, config.Keep, config.Limits.Files)
	return Input{Data: source, Scanner: scanner, Lister: lister, Derived: config.Derived, Limits: config.Limits}, s
}

func (w *world) run(request string) *Report {
	w.T.Helper()
	in, s := w.input(request)
	report, err := Run(w.T.Context(), in, s)
	w.Must(err)
	return report
}

// expect checks the features for some files, and that there is a warning for each phrase and no other.
func (w *world) expect(files, want string, warnings ...string) *Report {
	w.T.Helper()
	request := files
	if !strings.HasPrefix(files, "{") {
		request = `{"files": "` + files + `"}`
	}
	report := w.run(request)
	if got := brief(report.Spec.Features); got != want {
		w.T.Errorf("%s\n got %s\nwant %s", files, got, want)
	}
	all := strings.Join(report.Warnings, "\n")
	lacks := func(phrase string) bool { return !strings.Contains(all, phrase) }
	if len(report.Warnings) != len(warnings) || slices.ContainsFunc(warnings, lacks) {
		w.T.Errorf("%s\n got the warnings %q\nwant %q", files, report.Warnings, warnings)
	}
	return report
}

// refused checks that a report is only a draft.
func (w *world) refused(report *Report, code string, phrases ...string) {
	w.T.Helper()
	if report.Refusal == nil {
		w.T.Fatalf("%s is not refused", brief(report.Spec))
	}
	w.Refusal(report.Refusal, code, phrases...)
}

// column proposes a feature for the cells of one column of a table.
func (w *world) column(cells ...string) string {
	w.T.Helper()
	w.text("column.tsv", "x\tn\n"+strings.Join(cells, "\t1\n")+"\t1\n")
	return brief(w.run(`{"files": "column.tsv", "csv": {"header": true, "delimiter": "\t"}}`).Spec.Features["x"])
}

// brief is JSON without its quote marks.
func brief(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(strings.ReplaceAll(text.String(), `"`, ""))
}

func texts(values ...string) (list [][]byte) {
	for _, value := range values {
		list = append(list, []byte(value))
	}
	return list
}

func square(side int) image.Rectangle { return image.Rect(0, 0, side, side) }

func encodePNG(pixels image.Image) []byte {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, pixels); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

func greyPNG(side int) []byte { return encodePNG(image.NewGray(square(side))) }

func deepPNG(side int) []byte { return encodePNG(image.NewGray16(square(side))) }

func palettePNG(side int) []byte {
	return encodePNG(image.NewPaletted(square(side), color.Palette{color.Black, color.RGBA{128, 0, 0, 255}}))
}

func photo(side int) []byte {
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, image.NewRGBA(square(side)), nil); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

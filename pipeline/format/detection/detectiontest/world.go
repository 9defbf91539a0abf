// Package detectiontest has the helpers with which the detection formats are tested.
package detectiontest

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
)

// World is a formattest.World with text files and photos.
type World struct{ *formattest.World }

// NewWorld makes empty folders.
func NewWorld(t testing.TB) World { return World{formattest.NewWorld(t)} }

// Text writes a file.
func (w World) Text(name, content string) { w.Write(name, []byte(content)) }

// Photos writes JPEGs that are stored 4 wide and 2 high. By their EXIF orientation they are 2 wide and 4 high.
func (w World) Photos(names ...string) {
	const exif = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
		"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	var encoded bytes.Buffer
	w.Must(jpeg.Encode(&encoded, image.NewGray(image.Rect(0, 0, 4, 2)), nil))
	for _, name := range names {
		w.Write(name, slices.Insert(slices.Clone(encoded.Bytes()), 2, []byte(exif)...))
	}
}

// Expect checks every record's values for the keys, with " | " between records. A bad record shows its error's code.
func (w World) Expect(d record.Source, keys, want string) {
	w.T.Helper()
	r := w.Reader(d, strings.Fields(keys)...)
	w.Must(r.Load(w.T.Context(), formattest.UpTo(d.Len()), memory.Heap{}))
	records := make([]string, d.Len())
	for i := range records {
		values, err := r.Parse(i)
		var shown []string
		for _, v := range values {
			shown = append(shown, show(&v))
		}
		records[i] = strings.Join(shown, " ")
		if err != nil {
			records[i] = fault.From(err).Code
		}
	}
	if got := strings.Join(records, " | "); got != want {
		w.T.Errorf("%s\n got %s\nwant %s", keys, got, want)
	}
}

func show(v *record.Value) string {
	switch v.Kind {
	case record.File:
		return v.File.Path
	case record.Numbers:
		numbers := v.Tensor()
		elements := make([]string, v.Len())
		for i := range elements {
			elements[i] = numbers.Show(i)
		}
		return fmt.Sprint(elements)
	case record.Missing:
		return "-"
	}
	return fmt.Sprintf("%s", v.Bytes)
}

// ExpectBad checks that a record can be skipped, and its error as Refusal does.
func (w World) ExpectBad(d record.Source, n int64, code string, parts ...string) {
	w.T.Helper()
	r := w.Reader(d, "image", "boxes", "labels")
	w.Must(r.Load(w.T.Context(), []int64{n}, memory.Heap{}))
	_, err := r.Parse(0)
	if err != nil {
		err = fault.From(err).At(r.Place(0))
	}
	if !w.Refusal(err, code, parts...).Skippable {
		w.T.Errorf("%v cannot be skipped", err)
	}
}

// ExpectRefused checks the error of opening some files.
func (w World) ExpectRefused(files, code string, parts ...string) {
	w.T.Helper()
	_, err := w.TryOpen("", nil, files)
	w.Refusal(err, code, parts...)
}

// ExpectProposal checks a source's format, its images' orientation and its classes.
func (w World) ExpectProposal(d record.Source, want string) {
	w.T.Helper()
	features := d.Schema().Features
	got := fmt.Sprint(d.Describe().Format, " ", features["image"].Image.Orientation)
	if vocabulary := features["labels"].Vocabulary; vocabulary != nil {
		text, err := vocabulary.MarshalJSON()
		w.Must(err)
		got += " " + string(text)
	}
	if got != want {
		w.T.Errorf("got %s, want %s", got, want)
	}
}

// ExpectWarning checks that one of a source's warnings holds this text.
func (w World) ExpectWarning(d record.Source, part string) {
	w.T.Helper()
	if warnings := d.Describe().Warnings; !strings.Contains(strings.Join(warnings, "\n"), part) {
		w.T.Errorf("%s is not in %q", part, warnings)
	}
}

package demo

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"batchwell/pipeline/example"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/limit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDemo(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 2 {
		writers.Go(func() {
			if err := Write(dir); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if names := must(os.ReadDir(dir)); len(names) != len(datasets) {
		t.Fatalf("two writers left %v", names)
	}
	files := os.DirFS(dir)
	t.Run("boxes hold their shapes", func(t *testing.T) { checkDetection(t, files) })
	t.Run("labels go with their pictures", func(t *testing.T) { checkShips(t, files) })
	t.Run("only what is absent is written, the same again", func(t *testing.T) { checkRewrite(t, dir) })
}

func checkDetection(t *testing.T, files fs.FS) {
	const box = "image/object/bbox/"
	keys := []string{
		"image/encoded", "image/object/class/label", box + "xmin", box + "ymin", box + "xmax", box + "ymax",
	}
	parser := example.NewParser(keys, limit.Defaults().Record)
	sizes := map[image.Point]bool{}
	counts := map[int]bool{}
	for file := must(fs.ReadFile(files, "tfrecords/train.record")); len(file) > 0; {
		length, _ := tfrecord.Length(file)
		f := must(parser.Parse(must(tfrecord.Data(file[:length+tfrecord.Overhead]))))
		picture := must(jpeg.Decode(bytes.NewReader(f[0].Bytes[0])))
		size := picture.Bounds().Size()
		sizes[size] = true
		counts[len(f[1].Ints)] = true
		for i, label := range f[1].Ints {
			x := (f[2].Floats[i] + f[4].Floats[i]) / 2 * float32(size.X)
			y := (f[3].Floats[i] + f[5].Floats[i]) / 2 * float32(size.Y)
			got := color.RGBAModel.Convert(picture.At(int(x), int(y))).(color.RGBA)
			want := classes[label-1].shade
			apart := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
			// Shades vary by 20 levels, and JPEG adds some.
			if max(apart(got.R, want.R), apart(got.G, want.G), apart(got.B, want.B)) > 40 {
				t.Fatalf("the middle of a box of class %d has the colour %v", label, got)
			}
		}
		file = file[length+tfrecord.Overhead:]
	}
	if len(sizes) < 100 || len(counts) != 5 {
		t.Errorf("only %d sizes and %d object counts", len(sizes), len(counts))
	}
}

func checkShips(t *testing.T, files fs.FS) {
	rows := strings.Fields(string(must(fs.ReadFile(files, "ships/labels.csv"))))[1:]
	if pictures := must(fs.ReadDir(files, "ships/train")); len(rows) != shipPictures || len(pictures) != shipPictures {
		t.Fatalf("%d rows and %d pictures", len(rows), len(pictures))
	}
	for _, row := range rows {
		name, label, _ := strings.Cut(row, ",")
		picture := must(jpeg.Decode(bytes.NewReader(must(fs.ReadFile(files, "ships/train/"+name))))).(*image.YCbCr)
		if hasRed := slices.Max(picture.Cr) > 170; hasRed != (label == "1") {
			t.Fatalf("%s has the label %s", name, label)
		}
	}
}

func checkRewrite(t *testing.T, dir string) {
	table := filepath.Join(dir, "input.data")
	manifest := filepath.Join(dir, "ships", "labels.csv")
	before := must(os.ReadFile(table))
	if rows := bytes.Count(before, []byte("\n")); rows != 225_805 {
		t.Fatalf("the table has %d rows", rows)
	}
	if err := errors.Join(os.Remove(table), os.WriteFile(manifest, []byte("edited"), 0o644), Write(dir)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(before, must(os.ReadFile(table))) || string(must(os.ReadFile(manifest))) != "edited" {
		t.Error("the table differs, or the edited manifest was replaced")
	}
}

package api

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"batchwell/pipeline/example/examplepb"
)

func demoFile(name string) []byte { return must(os.ReadFile(filepath.Join(demoDir, name))) }

func demoRows(name string) [][]string {
	return must(csv.NewReader(bytes.NewReader(demoFile(name))).ReadAll())
}

// detection is a demo record as the generated protobuf code and image/jpeg read it.
type detection struct {
	size                 []any
	labels, names, boxes []any
}

func detections(count int) (all []detection) {
	for file := demoFile("tfrecords/train.record"); len(all) < count; {
		length := binary.LittleEndian.Uint64(file)
		var example examplepb.Example
		if err := proto.Unmarshal(file[12:12+length], &example); err != nil {
			panic(err)
		}
		file = file[16+length:]
		features := example.GetFeatures().GetFeature()
		config := must(jpeg.DecodeConfig(bytes.NewReader(features["image/encoded"].GetBytesList().GetValue()[0])))
		d := detection{size: []any{config.Height, config.Width}}
		for i, label := range features["image/object/class/label"].GetInt64List().GetValue() {
			d.labels = append(d.labels, label)
			d.names = append(d.names, string(features["image/object/class/text"].GetBytesList().GetValue()[i]))
			for _, side := range []string{"xmin", "ymin", "xmax", "ymax"} {
				d.boxes = append(d.boxes, float64(features["image/object/bbox/"+side].GetFloatList().GetValue()[i]))
			}
		}
		all = append(all, d)
	}
	return all
}

func TestDetectionRecords(t *testing.T) {
	inBothFormats(t, func(t *testing.T, r *testServer, format string) {
		for _, mode := range []string{"padded", "ragged"} {
			_, batches := r.batches(format+"&limit=2", strings.Replace(exampleSpec("detection"), "padded", mode, 1))
			for i, records := range slices.Collect(slices.Chunk(detections(6), 3)) {
				checkDetections(t, batches[i].Features, records, mode == "padded")
			}
		}

		fixed := strings.Replace(exampleSpec("detection"), "padded", "fixed", 1)
		p := r.refused(http.StatusUnprocessableEntity, "POST /v1/batches?"+format, fixed)
		same(t, "the place", fmt.Sprint(p.Feature, " ", *p.Record), "boxes 1")
		contains(t, p.Detail, "[1, 4]", "[2, 4]")
		contains(t, p.Hint, "padded", "ragged")
	})
}

func checkDetections(t *testing.T, got map[string]*array, records []detection, padded bool) {
	t.Helper()
	var longest, height, width, pixels int
	for _, d := range records {
		h := d.size[0].(int)
		w := d.size[1].(int)
		longest = max(longest, len(d.labels))
		height = max(height, h)
		width = max(width, w)
		pixels = pixels + h*w
	}
	var want detection
	var counts []any
	for _, d := range records {
		padding := 0
		if padded {
			padding = longest - len(d.labels)
		}
		counts = append(counts, len(d.labels))
		want.size = append(want.size, d.size...)
		want.labels = slices.Concat(want.labels, d.labels, slices.Repeat([]any{-1}, padding))
		want.names = slices.Concat(want.names, d.names, slices.Repeat([]any{""}, padding))
		want.boxes = slices.Concat(want.boxes, d.boxes, slices.Repeat([]any{0}, 4*padding))
	}
	for name, values := range map[string][]any{"labels": want.labels, "names": want.names, "boxes": want.boxes} {
		same(t, name, got[name].values(), values)
		same(t, name+"' lengths", got[name].Lengths.values(), counts)
	}
	same(t, "the images' sizes", got["image"].Lengths.values(), want.size)
	shape := []int{pixels, 3}
	if padded {
		shape = []int{len(records), height, width, 3}
	}
	same(t, "the images' shape", got["image"].Shape, shape)
}

func meanColour(picture image.Image) (mean [3]float64) {
	size := picture.Bounds().Size()
	for i := range size.X * size.Y {
		r, g, b, _ := picture.At(i%size.X, i/size.X).RGBA()
		for c, value := range []uint32{r, g, b} {
			mean[c] += float64(value) / 0xffff / float64(size.X*size.Y)
		}
	}
	return mean
}

func TestImageManifest(t *testing.T) {
	const size, pixels = 4, 224 * 224
	rows := demoRows("ships/labels.csv")[1:]
	spec := strings.Replace(exampleSpec("manifest"), `"features"`, `"batch": {"size": 4}, "features"`, 1)
	inBothFormats(t, func(t *testing.T, r *testServer, format string) {
		_, batches := r.batches(format+"&start=1&limit=1", spec)
		images := batches[0].Features["image"]
		labels := batches[0].Features["label"].values()
		same(t, "the images", fmt.Sprint(images.DType, images.Shape), "float32[4 224 224 3]")
		values := images.values()
		for i, row := range rows[size : 2*size] {
			same(t, "a label", labels[i], row[1])
			mean := meanColour(must(jpeg.Decode(bytes.NewReader(demoFile("ships/train/" + row[0])))))
			for j, value := range values[i*3*pixels:][:3*pixels] {
				mean[j%3] -= value.(float64) / pixels
			}
			if off := math.Abs(mean[0]) + math.Abs(mean[1]) + math.Abs(mean[2]); off > 0.008 {
				t.Errorf("image %d is not %s: its mean colour is %.4f away", i, row[0], off)
			}
		}

		bare := r.expect(http.StatusOK, "POST /v1/batches?records=0&"+format, spec)
		withLists := strings.NewReplacer(`"ImageId"`, `["ImageId"]`, `"HasShip"`, `["HasShip"]`).Replace(spec)
		listed := r.expect(http.StatusOK, "POST /v1/batches?records=0&"+format, withLists)
		if !bytes.Equal(bare.body, listed.body) {
			t.Error("a list of one column differs from the bare column")
		}
	})
}

func TestNumericTable(t *testing.T) {
	rows := demoRows("input.data")
	inBothFormats(t, func(t *testing.T, r *testServer, format string) {
		header, batches := r.batches(format, exampleSpec("table"))
		same(t, "the header", []any{header.Records, header.Batches, header.Mode}, "[225805 221 fixed]")
		same(t, "the last batch", batches[220].Features["x"].Shape, []int{225805 - 220*1024, 3})
		for b, batch := range batches {
			x := batch.Features["x"].values()
			y := batch.Features["y"].values()
			for i, row := range rows[b*1024:][:batch.Count] {
				for column, got := range []any{x[3*i], x[3*i+1], x[3*i+2], y[i]} {
					if got != must(strconv.ParseFloat(row[column], 32)) {
						t.Fatalf("row %d is %v, and its column %d is served as %v", b*1024+i, row, column, got)
					}
				}
			}
		}
	})
}

package demo

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"batchwell/pipeline/example"
	"batchwell/pipeline/format/tfrecord"
)

const detectionRecords = 200

// A class's label is its position plus one, as in TensorFlow's label maps.
var classes = []struct {
	name   string
	inside outline
	shade  color.RGBA
}{
	{"circle", ellipse, color.RGBA{225, 70, 65, 255}},
	{"square", rectangle, color.RGBA{50, 115, 220, 255}},
	{"triangle", triangle, color.RGBA{45, 165, 95, 255}},
	{"diamond", diamond, color.RGBA{240, 170, 30, 255}},
}

// writeDetection writes a folder with one TFRecord file of coloured shapes.
func writeDetection(folder string) error {
	random := rand.New(rand.NewPCG(1, 1))
	var file []byte
	for n := range detectionRecords {
		record, err := detectionRecord(random, n)
		if err != nil {
			return err
		}
		file = tfrecord.Append(file, record)
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "train.record"), file, 0o644)
}

func detectionRecord(random *rand.Rand, n int) ([]byte, error) {
	width := between(random, 192, 320)
	height := between(random, 144, 256)
	top := near(random, color.RGBA{225, 230, 238, 255}, 16)
	bottom := near(random, color.RGBA{205, 200, 190, 255}, 24)
	picture := gradient(width, height, top, bottom)
	var labels []int64
	var names [][]byte
	var xmin, ymin, xmax, ymax []float32
	for _, place := range separateBoxes(random, picture.Rect, 1+n%5) {
		label := random.IntN(len(classes))
		class := classes[label]
		box := paint(picture, place, class.inside, near(random, class.shade, 20))
		labels = append(labels, int64(label+1))
		names = append(names, []byte(class.name))
		xmin = append(xmin, float32(box.Min.X)/float32(width))
		xmax = append(xmax, float32(box.Max.X)/float32(width))
		ymin = append(ymin, float32(box.Min.Y)/float32(height))
		ymax = append(ymax, float32(box.Max.Y)/float32(height))
	}
	encoded, err := encodeJPEG(picture)
	return example.Marshal(map[string]any{
		"image/encoded":            [][]byte{encoded},
		"image/format":             [][]byte{[]byte("jpeg")},
		"image/filename":           [][]byte{fmt.Appendf(nil, "shapes_%03d.jpg", n)},
		"image/source_id":          [][]byte{fmt.Append(nil, n)},
		"image/height":             []int64{int64(height)},
		"image/width":              []int64{int64(width)},
		"image/object/class/label": labels,
		"image/object/class/text":  names,
		"image/object/bbox/xmin":   xmin,
		"image/object/bbox/ymin":   ymin,
		"image/object/bbox/xmax":   xmax,
		"image/object/bbox/ymax":   ymax,
	}), err
}

// separateBoxes places up to count squares that do not overlap.
func separateBoxes(random *rand.Rand, bounds image.Rectangle, count int) (boxes []image.Rectangle) {
	for tries := 0; len(boxes) < count && tries < 100; tries++ {
		side := between(random, 28, 84)
		if box := somewhere(random, bounds.Inset(4), side, side); !slices.ContainsFunc(boxes, box.Inset(-4).Overlaps) {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

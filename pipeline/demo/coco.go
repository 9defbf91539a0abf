package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const scenes = 200

// A scene is a picture of shapes, and each shape's pixels.
type scene struct {
	picture *image.RGBA
	objects []object
}

type object struct {
	label int
	box   image.Rectangle
	// pixels is opaque where the object is.
	pixels *image.RGBA
}

func (o *object) has(x, y int) bool { return o.pixels.RGBAAt(x, y).A > 0 }

// sceneOf is the same whenever it is asked for. Every twentieth has no objects.
func sceneOf(n int) scene {
	random := rand.New(rand.NewPCG(2, uint64(n)))
	top := near(random, color.RGBA{225, 230, 238, 255}, 16)
	bottom := near(random, color.RGBA{205, 200, 190, 255}, 24)
	s := scene{picture: gradient(between(random, 192, 320), between(random, 144, 256), top, bottom)}
	if n%20 == 19 {
		return s
	}
	for _, place := range separateBoxes(random, s.picture.Rect, 1+n%4) {
		o := object{label: 1 + random.IntN(len(classes)), pixels: image.NewRGBA(place)}
		class := classes[o.label-1]
		paint(s.picture, place, class.inside, near(random, class.shade, 20))
		o.box = paint(o.pixels, place, class.inside, class.shade)
		s.objects = append(s.objects, o)
	}
	return s
}

// writeCOCO writes scenes with boxes, masks and keypoints, in the layout of COCO itself.
func writeCOCO(folder string) error {
	var images, annotations, categories []map[string]any
	for n := range scenes {
		s := sceneOf(n)
		name := fmt.Sprintf("%03d.jpg", n)
		encoded, err := encodeJPEG(s.picture)
		if err := errors.Join(err, writeFile(encoded, folder, "train", name)); err != nil {
			return err
		}
		size := s.picture.Rect.Max
		images = append(images, map[string]any{"id": n + 1, "file_name": name, "width": size.X, "height": size.Y})
		for _, o := range s.objects {
			annotations = append(annotations, o.annotation(len(annotations)+1, n+1, size))
		}
	}
	for i, class := range classes {
		points := []string{"top", "left", "right", "bottom"}
		categories = append(categories, map[string]any{"id": i + 1, "name": class.name, "keypoints": points})
	}
	text, err := json.Marshal(map[string]any{"images": images, "annotations": annotations, "categories": categories})
	return errors.Join(err, writeFile(text, folder, "annotations", "instances_train.json"))
}

func (o *object) annotation(id, imageID int, size image.Point) map[string]any {
	counts, area := o.runLengths(size)
	return map[string]any{
		"id": id, "image_id": imageID, "category_id": o.label, "iscrowd": 0, "area": area,
		"bbox":         []int{o.box.Min.X, o.box.Min.Y, o.box.Dx(), o.box.Dy()},
		"segmentation": map[string]any{"size": []int{size.Y, size.X}, "counts": counts},
		"keypoints":    o.keypoints(), "num_keypoints": 4,
	}
}

// runLengths goes down the columns, and starts with a run outside the object.
func (o *object) runLengths(size image.Point) (counts []int, area int) {
	counts = []int{0}
	for x := range size.X {
		if x < o.box.Min.X || x >= o.box.Max.X {
			counts[len(counts)-1] += size.Y // no object touches the picture's edge
			continue
		}
		for y := range size.Y {
			inside := o.has(x, y)
			if inside != (len(counts)%2 == 0) {
				counts = append(counts, 0)
			}
			counts[len(counts)-1]++
			if inside {
				area++
			}
		}
	}
	return counts, area
}

// keypoints are the centres of the object's outermost pixels on the lines through its middle.
func (o *object) keypoints() (numbers []float64) {
	const visible = 2
	for _, step := range []image.Point{{0, -1}, {-1, 0}, {1, 0}, {0, 1}} {
		at := o.box.Min.Add(o.box.Max).Div(2)
		for o.has(at.X+step.X, at.Y+step.Y) {
			at = at.Add(step)
		}
		numbers = append(numbers, float64(at.X)+0.5, float64(at.Y)+0.5, visible)
	}
	return numbers
}

func writeFile(content []byte, parts ...string) error {
	path := filepath.Join(parts...)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

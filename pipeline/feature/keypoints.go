package feature

import (
	"image"
	"math"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// keypoints serves points that move with their image.
type keypoints struct {
	*numbers
	image *images
	// width counts a point's numbers: x, y and perhaps its visibility.
	width int
	// listed is true if the first axis counts objects, and not one object's points.
	listed bool
}

func compileKeypoints(s *Set, f *feature) (kind, error) {
	coordinates, err := newNumbers(f)
	k := &keypoints{numbers: coordinates, image: s.followed(f), width: 3}
	shape := f.layout.Shape
	last := shape[len(shape)-1]
	if last == 2 {
		k.width = 2
	}
	k.listed = len(shape) == 3 || len(shape) == 2 && last > k.width
	if err != nil {
		return nil, err
	}
	object := shape
	if k.listed {
		object = shape[1:]
	}
	if !object.Varies() {
		err = checkPairs(f.Keypoints.Flip, object.Elements()/k.width, invalid)
	}
	return k, err
}

func checkPairs(pairs [][]int, points int, refuse func(string, ...any) *fault.Error) error {
	for _, pair := range pairs {
		if slices.Max(pair) >= points {
			return refuse("keypoints.flip names point %d, but an object has %d points", slices.Max(pair), points).
				WithHint("number the points from 0")
		}
	}
	return nil
}

func (k *keypoints) extract(x *Extractor) error {
	exact, err := x.readExactly(k.numbers)
	if err != nil {
		return err
	}
	plan := k.image.plan(x)
	if err := k.move(plan, exact.values, k.storedNormalized(x)); err != nil {
		return err
	}
	if plan.Mirrors() {
		if err := k.swapSides(k.pairs(x), exact); err != nil {
			return err
		}
	}
	return exact.serve(k.numbers)
}

// storedNormalized goes by the files where they say. The spec then decides only the output.
func (k *keypoints) storedNormalized(x *Extractor) bool {
	if declared := x.declared[k.column]; declared != nil && declared.Keypoints != nil {
		return declared.Keypoints.Normalized
	}
	return k.Keypoints.Normalized
}

func (k *keypoints) pairs(x *Extractor) [][]int {
	declared := x.declared[k.column]
	if k.Keypoints.Flip == nil && declared != nil && declared.Keypoints != nil {
		return declared.Keypoints.Flip
	}
	return k.Keypoints.Flip
}

// move leaves a point that is not visible as it is, and makes one that leaves the image 0, 0, 0 as COCO does.
func (k *keypoints) move(plan *imaging.Plan, values []float64, normalized bool) error {
	from := unitOf(plan.Source().Size, normalized)
	to := unitOf(plan.Size(), k.Keypoints.Normalized)
	for point := range slices.Chunk(values, k.width) {
		hasVisibility := len(point) == 3
		if hasVisibility && point[2] == 0 {
			continue
		}
		if normalized && max(math.Abs(point[0]), math.Abs(point[1])) > farOutside {
			return fault.Content("bad_keypoint", "expected normalized coordinates from 0 to 1, found %v", point[:2]).
				WithHint(`if they are pixels, remove "normalized"`)
		}
		moved, inside := plan.MapPoint(imaging.Point{X: float64(point[0] * from.X), Y: float64(point[1] * from.Y)})
		point[0] = moved.X / to.X
		point[1] = moved.Y / to.Y
		if hasVisibility && !inside {
			clear(point)
		}
	}
	return nil
}

// unitOf is the pixels that a coordinate of 1 stands for.
func unitOf(size image.Point, normalized bool) imaging.Point {
	if normalized {
		return imaging.Point{X: float64(size.X), Y: float64(size.Y)}
	}
	return imaging.Point{X: 1, Y: 1}
}

func (k *keypoints) swapSides(pairs [][]int, exact exactValues) error {
	refuse := func(format string, args ...any) *fault.Error { return fault.Content("wrong_count", format, args...) }
	rest := exact.values
	for i := 0; len(rest) > 0; i++ {
		object := rest[:k.objectSize(exact, i)]
		rest = rest[len(object):]
		if len(object) == 0 {
			continue
		}
		if err := checkPairs(pairs, len(object)/k.width, refuse); err != nil {
			return err
		}
		for _, pair := range pairs {
			left := object[pair[0]*k.width:]
			right := object[pair[1]*k.width:]
			for n := range k.width {
				left[n], right[n] = right[n], left[n]
			}
		}
	}
	return nil
}

// objectSize counts the numbers of object i.
func (k *keypoints) objectSize(exact exactValues, i int) int {
	if !k.listed {
		return len(exact.values)
	}
	item := exact.shape[1:]
	if k.layout.Listed {
		item = tensor.Shape(exact.items[i*len(item):][:len(item)])
	}
	return item.Elements()
}

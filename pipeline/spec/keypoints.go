package spec

import (
	"fmt"
	"slices"

	"batchwell/pipeline/tensor"
)

// Keypoints ties a feature of points, each x, y and perhaps a visibility, to an image feature.
type Keypoints struct {
	Image string `json:"image"`
	// Flip lists the pairs of points that change places in a mirrored image. If it is nil the files may say.
	Flip [][]int `json:"flip,omitzero"`
	// Normalized is true for coordinates from 0 to 1.
	Normalized bool `json:"normalized,omitempty"`
}

type keypointRules struct{ valueRules }

func (f keypointRules) impliedDType() tensor.DType { return tensor.Float32 }

func (f keypointRules) follows() string { return f.Keypoints.Image }

func (f keypointRules) check(c *checker, path string) {
	f.valueRules.check(c, path)
	c.require(f.DType.IsFloat(), path+".dtype", "must be a float for keypoints, which transforms scale",
		`use "float32"`)
	shape := f.StackedShape(f.Shape)
	c.require(len(shape) >= 1 && len(shape) <= 3 && (shape[len(shape)-1] == 2 || shape[len(shape)-1]%3 == 0), path,
		"must have a shape that ends in 3, for x, y and visibility, or in 2, not "+shape.String(),
		`write "shape": [-1, 17, 3] for 17 points on each object, or [17, 3] for one object`)
	var paired []int
	for i, pair := range f.Keypoints.Flip {
		if c.require(len(pair) == 2 && slices.Min(pair) >= 0, fmt.Sprintf("%s.keypoints.flip[%d]", path, i),
			"must be two points, numbered from 0", "write each left point with its right one, as in [[1, 2], [3, 4]]") {
			paired = append(paired, pair...)
		}
	}
	slices.Sort(paired)
	c.require(len(slices.Compact(paired)) == len(paired), path+".keypoints.flip", "has a point twice",
		"name each pair once, and leave out the points that keep their places")
}

func (f keypointRules) checkLinks(c *checker, path string, s *Spec) {
	c.followedWhole(path, f.follows(), s)
}

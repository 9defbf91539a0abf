package spec

// Keypoints ties a feature of points, each x, y and perhaps a visibility, to an image feature.
type Keypoints struct {
	Image string `json:"image"`
	// Flip lists the pairs of points that change places in a mirrored image.
	Flip [][]int `json:"flip,omitzero"`
}

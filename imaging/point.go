package imaging

import "batchwell/imaging/transform"

// Point is a place in an image, measured as a box's corners are: pixel i spans i to i+1.
type Point struct{ X, Y float64 }

// Source describes the image before its transforms.
func (p *Plan) Source() Source { return p.source }

// MapPoint moves a point with its image. It is not inside if a crop or a warp has left it out,
// even if a later border reaches to where it is.
func (p *Plan) MapPoint(at Point) (_ Point, inside bool) {
	inside = true
	for _, step := range p.steps() {
		alongX := horizontal.move(step)
		alongY := vertical.move(step)
		at = Point{alongX.forward(at.X), alongY.forward(at.Y)}
		warps := step.Kind == transform.Warp
		if warps {
			at.X, at.Y = step.Warp.Forward.Apply(at.X, at.Y)
		}
		if warps || alongX.cuts() || alongY.cuts() {
			inside = inside && at.X >= 0 && at.Y >= 0 && at.X <= float64(step.To.X) && at.Y <= float64(step.To.Y)
		}
	}
	return at, inside
}

// Mirrors is true if the result is a mirror image. Two flips make a turn.
func (p *Plan) Mirrors() bool {
	mirrors := false
	for _, step := range p.steps() {
		if step.Kind == transform.FlipX || step.Kind == transform.FlipY {
			mirrors = !mirrors
		}
	}
	return mirrors
}

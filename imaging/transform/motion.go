package transform

import (
	"image"

	"batchwell/imaging/exact"
	"batchwell/imaging/retouch"
)

// motion is the parameters of torchvision's affine: shear, turn clockwise and scale about a centre, then move.
type motion struct {
	// slopeX and slopeY are the tangents of the shear's angles.
	slopeX, slopeY float64
	degrees, scale float64
	move           image.Point
	// aboutCorner puts the centre at the top left, and not in the middle.
	aboutCorner bool
}

// plan adds the warp, unless it moves nothing. The conversions forbid fusing.
func (m motion) plan(p *Plan, fill Levels) {
	sin := exact.Sin(m.degrees)
	cos := exact.Cos(m.degrees)
	a := cos + float64(sin*m.slopeY)
	b := -(float64(a*m.slopeX) + sin)
	c := sin - float64(cos*m.slopeY)
	d := cos - float64(c*m.slopeX)
	var centre [2]float64
	if !m.aboutCorner {
		centre = [2]float64{float64(p.Size().X) / 2, float64(p.Size().Y) / 2}
	}
	moved := [2]float64{centre[0] + float64(m.move.X), centre[1] + float64(m.move.Y)}
	s := m.scale
	warp := &retouch.Warp{
		Forward:  through(retouch.Affine{a * s, b * s, 0, c * s, d * s, 0}, centre, moved),
		Backward: through(retouch.Affine{d / s, -b / s, 0, -c / s, a / s, 0}, moved, centre),
	}
	if fill != nil {
		warp.Fill = new([4]uint8(colourOf(fill)))
	}
	if warp.Forward != (retouch.Affine{1, 0, 0, 0, 1, 0}) {
		p.Warp(warp)
	}
}

// through moves a linear map so that it takes one point to another.
func through(linear retouch.Affine, from, to [2]float64) retouch.Affine {
	x, y := linear.Apply(from[0], from[1])
	linear[2] = to[0] - x
	linear[5] = to[1] - y
	return linear
}

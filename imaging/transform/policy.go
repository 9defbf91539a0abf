package transform

import (
	"image"
	"math"

	"batchwell/imaging/retouch"
)

// maxMagnitude is the last of torchvision's 31 bins.
const maxMagnitude = 30

// The operations of a policy, in torchvision's order.
const (
	identity = iota
	shearX
	shearY
	translateX
	translateY
	rotate
	brightness
	saturation
	contrast
	sharpness
	posterize
	solarize
	autoContrast
	equalize
)

// policy is how far each operation goes at the highest magnitude.
type policy struct {
	slope, moveX, moveY, degrees, factor, bits float64
	fill                                       Levels
}

// plan draws one operation and its sign, and adds it at this magnitude.
func (y *policy) plan(p *Plan, random *Random, magnitude int) {
	operation := random.upTo(equalize)
	sign := float64(2*random.upTo(1) - 1)
	signed := func(most float64) float64 { return float64(sign * bin(0, most, magnitude)) }
	factor := 1 + signed(y.factor)
	m := motion{scale: 1, aboutCorner: operation != rotate}
	switch operation {
	case shearX:
		m.slopeX = signed(y.slope)
	case shearY:
		m.slopeY = signed(y.slope)
	case translateX:
		m.move = image.Pt(int(signed(y.moveX)), 0)
	case translateY:
		m.move = image.Pt(0, int(signed(y.moveY)))
	case rotate:
		m.degrees = signed(y.degrees)
	case brightness:
		p.Pixels(func(m retouch.Image) { m.Brighten(factor) })
	case saturation:
		p.Pixels(func(m retouch.Image) { m.Saturate(factor) })
	case contrast:
		p.Pixels(func(m retouch.Image) { m.Contrast(factor) })
	case sharpness:
		p.Pixels(func(m retouch.Image) { m.Sharpen(factor) })
	case posterize:
		bits := int(math.RoundToEven(8 - y.bits*float64(magnitude)/maxMagnitude))
		p.Pixels(func(m retouch.Image) { m.Posterize(bits) })
	case solarize:
		p.Pixels(func(m retouch.Image) { m.Solarize(255 * bin(1, 0, magnitude)) })
	case autoContrast:
		p.Pixels(retouch.Image.AutoContrast)
	case equalize:
		p.Pixels(retouch.Image.Equalize)
	}
	if shearX <= operation && operation <= rotate {
		m.plan(p, y.fill)
	}
}

// bin is an element of torch.linspace, whose float32 decides on which side of a whole number a threshold or a
// move falls. The products are exact, so that fusing them changes nothing.
func bin(first, last float64, magnitude int) float64 {
	first = float64(float32(first))
	last = float64(float32(last))
	step := float64(float32(last-first) / maxMagnitude)
	if magnitude < maxMagnitude/2 {
		return float64(float32(first + step*float64(magnitude)))
	}
	return float64(float32(last - step*float64(maxMagnitude-magnitude)))
}

package retouch

import "math"

// grey is torchvision's, rounded down.
func grey[T sample](r, g, b T) int32 {
	return int32(float32(float32(r)*0.2989) + float32(float32(g)*0.587) + float32(float32(b)*0.114))
}

// rgb gives the colours, with all changes made, or false for a grey image.
func (p *planes[T]) rgb() (r, g, b []T, ok bool) {
	if len(p.channels) < 3 {
		return nil, nil, nil, false
	}
	p.flush()
	return p.channels[0], p.channels[1], p.channels[2], true
}

func (p *planes[T]) sumOfGreys() (sum int64) {
	r, g, b, ok := p.rgb()
	if !ok {
		p.flush()
		for _, value := range p.channels[0] {
			sum += int64(value)
		}
		return sum
	}
	done, sum := sumGreyVectors(r, g, b)
	for i := done; i < len(r); i++ {
		sum += int64(grey(r[i], g[i], b[i]))
	}
	return sum
}

func (p *planes[T]) Saturate(factor float64) {
	r, g, b, _ := p.rgb()
	own := float32(factor)
	rest := float32(1 - factor)
	for i := saturateVectors(r, g, b, own, rest); i < len(r); i++ {
		base := float32(float32(grey(r[i], g[i], b[i])) * rest)
		r[i] = truncated[T](float32(float32(r[i])*own) + base)
		g[i] = truncated[T](float32(float32(g[i])*own) + base)
		b[i] = truncated[T](float32(float32(b[i])*own) + base)
	}
}

// turnBits is the precision of a turn, which counts sixths of the circle.
const turnBits = 12

// TurnHue measures hue in units that give each sixth of the circle the length of the pixel's chroma. The way
// to HSV and back then needs no division: a channel falls by a level for each unit past a sixth from its own hue.
func (p *planes[T]) TurnHue(turn float64) {
	r, g, b, _ := p.rgb()
	sixths := int32(math.Round(turn * 6 * (1 << turnBits)))
	for i := turnVectors(r, g, b, sixths); i < len(r); i++ {
		red := int32(r[i])
		green := int32(g[i])
		blue := int32(b[i])
		top := max(red, green, blue)
		chroma := top - min(red, green, blue)
		hue := red - green + 4*chroma
		if top == green {
			hue = blue - red + 2*chroma
		}
		if top == red {
			hue = green - blue
		}
		hue += (chroma*sixths + 1<<(turnBits-1)) >> turnBits
		r[i] = T(top - fall(hue, chroma))
		g[i] = T(top - fall(hue-2*chroma, chroma))
		b[i] = T(top - fall(hue-4*chroma, chroma))
	}
}

func fall(distance, chroma int32) int32 {
	distance = max(distance, -distance)
	otherWay := distance - 6*chroma
	distance = min(distance, max(otherWay, -otherWay))
	return min(max(distance-chroma, 0), chroma)
}

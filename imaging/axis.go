package imaging

import (
	"image"

	"batchwell/imaging/transform"
)

type axis bool

const (
	horizontal axis = false
	vertical   axis = true
)

func (a axis) of(p image.Point) int {
	if a == vertical {
		return p.Y
	}
	return p.X
}

// move is what a step does along one axis.
type move struct {
	from, to, shift int
	scales, mirrors bool
}

func (a axis) move(s transform.Step) move {
	return move{
		from: a.of(s.From), to: a.of(s.To), shift: a.of(s.Corner),
		scales:  s.Kind == transform.Scale,
		mirrors: s.Kind == transform.FlipX && a == horizontal || s.Kind == transform.FlipY && a == vertical,
	}
}

func (m move) still() bool { return m.from == m.to && m.shift == 0 && !m.mirrors }

// cuts is true if the step leaves out some of the image.
func (m move) cuts() bool { return !m.scales && m.to < m.from }

// forward maps a coordinate in pixels.
func (m move) forward(x float64) float64 {
	switch {
	case m.scales:
		return x * float64(m.to) / float64(m.from)
	case m.mirrors:
		return float64(m.from) - x
	}
	return x - float64(m.shift)
}

// forwardSpan maps both ends, which a mirror leaves out of order.
func (m move) forwardSpan(s span) span { return span{m.forward(s.start), m.forward(s.end)} }

// backward gives the pixel that pixel i shows under nearest sampling, or -1 in a border.
func (m move) backward(i int) int {
	switch {
	case i < 0:
		return -1
	case m.scales:
		return (2*i + 1) * m.from / (2 * m.to)
	case m.mirrors:
		return m.from - 1 - i
	case i+m.shift < 0 || i+m.shift >= m.from:
		return -1
	}
	return i + m.shift
}

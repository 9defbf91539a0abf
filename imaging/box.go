package imaging

// Box is four numbers in some BoxFormat. For an upright recipe it refers to the upright image.
type Box [4]float64

// BoxFormat says what a box's numbers are.
type BoxFormat uint8

// The formats.
const (
	XYXY BoxFormat = iota
	YXYX
	XYWH
	CXCYWH
)

// MapBox moves a box with its image, clipping it to the source and after each
// step. It returns false if a crop leaves nothing of the box. Numbers that
// nothing changes come back to the bit.
func (p *Plan) MapBox(b Box, f BoxFormat, normalized bool) (Box, bool) {
	for i, a := range [2]axis{f == YXYX, f != YXYX} {
		before := f.span(b[i], b[i+2])
		after, kept := p.mapSpan(before, a, normalized)
		if !kept {
			return Box{}, false
		}
		if after != before {
			b[i], b[i+2] = f.numbers(after)
		}
	}
	return b, true
}

// span is a box's extent along one axis.
type span struct{ start, end float64 }

func (f BoxFormat) span(first, second float64) span {
	switch f {
	case XYWH:
		return span{first, first + second}
	case CXCYWH:
		return span{first - second/2, first + second/2}
	}
	return span{first, second}
}

func (f BoxFormat) numbers(s span) (first, second float64) {
	switch f {
	case XYWH:
		return s.start, s.end - s.start
	case CXCYWH:
		return (s.start + s.end) / 2, s.end - s.start
	}
	return s.start, s.end
}

func (p *Plan) mapSpan(s span, a axis, normalized bool) (span, bool) {
	if normalized {
		s = s.clip(1)
	} else {
		s = s.clip(float64(a.of(p.source.Size)))
	}
	for _, step := range p.steps() {
		m := a.move(step)
		if m.still() || m.scales && normalized {
			continue
		}
		from := float64(m.from)
		to := float64(m.to)
		if normalized {
			s = span{float64(s.start * from), float64(s.end * from)} // the conversions forbid fusing
		}
		s = m.forwardSpan(s)
		if m.mirrors {
			s = span{s.end, s.start}
		}
		cuts := !m.scales && m.to < m.from
		if cuts && s.outside(to) {
			return s, false
		}
		s = s.clip(to)
		if normalized {
			s = span{s.start / to, s.end / to}
		}
	}
	return s, true
}

func (s span) clip(length float64) span {
	return span{min(max(s.start, 0), length), min(max(s.end, 0), length)}
}

// outside says whether nothing of s lies from 0 to length. A point on the edge is inside.
func (s span) outside(length float64) bool {
	low := min(s.start, s.end)
	high := max(s.start, s.end)
	return low < 0 && high <= 0 || low >= length && high > length
}

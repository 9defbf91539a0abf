package imaging

// span is a box's extent along one axis.
type span struct{ start, end float64 }

// follow moves a span by a step that is no warp.
func (s span) follow(m move, normalized bool) (_ span, kept bool) {
	if m.still() || m.scales && normalized {
		return s, true
	}
	to := float64(m.to)
	if normalized {
		s = s.times(float64(m.from))
	}
	s = m.forwardSpan(s)
	if m.mirrors {
		s = span{s.end, s.start}
	}
	if m.cuts() && s.outside(to) {
		return s, false
	}
	s = s.clip(to)
	if normalized {
		s = s.over(to)
	}
	return s, true
}

// times has conversions that forbid fusing.
func (s span) times(length float64) span {
	return span{float64(s.start * length), float64(s.end * length)}
}

func (s span) over(length float64) span { return span{s.start / length, s.end / length} }

func (s span) reaching(x float64) span { return span{min(s.start, x), max(s.end, x)} }

func (s span) clip(length float64) span {
	return span{min(max(s.start, 0), length), min(max(s.end, 0), length)}
}

// outside says whether nothing of s lies from 0 to length. A point on the edge is inside.
func (s span) outside(length float64) bool {
	low := min(s.start, s.end)
	high := max(s.start, s.end)
	return low < 0 && high <= 0 || low >= length && high > length
}

package infer

import "batchwell/pipeline/tensor"

// span is the least and the most of some values.
type span[T int | int64 | float64] struct {
	Least, Most T
	Seen        bool
}

func (s *span[T]) add(value T) {
	if !s.Seen {
		*s = span[T]{value, value, true}
	}
	s.Least = min(s.Least, value)
	s.Most = max(s.Most, value)
}

func (s *span[T]) merge(other span[T]) {
	if other.Seen {
		s.add(other.Least)
		s.add(other.Most)
	}
}

// axisOf is the size of an axis that has had these sizes.
func axisOf(sizes span[int]) int {
	if sizes.Least == sizes.Most && sizes.Most > 0 {
		return sizes.Most
	}
	return tensor.Varying
}

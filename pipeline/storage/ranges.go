package storage

import (
	"cmp"
	"slices"
	"sync"

	"batchwell/pipeline/memory"
)

func (i *Info) checkRanges(ranges []Range) error {
	if i.Dir {
		return errIsFolder
	}
	for _, r := range ranges {
		if r.Offset < 0 || r.Offset > i.Size-int64(len(r.Dst)) {
			return errPastEnd
		}
	}
	return nil
}

// sortedRanges is a pooled copy of a caller's ranges, without the empty ones.
type sortedRanges struct{ ranges []Range }

var sortedPool = sync.Pool{New: func() any { return new(sortedRanges) }}

func sortRanges(ranges []Range) *sortedRanges {
	s := sortedPool.Get().(*sortedRanges)
	s.ranges = slices.DeleteFunc(append(s.ranges[:0], ranges...), func(r Range) bool { return len(r.Dst) == 0 })
	slices.SortFunc(s.ranges, func(a, b Range) int { return cmp.Compare(a.Offset, b.Offset) })
	return s
}

func (s *sortedRanges) free() {
	clear(s.ranges)
	sortedPool.Put(s)
}

// merging says when neighbouring ranges are read as one.
type merging struct {
	gap    int64 // the most unwanted bytes between two of them
	length int64 // the longest read that merging may make
}

// A span is sorted ranges that one read covers.
type span struct {
	ranges      []Range
	offset, end int64
}

// first gives the span with which sorted ranges start.
func (m merging) first(sorted []Range) span {
	offset := sorted[0].Offset
	end := offset + int64(len(sorted[0].Dst))
	count := 1
	for _, r := range sorted[1:] {
		longer := max(end, r.Offset+int64(len(r.Dst)))
		if r.Offset-end > m.gap || longer-offset > m.length {
			break
		}
		end = longer
		count++
	}
	return span{sorted[:count], offset, end}
}

// fill has read fetch the span's bytes, and deals them to its ranges.
func (r span) fill(read func(dst []byte) error) error {
	whole, inPlace := r.contiguous()
	if inPlace {
		return read(whole)
	}
	whole = memory.Get(int(r.end - r.offset))
	defer memory.Put(whole)
	if err := read(whole); err != nil {
		return err
	}
	for _, part := range r.ranges {
		copy(part.Dst, whole[part.Offset-r.offset:])
	}
	return nil
}

// contiguous gives the one buffer that the ranges are consecutive parts of, if any.
func (r span) contiguous() ([]byte, bool) {
	whole := r.ranges[0].Dst
	for _, part := range r.ranges[1:] {
		n := len(whole)
		if part.Offset != r.offset+int64(n) || cap(whole)-n < len(part.Dst) || &whole[:n+1][n] != &part.Dst[0] {
			return nil, false
		}
		whole = whole[:n+len(part.Dst)]
	}
	return whole, true
}

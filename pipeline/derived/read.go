package derived

import (
	"context"
	"io"
	"sync"

	"batchwell/pipeline/storage"
)

// stagingSize bounds the pages read at once, so that they are checked and copied in the processor's cache.
const stagingSize = 128 * pageSize

// staging gathers the pages of many ranges for one read.
type staging struct {
	buffer [stagingSize]byte
	used   int64
	// stored[i] is the pages that hold wanted[i].
	wanted, stored []storage.Range
}

var stagings = sync.Pool{New: func() any { return new(staging) }}

// read fills ranges of the content.
func (p *pages) read(ctx context.Context, ranges []storage.Range) error {
	s := stagings.Get().(*staging)
	defer stagings.Put(s)
	defer s.reset()
	for _, r := range ranges {
		if r.Offset < 0 || r.Offset > p.size-int64(len(r.Dst)) {
			return io.ErrUnexpectedEOF
		}
		for len(r.Dst) > 0 {
			r = s.add(r, p.Size())
			if s.used < stagingSize {
				continue
			}
			if err := s.flush(ctx, p); err != nil {
				return err
			}
		}
	}
	return s.flush(ctx, p)
}

// add takes as much of r as has room, and returns the rest.
func (s *staging) add(r storage.Range, storedSize int64) storage.Range {
	first := r.Offset / pageContent
	needed := (r.Offset+int64(len(r.Dst))-1)/pageContent - first + 1
	count := min(needed, (stagingSize-s.used)/pageSize)
	taken := min(int64(len(r.Dst)), (first+count)*pageContent-r.Offset)
	size := min(count*pageSize, storedSize-first*pageSize)
	s.wanted = append(s.wanted, storage.Range{Offset: r.Offset, Dst: r.Dst[:taken]})
	s.stored = append(s.stored, storage.Range{Offset: first * pageSize, Dst: s.buffer[s.used : s.used+size]})
	s.used += count * pageSize
	return storage.Range{Offset: r.Offset + taken, Dst: r.Dst[taken:]}
}

func (s *staging) flush(ctx context.Context, p *pages) error {
	defer s.reset()
	if len(s.stored) == 0 {
		return nil
	}
	if err := p.Read(ctx, s.stored...); err != nil {
		return err
	}
	for i, r := range s.wanted {
		if err := unpack(p.key, r.Dst, r.Offset, s.stored[i].Dst); err != nil {
			return err
		}
	}
	return nil
}

func (s *staging) reset() {
	clear(s.wanted)
	s.wanted = s.wanted[:0]
	s.stored = s.stored[:0]
	s.used = 0
}

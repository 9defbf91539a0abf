package imaging

import "sync"

// buffer is scratch memory that grows on demand.
type buffer struct{ bytes *[]byte }

// oversized holds the buffers too large for a renderer to keep. A run of large
// images reuses them, and the garbage collector takes them when it is over.
var oversized sync.Pool

// take returns n bytes of any content, valid until the next call.
func (b *buffer) take(n int) []byte {
	if b.bytes == nil || len(*b.bytes) < n {
		b.bytes = atLeast(n)
	}
	return (*b.bytes)[:n]
}

func atLeast(n int) *[]byte {
	if n > 1<<20 {
		spare, ok := oversized.Get().(*[]byte)
		if ok && len(*spare) > 4*n {
			oversized.Put(spare)
		} else if ok && len(*spare) >= n {
			return spare
		}
	}
	return new(make([]byte, n+min(n/4, 1<<20)))
}

func (b *buffer) trim(most int) {
	if b.bytes != nil && len(*b.bytes) > most {
		oversized.Put(b.bytes)
		b.bytes = nil
	}
}

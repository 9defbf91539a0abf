package imaging

import (
	"math/bits"
	"sync"
)

// buffer is scratch memory that grows on demand.
type buffer struct{ bytes *[]byte }

// spares holds the buffers that a renderer has outgrown or may not keep, by the bit length of their size.
// A run of large images reuses them, and the garbage collector takes them when it is over.
var spares [bits.UintSize]sync.Pool

// take returns n bytes of any content, valid until the next call.
func (b *buffer) take(n int) []byte {
	if b.bytes == nil || len(*b.bytes) < n {
		longer := atLeast(n)
		b.trim(0)
		b.bytes = longer
	}
	return (*b.bytes)[:n]
}

// atLeast replaces a spare that is too short with a buffer of the same pool, so that no pool grows.
func atLeast(n int) *[]byte {
	class := bits.Len(uint(n))
	spare, ok := spares[class].Get().(*[]byte)
	if ok && len(*spare) >= n {
		return spare
	}
	room := n + min(n/4, 1<<20)
	return new(make([]byte, min(room, 1<<class-1)))
}

func (b *buffer) trim(most int) {
	if b.bytes != nil && len(*b.bytes) > most {
		spares[bits.Len(uint(len(*b.bytes)))].Put(b.bytes)
		b.bytes = nil
	}
}

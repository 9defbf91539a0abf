package wire

import (
	"net"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

const (
	maxPiece = 1 << 20
	// fieldsRoom holds the keys and numbers that stand between two values of unknown size.
	fieldsRoom = 128
	// maxCopied is the most that is copied into a message: more is worth a write of its own.
	maxCopied = 32 << 10
)

// builder collects a message in pieces, so that a long one is never moved.
// Callers ask for room, then append to buf.
type builder struct {
	alloc memory.Allocator
	parts net.Buffers
	// sealed counts the bytes in parts.
	sealed    int
	buf       []byte
	nextPiece int
	// Once err is set, buf is scratch.
	err error
}

func newBuilder(alloc memory.Allocator, estimate int) builder {
	return builder{alloc: alloc, nextPiece: min(estimate, maxPiece)}
}

func (b *builder) size() int { return b.sealed + len(b.buf) }

// room makes sure that n bytes can be appended to buf.
func (b *builder) room(n int) {
	if cap(b.buf)-len(b.buf) < n {
		b.grow(n)
	}
}

func (b *builder) grow(n int) {
	if b.err != nil {
		b.buf = b.buf[:0]
		return
	}
	b.seal()
	size := max(n, b.nextPiece)
	b.nextPiece = min(2*size, maxPiece)
	piece, err := b.alloc.Alloc(size)
	if err != nil {
		b.err = err
		return
	}
	b.buf = piece[:0:size]
}

func (b *builder) seal() {
	if len(b.buf) > 0 {
		b.parts = append(b.parts, b.buf)
		b.sealed += len(b.buf)
		b.buf = b.buf[len(b.buf):]
	}
}

func (b *builder) literal(text string) {
	b.room(len(text))
	b.buf = append(b.buf, text...)
}

// include adds data, by reference if it is long.
func (b *builder) include(data []byte) {
	if len(data) <= maxCopied {
		b.room(len(data))
		b.buf = append(b.buf, data...)
		return
	}
	b.refer(data)
}

// refer adds data without copying it.
func (b *builder) refer(data []byte) {
	b.seal()
	b.parts = append(b.parts, data)
	b.sealed += len(data)
}

func (b *builder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *builder) finish() (net.Buffers, error) {
	if b.err != nil {
		return nil, b.err
	}
	b.seal()
	return b.parts, nil
}

// estimate guesses the bytes a batch's message takes from the allocator, given
// what a run of its payload takes, so that most messages fit one piece.
// Text counts as its views; further pieces double in size.
func estimate(b *batch.Batch, about []batch.Feature, cost func(payload int) int) int {
	total := 3*fieldsRoom + len(b.Cursor)
	add := func(t *tensor.Tensor) {
		if t == nil {
			return
		}
		total += fieldsRoom + cost(len(t.Data))
	}
	for i := range about {
		add(&about[i].Tensor)
	}
	for i := range b.Features {
		add(&b.Features[i].Tensor)
		add(b.Features[i].Lengths)
		add(b.Features[i].ItemLengths)
	}
	return total
}

// aboutRecords lists the tensors that stand beside a batch's features, each named by its key.
func aboutRecords(b *batch.Batch) []batch.Feature {
	shape := b.RecordsShape()
	about := []batch.Feature{{Name: "records", Tensor: tensor.OfInt64(b.Records, shape...)}}
	if b.Parts != nil {
		about = append(about, batch.Feature{Name: "parts", Tensor: tensor.OfInt64(b.Parts, shape...)})
	}
	if b.Packed != nil {
		about = append(about, batch.Feature{Name: "segments", Tensor: tensor.OfInt64(b.Packed.Segments, shape...)})
	}
	if b.Filler != nil {
		about = append(about, batch.Feature{Name: "filler", Tensor: ofBools(b.Filler)})
	}
	return about
}

func ofBools(values []bool) tensor.Tensor {
	marks := make([]byte, len(values))
	for i, value := range values {
		if value {
			marks[i] = 1
		}
	}
	return tensor.Tensor{DType: tensor.Bool, Shape: tensor.Shape{len(marks)}, Data: marks}
}

// companion is a tensor that describes a feature's data.
type companion struct {
	key   string
	value *tensor.Tensor
}

// companions appends those that the feature has.
func companions(dst []companion, f *batch.Feature) []companion {
	if f.Lengths != nil {
		dst = append(dst, companion{"lengths", f.Lengths})
	}
	if f.ItemLengths != nil {
		dst = append(dst, companion{"item_lengths", f.ItemLengths})
	}
	return dst
}

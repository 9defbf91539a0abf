package wire

import (
	"encoding/binary"
	"net"

	"github.com/tinylib/msgp/msgp"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

const (
	numberSize = 4
	// wordsAtOnce is the length at which a message of words is sent.
	wordsAtOnce = 64 << 10
	// wordsField is the key "words" and the head of an array 32.
	wordsField = "\xa5words\xdd\x00\x00\x00\x00"
)

// Words sends lists of strings as numbers into a table that the client keeps for the
// stream, so that it makes an object for each word once, not at every occurrence.
//
// Numbers depend on the batches before, so a batch is encoded in two steps: Batch
// on any worker, which leaves room for them, and Number just before it is sent.
type Words struct {
	table wordTable
	// next numbers the word that will be announced next.
	next int32
	// pending is a message in the making. It has count words, and room at countAt to say so.
	pending []byte
	count   int32
	countAt int
}

// NewWords makes the table of one stream. It grows by as many bytes as spare grants.
func NewWords(spare func(bytes int64) bool) *Words { return &Words{table: wordTable{spare: spare}} }

// Batch is Msgpack.Batch, but the message is incomplete until Number has seen the batch.
func (*Words) Batch(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error) {
	return encodeMsgpack(b, alloc, true)
}

// listsWords is false for one string a record, which seldom repeats enough to gain.
func listsWords(f *batch.Feature) bool {
	return f.DType == tensor.String && (len(f.Shape) > 1 || f.Lengths != nil)
}

// numbersOf is where Number leaves a feature's numbers: over the first half of its views.
func numbersOf(f *batch.Feature) []byte { return f.Data[:len(f.Data)/batch.ViewSize*numberSize] }

// Number completes a batch's message, and first sends the words that the client lacks.
// The batch's text cannot be read afterwards.
func (w *Words) Number(b *batch.Batch, send func(message []byte) error) error {
	// Words that a full table did not take give their numbers to this batch's.
	w.next = w.table.len
	for i := range b.Features {
		if f := &b.Features[i]; listsWords(f) {
			if err := w.numberFeature(f, send); err != nil {
				return err
			}
		}
	}
	return w.flush(send)
}

func (w *Words) numberFeature(f *batch.Feature, send func([]byte) error) error {
	numbers := tensor.View[int32](numbersOf(f))
	var previous batch.View
	var number int32
	for i := range numbers {
		view := f.ViewAt(i)
		// Padding comes in long runs.
		if view != previous || i == 0 {
			var known bool
			if view.IsShort() {
				number, known = w.table.findShort(view)
			} else {
				number, known = w.table.long[string(f.TextAt(i))]
			}
			if !known {
				number = w.announce(view, f.TextAt(i))
			}
			if len(w.pending) >= wordsAtOnce {
				if err := w.flush(send); err != nil {
					return err
				}
			}
			previous = view
		}
		numbers[i] = number
	}
	return nil
}

func (w *Words) announce(view batch.View, word []byte) (number int32) {
	if w.count == 0 {
		w.pending = appendOpening(w.pending[:0], 3)
		w.pending = msgp.AppendString(msgp.AppendString(w.pending, "type"), "words")
		w.pending = msgp.AppendInt32(msgp.AppendString(w.pending, "first"), w.next)
		w.pending = append(w.pending, wordsField...)
		w.countAt = len(w.pending) - 4
	}
	w.pending = msgp.AppendStringFromBytes(w.pending, word)
	w.table.add(view, word)
	w.count++
	w.next++
	return w.next - 1
}

func (w *Words) flush(send func([]byte) error) error {
	if w.count == 0 {
		return nil
	}
	message := w.pending
	binary.BigEndian.PutUint64(message[sizeAt:], uint64(len(message)))
	binary.BigEndian.PutUint32(message[w.countAt:], uint32(w.count))
	w.count = 0
	w.pending = message[:0]
	if cap(message) > 2*wordsAtOnce {
		w.pending = nil
	}
	return send(message)
}

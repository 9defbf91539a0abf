package feature

import (
	"bytes"
	"math"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// sequence is a feature's trim, max_length and append.
type sequence struct {
	// filler is the stored value to trim, or nil.
	filler *literal
	// room is the most of a record's own values that are served.
	room int
	// tail is what is appended, as it is served.
	tail tensor.Tensor
}

// compileSequence takes the dtype of stored values, and what reads those that are appended.
func (f *feature) compileSequence(stored tensor.DType, parse parser) error {
	if f.Trim == nil && f.MaxLength == nil && f.Append == nil {
		return nil
	}
	f.sequence = &sequence{room: math.MaxInt}
	if f.Trim != nil {
		filler, err := parseStored([]any{f.Trim}, stored)
		if err != nil {
			return invalid("trim is unusable: %s", fault.From(err).Detail).
				WithHint("give the one value that the stored lists are padded with")
		}
		f.sequence.filler = &filler
	}
	appended, err := parse(f.Appended())
	if err == nil {
		f.sequence.tail, err = narrow(&appended.Tensor, f.DType)
	}
	if err != nil {
		return invalid("append is unusable: %s", fault.From(err).Detail).
			WithHint("give a value that %v can hold, or a flat list of them", f.DType)
	}
	if f.MaxLength != nil {
		f.sequence.room = *f.MaxLength - appended.Len()
	}
	return nil
}

func narrow(values *tensor.Tensor, dtype tensor.DType) (tensor.Tensor, error) {
	narrowed := tensor.Tensor{DType: dtype, Text: values.Text}
	if dtype.IsText() {
		return narrowed, nil
	}
	narrowed.Data = make([]byte, values.Len()*dtype.Size())
	if bad := dtype.Cast(narrowed.Data, dtype.Size(), values); bad >= 0 {
		return narrowed, invalid("%v cannot hold the value %s", dtype, values.Show(bad))
	}
	return narrowed, nil
}

// cut trims a part, and then cuts it to the room there is.
func (s *sequence) cut(f *feature, p *part) {
	count := p.Shape[0]
	// Labels are trimmed as strings. Their ids are not the stored values.
	if s.filler != nil && s.filler.DType.IsText() == p.DType.IsText() {
		count = s.trimmedLength(p)
	}
	count = min(count, s.room)
	if count < p.Shape[0] {
		f.shorten(p, count)
	}
}

func (s *sequence) trimmedLength(p *part) int {
	count := p.Len()
	if p.DType.IsText() {
		for count > 0 && bytes.Equal(p.Text[count-1], s.filler.Text[0]) {
			count--
		}
		return count
	}
	var room [widestSize]byte
	filler := tensor.Tensor{DType: p.DType, Data: room[:p.DType.Size()]}
	switch {
	case !p.DType.Put(filler.Data, &s.filler.Tensor, 0):
	case p.DType.IsInteger():
		value := filler.Int(0)
		for count > 0 && p.Int(count-1) == value {
			count--
		}
	default:
		value := filler.Float(0)
		for count > 0 && isSameFloat(p.Float(count-1), value) {
			count--
		}
	}
	return count
}

func isSameFloat(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// shorten keeps the first count rows of a part.
func (f *feature) shorten(p *part, count int) {
	p.Shape[0] = count
	elements := p.Shape.Elements()
	if rank := len(p.Shape) - 1; f.layout.Listed && len(p.items) > 0 {
		p.items = p.items[:count*rank]
		f.Shape.Enclose(p.Shape, p.items)
		elements = 0
		for item := range slices.Chunk(p.items, rank) {
			elements += tensor.Shape(item).Elements()
		}
	}
	if p.DType.IsText() {
		p.Text = p.Text[:elements]
	} else {
		p.Data = p.Data[:elements*p.DType.Size()]
	}
	for len(p.gaps) > 0 && p.gaps[len(p.gaps)-1] >= elements {
		p.gaps = p.gaps[:len(p.gaps)-1]
	}
}

// extend makes room for the tail in a part's shape. Text joins the part; numbers are left to putTail.
func (s *sequence) extend(p *part) {
	p.Shape[0] += s.tail.Len()
	if len(s.tail.Text) > 0 {
		p.Text = slices.Concat(p.Text, s.tail.Text)
	}
}

func (s *sequence) putTail(dst []byte) { copy(dst[len(dst)-len(s.tail.Data):], s.tail.Data) }

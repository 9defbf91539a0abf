package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// stackable is a kind whose sources are read one by one and interleaved.
type stackable interface {
	// read sets x.part to the shaped elements of a value that is not missing.
	read(x *Extractor, source int, v *record.Value) error
	// store writes x.part's elements to dst, stride bytes apart.
	store(x *Extractor, source int, dst []byte, stride int) error
}

// part is the value of one source, in the type it was read as.
type part struct {
	tensor.Tensor
	// items has each item's shape, end to end, if the feature is a list of lists.
	items []int
	// gaps lists the missing elements. If there are any, the elements are the extractor's own.
	gaps []int
}

func (p *part) reset() {
	p.Data = nil
	p.Text = nil
	p.Shape = p.Shape[:0]
	p.items = p.items[:0]
	p.gaps = p.gaps[:0]
}

// outline is the shape of a value, and of each of its items if it is a list.
type outline struct {
	shape tensor.Shape
	items []int
}

// extractStacked writes all of f's sources into its column.
func (x *Extractor) extractStacked(f *feature, k stackable) error {
	dst, err := x.stack(f, k, f.layout.Stored().Size(), func(whole outline) ([]byte, error) {
		return x.column(f).Reserve(x.slot, whole.shape, whole.items)
	})
	if err == nil && f.sequence != nil {
		f.sequence.putTail(dst)
	}
	return err
}

// stack interleaves the elements of f's sources, of size bytes each, where reserve says.
func (x *Extractor) stack(
	f *feature, k stackable, size int, reserve func(outline) ([]byte, error),
) (dst []byte, err error) {
	for source := range f.From {
		if err := x.readPart(f, k, source); err != nil {
			return nil, err
		}
		if source == 0 {
			dst, err = reserve(x.outlineWhole(f))
		} else {
			err = x.checkStacks(f, source)
		}
		if err == nil && len(dst) > 0 {
			err = k.store(x, source, dst[source*size:], len(f.From)*size)
		}
		if err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// readPart sets x.part to the value of one of f's sources, with defaults for what is missing.
func (x *Extractor) readPart(f *feature, k stackable, source int) error {
	p := &x.part
	p.reset()
	v := x.field(f, source)
	if v.Kind == record.Missing && x.fillsEachRow(f) {
		v = x.emptyRows()
	}
	var err error
	if x.lacks(f, v) && !x.keepsRows(f, v) {
		err = x.standIn(f, source, v)
	} else {
		err = k.read(x, source, v)
	}
	if err == nil && len(p.gaps) > 0 {
		err = x.fillGaps(f, source)
	}
	if err == nil && f.layout.Listed && len(p.items) == 0 {
		err = x.listEqualItems()
	}
	if err == nil && f.sequence != nil {
		f.sequence.cut(f, p)
		f.sequence.extend(p)
	}
	return err
}

// listEqualItems gives each item of a rectangular part its shape.
func (x *Extractor) listEqualItems() error {
	p := &x.part
	if err := x.charge(p.Shape[0]*len(p.Shape), intSize); err != nil {
		return err
	}
	for range p.Shape[0] {
		p.items = append(p.items, p.Shape[1:]...)
	}
	return nil
}

// outlineWhole gives the outline that stacking will make of parts like the one just read.
func (x *Extractor) outlineWhole(f *feature) outline {
	p := &x.part
	if len(f.From) == 1 {
		return outline{p.Shape, p.items}
	}
	x.first.shape = append(x.first.shape[:0], p.Shape...)
	x.first.items = append(x.first.items[:0], p.items...)
	x.whole.shape = append(append(x.whole.shape[:0], p.Shape...), len(f.From))
	x.whole.items = x.whole.items[:0]
	if f.layout.Listed {
		for item := range slices.Chunk(p.items, len(p.Shape)-1) {
			x.whole.items = append(append(x.whole.items, item...), len(f.From))
		}
	}
	return x.whole
}

func (x *Extractor) checkStacks(f *feature, source int) error {
	if slices.Equal(x.part.Shape, x.first.shape) && slices.Equal(x.part.items, x.first.items) {
		return nil
	}
	return fault.Content("shape_mismatch", "stacked sources must have one shape, but %v has %v and %v has %v",
		f.From[0], x.first.shape, f.From[source], x.part.Shape).
		WithHint("make them separate features, or repair the record")
}

// stackedLength is the size of the first varying axis of f's first source.
func (x *Extractor) stackedLength(f *feature, k stackable) (uint32, error) {
	if err := x.readPart(f, k, 0); err != nil {
		return 0, err
	}
	return uint32(x.part.Shape[slices.Index(f.Shape, tensor.Varying)]), nil
}

package feature

import (
	"bytes"
	"context"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
)

// Extractor fills a batch's columns from records. It belongs to one goroutine.
type Extractor struct {
	// Reader must have loaded the records that Extract is asked for.
	Reader record.Reader
	// Seed and Epoch decide the random transforms.
	Seed, Epoch int64

	set     *Set
	data    record.Source
	grouped bool
	images  *picture.Loader
	buffers *memory.Arena
	plans   map[*feature]*imaging.Plan

	// The record at hand.
	ctx     context.Context
	loaded  int
	record  int64
	fields  []record.Value
	columns []batch.Column
	slot    int
	// blamed is the key that was read last, where an error lies, and blamedCell which of its cells, if known.
	blamed     int
	blamedCell []byte

	// Reused storage.
	part         part
	first, whole outline
	cells        [][]byte
	steps        []int
	keep         []bool
}

// NewExtractor binds the features to a dataset. Temporary values come from images.Buffers.
func (s *Set) NewExtractor(data record.Source, images *picture.Loader) (*Extractor, error) {
	reader, err := data.NewReader(s.Keys, s.Optional)
	if err != nil {
		return nil, err
	}
	x := &Extractor{Reader: reader, set: s, data: data, grouped: data.Schema().GroupBy != nil, images: images, buffers: images.Buffers, plans: map[*feature]*imaging.Plan{}}
	for _, f := range s.features {
		if f.Image != nil {
			x.plans[f] = new(imaging.Plan)
		}
	}
	return x, nil
}

// Extract writes the loaded record at index loaded, which has the number record, into a slot.
func (x *Extractor) Extract(ctx context.Context, loaded int, record int64, columns []batch.Column, slot int) error {
	if err := x.begin(ctx, loaded, record); err != nil {
		return err
	}
	x.columns, x.slot = columns, slot
	for _, f := range x.set.features {
		if err := f.extract(x, f); err != nil {
			return x.blame(f, err)
		}
	}
	return nil
}

// Length ranks a record for bucketing by the named feature: by the size of
// its first varying axis, or for one image by height and then width.
func (x *Extractor) Length(ctx context.Context, loaded int, record int64, name string) (uint32, error) {
	if err := x.begin(ctx, loaded, record); err != nil {
		return 0, err
	}
	length, err := x.length(x.set.byName[name])
	if err != nil {
		return 0, x.blame(x.set.byName[name], err)
	}
	return length, nil
}

func (x *Extractor) length(f *feature) (uint32, error) {
	switch {
	case f.Mask != nil:
		return x.imageLength(f.follows)
	case f.Image != nil && f.Shape.Varies():
		if images := x.field(f, 0); !f.isMissing(images) {
			return uint32(images.Len()), nil
		}
		return 0, nil
	case f.Image != nil:
		return x.imageLength(f)
	}
	err := x.read(f, 0)
	if err != nil {
		return 0, err
	}
	return uint32(x.part.Shape[f.Shape.VaryingAxes()[0]]), nil
}

func (x *Extractor) begin(ctx context.Context, loaded int, record int64) (err error) {
	x.ctx, x.loaded, x.record = ctx, loaded, record
	if x.fields, err = x.Reader.Parse(loaded); err != nil {
		return fault.From(err).At(x.Reader.Place(loaded))
	}
	return nil
}

// field returns the record's value for one of a feature's sources.
func (x *Extractor) field(f *feature, source int) *record.Value {
	x.blamed, x.blamedCell = f.first+source, nil
	return &x.fields[x.blamed]
}

func (x *Extractor) blame(f *feature, err error) error {
	if x.ctx.Err() != nil {
		return x.ctx.Err()
	}
	problem := fault.From(err).At(fault.Place{Feature: f.layout.Name})
	if problem.Kind == fault.Overloaded || problem.Code == limit.Code && !problem.Skippable {
		return problem // The batch is too large, and any record could have met that.
	}
	row := 0
	if x.grouped && x.blamedCell != nil {
		row = max(slices.IndexFunc(x.fields[x.blamed].Bytes, func(cell []byte) bool { return bytes.Equal(cell, x.blamedCell) }), 0)
	}
	return problem.At(x.Reader.PlaceOf(x.loaded, x.blamed, row))
}

func (x *Extractor) column(f *feature) *batch.Column { return &x.columns[f.column] }

// A list of up to keptElements is too small to count, and stays with the extractor for reuse.
const (
	keptElements = 4096
	intSize      = 8
	sliceSize    = 24
)

// charge counts a list that is made outside x.buffers.
func (x *Extractor) charge(elements, size int) error {
	if elements <= keptElements {
		return nil
	}
	return x.buffers.Charge(int64(elements) * int64(size))
}

// Trim drops the long lists that were charged to the buffers. Call it when they are freed.
func (x *Extractor) Trim() {
	if max(cap(x.cells), cap(x.steps), cap(x.part.items), cap(x.first.items)) > 2*keptElements {
		x.cells, x.steps, x.part, x.first, x.whole = nil, nil, part{}, outline{}, outline{}
	}
}

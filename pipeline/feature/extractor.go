package feature

import (
	"context"

	"batchwell/imaging"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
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
	// cellRules and plans are by column. Only images have a plan.
	cellRules []cellRule
	plans     []*imaging.Plan
	// declared has, by column, the feature by which the files say that its source is read, or nil.
	declared []*spec.Feature

	// The record at hand.
	ctx    context.Context
	number int64
	loaded int
	// recalled is true if fields is an abridged record, which Reader has not loaded.
	recalled bool
	fields   []record.Value
	columns  []batch.Column
	slot     int
	// blamedKey and blamedRow say what was read last, and so where an error lies.
	blamedKey, blamedRow int

	// Reused storage.
	part         part
	first, whole outline
	cells        cells
	steps        []int
	keep         []bool
	views        []picture.View
	abridged     []record.Value
}

// NewExtractor binds the features to a source. Temporary values come from images.Buffers.
func (s *Set) NewExtractor(data record.Source, images *picture.Loader) (*Extractor, error) {
	reader, err := data.NewReader(s.Keys, s.optional)
	if err != nil {
		return nil, err
	}
	schema := data.Schema()
	x := &Extractor{
		Reader:    reader,
		set:       s,
		data:      data,
		grouped:   schema.GroupBy != nil,
		images:    images,
		buffers:   images.Buffers,
		cellRules: make([]cellRule, len(s.features)),
		declared:  make([]*spec.Feature, len(s.features)),
		plans:     make([]*imaging.Plan, len(s.features)),
	}
	for _, f := range s.features {
		x.declared[f.column] = f.declaredIn(schema)
		x.cellRules[f.column] = newCellRule(f.Feature, schema)
	}
	return x, nil
}

func (f *feature) declaredIn(schema record.Schema) *spec.Feature {
	if f.ImageName() == "" && f.Kind() != spec.KindImage || len(f.From) != 1 {
		return nil
	}
	for _, field := range schema.Fields {
		if field.Key == f.From[0] {
			return field.Feature
		}
	}
	return nil
}

// Extract writes the loaded record at index loaded, which has this number, into a slot.
func (x *Extractor) Extract(ctx context.Context, loaded int, number int64, columns []batch.Column, slot int) error {
	if err := x.parse(ctx, loaded, number); err != nil {
		return err
	}
	return x.fill(columns, slot)
}

func (x *Extractor) parse(ctx context.Context, loaded int, number int64) (err error) {
	x.ctx = ctx
	x.number = number
	x.loaded = loaded
	x.recalled = false
	x.fields, err = x.Reader.Parse(loaded)
	if err != nil {
		return fault.From(err).At(x.Reader.Place(loaded))
	}
	return nil
}

func (x *Extractor) fill(columns []batch.Column, slot int) error {
	x.columns = columns
	x.slot = slot
	for _, f := range x.set.features {
		if err := f.kind.extract(x); err != nil {
			x.images.EndRecord(false)
			return x.blame(f, err)
		}
	}
	x.images.EndRecord(true)
	return nil
}

// field returns the record's value for one of a feature's sources.
func (x *Extractor) field(f *feature, source int) *record.Value {
	x.blamedKey = f.first + source
	x.blamedRow = 0
	return &x.fields[x.blamedKey]
}

// fieldsOf returns the record's values for all of a feature's sources.
func (x *Extractor) fieldsOf(f *feature) []record.Value { return x.fields[f.first:][:len(f.From)] }

func (x *Extractor) column(f *feature) *batch.Column { return &x.columns[f.column] }

func (x *Extractor) blame(f *feature, err error) error {
	if x.ctx.Err() != nil {
		return x.ctx.Err()
	}
	problem := fault.From(err).At(fault.Place{Feature: f.layout.Name})
	// Any record could have met a batch that is too large.
	ofBatch := problem.Kind == fault.Overloaded || problem.Code == limit.Code && !problem.Skippable
	if ofBatch || x.recalled {
		return problem
	}
	return problem.At(x.Reader.PlaceOf(x.loaded, x.blamedKey, x.blamedRow))
}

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
	longest := max(cap(x.cells.items), cap(x.steps), cap(x.part.items), cap(x.part.gaps), cap(x.first.items))
	if longest <= 2*keptElements {
		return
	}
	x.cells = cells{}
	x.steps = nil
	x.part = part{}
	x.first = outline{}
	x.whole = outline{}
}

package infer

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/tensor"
)

// A sampled record gives its first sampledElements numbers to the sample.
const sampledElements = 16

// position is the record that one goroutine of a pass has come to, and the means to read it.
type position struct {
	ctx     context.Context
	in      Input
	reader  record.Reader
	buffers memory.Allocator
	sampler sampler
	// These are from the schema.
	table, grouped, namesFiles bool

	loaded int
	number int64
	slot   int
	items  [][]byte
}

func newPosition(ctx context.Context, in Input, scope stream.Scope, reader record.Reader) *position {
	schema := in.Data.Schema()
	return &position{
		ctx: ctx, in: in, reader: reader, buffers: scope.Temporary, sampler: newSampler(in.Data.Len()),
		table: schema.Table, grouped: schema.GroupBy != nil, namesFiles: schema.Table || schema.NamesFiles,
	}
}

func (at *position) move(loaded int, number int64) {
	at.loaded = loaded
	at.number = number
	at.slot = at.sampler.slot(number)
}

func (at *position) samples(element int) bool {
	return at.slot != notSampled && element < sampledElements
}

// split gives a list's items, which are valid until the next call.
func (at *position) split(text []byte, notation record.Notation, separator string, dtype tensor.DType) [][]byte {
	at.items = notation.SplitList(at.items[:0], text, separator, dtype)
	return at.items
}

// blame counts a flaw of this record.
func (at *position) blame(among *flaws, explain func() error) {
	among.add(at.number, func() *fault.Error { return at.placed(explain()) })
}

// count takes an error of the record's content as a flaw, and returns any other.
func (at *position) count(among *flaws, err error) error {
	if err == nil {
		return nil
	}
	if !fault.From(err).Skippable {
		return at.placed(err)
	}
	at.blame(among, func() error { return err })
	return nil
}

func (at *position) placed(err error) *fault.Error {
	return fault.From(err).At(at.reader.Place(at.loaded))
}

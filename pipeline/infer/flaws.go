package infer

import (
	"encoding/json"

	"batchwell/pipeline/fault"
)

// flaws counts bad records or cells, and keeps the error of the first.
type flaws struct {
	Count  int64
	Record int64
	// First is that error as JSON, since gob would drop its pointers to 0.
	First []byte
}

// add calls explain, which may be slow, only for a record that is the first so far.
func (f *flaws) add(number int64, explain func() *fault.Error) {
	f.Count++
	if f.First == nil || number < f.Record {
		f.Record = number
		f.First, _ = json.Marshal(explain()) // It holds only text and integers.
	}
}

func (f *flaws) merge(other flaws) {
	if other.First != nil && (f.First == nil || other.Record < f.Record) {
		f.Record = other.Record
		f.First = other.First
	}
	f.Count += other.Count
}

// refusal is the first error as one of the whole dataset.
func (f *flaws) refusal() *fault.Error {
	problem := f.first()
	problem.Skippable = false
	return problem
}

func (f *flaws) first() *fault.Error {
	problem := &fault.Error{Kind: fault.BadData, Skippable: true}
	_ = json.Unmarshal(f.First, problem) // add wrote it.
	return problem
}

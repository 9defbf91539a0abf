package infer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// findings is what some of the records hold. Merging gives the same result however they were divided.
type findings struct {
	tallies    map[spec.Key]*tally
	unreadable examples
}

// examples counts bad records and keeps the error of the first.
type examples struct {
	count  int64
	record int64
	first  *fault.Error
}

// add calls explain, which may be slow, only for a record that is the first so far.
func (e *examples) add(record int64, explain func() *fault.Error) {
	if e.count++; e.first == nil || record < e.record {
		e.record, e.first = record, explain()
	}
}

func (e *examples) merge(other examples) {
	if other.first != nil && (e.first == nil || other.record < e.record) {
		e.record, e.first = other.record, other.first
	}
	e.count += other.count
}

// surveyor tallies the records of one lane.
type surveyor struct {
	findings
	Input
	ctx    context.Context
	lane   stream.Scope
	reader record.Reader
	// columns has a table's tallies in the reader's order, which spares a lookup a cell.
	columns []*tally

	loaded int
	record int64
}

func survey(ctx context.Context, in Input) (*findings, error) {
	if err := in.Limits.Features.Check(int64(len(in.Data.Schema().Fields))); err != nil {
		return nil, fault.From(err).WithHint(`give "features", and stack columns with a list in "from"`)
	}
	columns := in.Data.Schema().Keys()
	surveyors, err := runSurveyors(ctx, in, columns, slices.Repeat([]bool{true}, len(columns)), (*surveyor).tally)
	if err != nil {
		return nil, err
	}
	all := surveyors[0]
	for _, s := range surveyors[1:] {
		all.unreadable.merge(s.unreadable)
		for key, t := range s.tallies {
			all.tally(key).merge(t)
		}
	}
	return &all.findings, in.Limits.Features.Check(int64(len(all.tallies)))
}

// runSurveyors tallies every record: its keys, each in the tally that tallyFor gives, or with no keys all that it has.
func runSurveyors(ctx context.Context, in Input, keys []spec.Key, optional []bool, tallyFor func(*surveyor, spec.Key) *tally) (surveyors []*surveyor, err error) {
	err = in.Scanner.Run(ctx, in.Data, func(lane stream.Scope) (v stream.Visitor, err error) {
		s := &surveyor{findings: findings{tallies: map[spec.Key]*tally{}}, Input: in, ctx: ctx, lane: lane}
		for _, key := range keys {
			s.columns = append(s.columns, tallyFor(s, key))
		}
		surveyors = append(surveyors, s)
		s.reader, err = in.Data.NewReader(keys, optional)
		return stream.Visitor{Reader: s.reader, Visit: s.visit, Waits: in.Data.Schema().HasFiles}, err
	})
	return surveyors, err
}

func (s *surveyor) tally(key spec.Key) *tally {
	t := s.tallies[key]
	if t == nil {
		t = newTally(key, s.Data)
		s.tallies[key] = t
	}
	return t
}

func (s *surveyor) visit(loaded int, record int64) error {
	s.loaded, s.record = loaded, record
	err := s.addRecord()
	if err == nil {
		return nil
	}
	placed := func() *fault.Error { return fault.From(err).At(s.reader.Place(loaded)) }
	if !fault.From(err).Skippable {
		return placed()
	}
	s.unreadable.add(record, placed)
	return nil
}

func (s *surveyor) addRecord() error {
	if s.columns != nil {
		values, err := s.reader.Parse(s.loaded)
		for i := 0; i < len(values) && err == nil; i++ {
			err = s.add(s.columns[i], &values[i])
		}
		return err
	}
	entries, err := s.reader.Entries(s.loaded)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = cmp.Or(s.add(s.tally(entries[i].Key), &entries[i].Value), s.Limits.Features.Check(int64(len(s.tallies))))
	}
	return err
}

// sampled picks about sampleSize records, evenly spread.
func (s *surveyor) sampled() bool { return s.record%max(s.Data.Len()/sampleSize, 1) == 0 }

func (f *findings) sorted() []*tally {
	return slices.SortedFunc(maps.Values(f.tallies), func(a, b *tally) int {
		return cmp.Or(cmp.Compare(a.key.Column, b.key.Column), cmp.Compare(a.key.Name, b.key.Name))
	})
}

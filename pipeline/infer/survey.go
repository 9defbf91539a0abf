package infer

import (
	"cmp"
	"context"
	"slices"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// survey is what the records hold.
type survey struct {
	Tallies    []*tally
	Unreadable flaws
	// TooManyPaths is true if documents have more than maxPaths between them, and so none has a tally.
	TooManyPaths bool
}

// surveyOf tallies every record: in the order of readings, or with none by the names of all keys that it has.
func surveyOf(ctx context.Context, in Input, readings []reading) (*survey, error) {
	return stored(in, "survey", readings, func() (*survey, error) {
		var keys []spec.Key
		for _, r := range readings {
			keys = append(keys, r.Key)
		}
		if err := record.Prepare(ctx, in.Data, keys); err != nil {
			return nil, err
		}
		var surveyors []*surveyor
		err := in.Scanner.Run(ctx, in.Data, func(scope stream.Scope) (stream.Visitor, error) {
			s, err := newSurveyor(ctx, in, scope, readings)
			if err != nil {
				return stream.Visitor{}, err
			}
			surveyors = append(surveyors, s)
			return stream.Visitor{Reader: s.at.reader, Visit: s.visit, Waits: in.Data.Schema().HasFiles}, nil
		})
		if err != nil {
			return nil, err
		}
		return mergeSurveys(surveyors)
	})
}

func mergeSurveys(surveyors []*surveyor) (*survey, error) {
	all := surveyors[0]
	for _, s := range surveyors[1:] {
		all.Unreadable.merge(s.Unreadable)
		all.TooManyPaths = all.TooManyPaths || s.TooManyPaths
		for i, t := range s.Tallies {
			if all.byKey == nil {
				all.Tallies[i].merge(t)
			} else {
				all.tally(t.Reading.Key).merge(t)
			}
		}
	}
	if all.byKey == nil {
		return &all.survey, nil
	}
	members := slices.DeleteFunc(slices.Clone(all.Tallies), func(t *tally) bool { return t.Traits.has(nested) })
	if all.TooManyPaths || len(all.Tallies)-len(members) > maxPaths {
		all.TooManyPaths = true
		all.Tallies = members
	}
	slices.SortFunc(all.Tallies, func(a, b *tally) int { return cmp.Compare(a.Reading.Key.Name, b.Reading.Key.Name) })
	return &all.survey, checkKeyCount(all.at.in, len(all.Tallies))
}

// surveyor tallies the records of one goroutine.
type surveyor struct {
	survey
	at *position
	// byKey is nil if the keys were given, and the tallies are in the reader's order.
	byKey map[spec.Key]*tally
	paths int
}

func newSurveyor(ctx context.Context, in Input, scope stream.Scope, readings []reading) (*surveyor, error) {
	s := &surveyor{}
	var keys []spec.Key
	var optional []bool
	for _, r := range readings {
		keys = append(keys, r.Key)
		optional = append(optional, r.Optional)
		s.Tallies = append(s.Tallies, &tally{Reading: r})
	}
	if len(readings) == 0 {
		s.byKey = map[spec.Key]*tally{}
	}
	reader, err := in.Data.NewReader(keys, optional)
	s.at = newPosition(ctx, in, scope, reader)
	return s, err
}

func (s *surveyor) tally(key spec.Key) *tally {
	t := s.byKey[key]
	if t == nil {
		t = &tally{Reading: reading{Key: key, Optional: true}}
		s.byKey[key] = t
		s.Tallies = append(s.Tallies, t)
	}
	return t
}

func (s *surveyor) visit(loaded int, number int64) error {
	s.at.move(loaded, number)
	if s.byKey == nil {
		return s.at.count(&s.Unreadable, s.addValues())
	}
	return s.at.count(&s.Unreadable, s.addEntries())
}

func (s *surveyor) addValues() error {
	values, err := s.at.reader.Parse(s.at.loaded)
	if err != nil {
		return err
	}
	for i := range values {
		if err := s.Tallies[i].add(&values[i], s.at); err != nil {
			return err
		}
	}
	return nil
}

func (s *surveyor) addEntries() error {
	entries, err := s.at.reader.Entries(s.at.loaded)
	if err != nil {
		return err
	}
	for i := range entries {
		key := entries[i].Key
		if entries[i].Depth > 1 && !s.admitsPath(key) {
			continue
		}
		t := s.tally(key)
		t.placeAt([2]int64{s.at.number, int64(i + 1)})
		t.Traits.mark(inDocument, entries[i].Depth > 0)
		t.Traits.mark(nested, entries[i].Depth > 1)
		if err := checkKeyCount(s.at.in, len(s.Tallies)); err != nil {
			return err
		}
		if err := t.add(&entries[i].Value, s.at); err != nil {
			return err
		}
		if err := s.at.count(&t.Unreadable, entries[i].Problem); err != nil {
			return err
		}
		t.Traits.mark(besideImage, hasOtherExtension(entries, i))
	}
	return nil
}

func checkKeyCount(in Input, count int) error {
	if int64(count) <= in.Limits.Features.Max {
		return nil
	}
	return in.Limits.Features.Exceeded().WithHint(`give "features", and stack columns with a list in "from"`)
}

// surveyUndeclared tallies the keys for which the format declares no feature.
func surveyUndeclared(ctx context.Context, in Input) (*survey, error) {
	schema := in.Data.Schema()
	var readings []reading
	for _, field := range schema.Fields {
		if field.Feature == nil {
			readings = append(readings, reading{Key: field.Key, Optional: true})
		}
	}
	if schema.Features != nil || len(schema.Fields) > 0 && readings == nil {
		return &survey{}, nil
	}
	found, err := surveyOf(ctx, in, readings)
	if err != nil {
		return nil, err
	}
	return found, recountLists(ctx, in, found)
}

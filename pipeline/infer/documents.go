package infer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/spec"
)

const maxPaths = jsonvalue.MaxPaths

// isWithin is true for a path that leads through another key's value.
func (t *tally) isWithin(outer *tally) bool {
	return t.Traits.has(nested) && strings.HasPrefix(t.Reading.Key.Name, outer.Reading.Key.Name+".")
}

// withoutEmptyLists drops the keys of lists of objects: only the records in which they are empty list those.
func withoutEmptyLists(tallies []*tally) []*tally {
	return slices.DeleteFunc(slices.Clone(tallies), func(outer *tally) bool {
		holdsNothing := outer.Traits.has(inDocument) && outer.Unreadable.Count == 0 && outer.holdsOnlyNulls()
		return holdsNothing && slices.ContainsFunc(tallies, func(t *tally) bool { return t.isWithin(outer) })
	})
}

func (t *tally) holdsOnlyNulls() bool {
	return t.whole().Traits&^null == 0 && !t.Traits.has(storedText|storedFile)
}

func (s *surveyor) admitsPath(key spec.Key) bool {
	if s.byKey[key] == nil {
		s.paths++
		s.TooManyPaths = s.paths > maxPaths
	}
	return !s.TooManyPaths
}

// recountLists reads by name the lists in documents that some records seem to lack. A record lists only the
// paths that it has, but each of its objects that lacks a key gives that key's list a null.
func recountLists(ctx context.Context, in Input, found *survey) error {
	var lists []*tally
	var readings []reading
	for _, t := range found.Tallies {
		if t.Traits.has(inDocument) && len(t.Axes) > 0 && t.Present < in.Data.Len()-found.Unreadable.Count {
			lists = append(lists, t)
			readings = append(readings, t.Reading)
		}
	}
	if lists == nil {
		return nil
	}
	named, err := surveyOf(ctx, in, readings)
	if err != nil {
		return err
	}
	for i, t := range lists {
		named.Tallies[i].Traits |= t.Traits & (inDocument | nested)
		named.Tallies[i].Position = t.Position
		*t = *named.Tallies[i]
		if named.Unreadable.Count > found.Unreadable.Count {
			t.Unreadable = named.Unreadable
		}
	}
	return nil
}

// leaveOutUnsoundPaths drops each path into a document at which some record would fail.
func leaveOutUnsoundPaths(proposals []*proposal) {
	for _, p := range proposals {
		if !p.Traits.has(inDocument) {
			continue
		}
		for _, other := range proposals {
			switch {
			case other.Unreadable.Count > 0 && (other == p || p.isWithin(other.tally)):
				p.leftOut = fmt.Sprintf("%d records have no readable %v; the first: %v",
					other.Unreadable.Count, other.key(), other.Unreadable.first())
			case other.isWithin(p.tally):
				p.leftOut = "it holds an object in some records and a value in others"
			}
		}
	}
}

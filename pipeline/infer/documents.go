package infer

import (
	"context"
	"fmt"
	"strings"

	"batchwell/pipeline/spec"
)

// Documents with more paths than this have data for keys.
const maxPaths = 256

func isPathInto(document string, key spec.Key) bool {
	return document != "" && strings.HasPrefix(key.Name, document+".")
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
		*t = *named.Tallies[i]
		t.Traits |= inDocument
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
			case other.Unreadable.Count > 0 && (other == p || isPathInto(other.key().Name, p.key())):
				p.leftOut = fmt.Sprintf("%d records have no readable %v; the first: %v",
					other.Unreadable.Count, other.key(), other.Unreadable.first())
			case isPathInto(p.key().Name, other.key()):
				p.leftOut = "it holds an object in some records and a value in others"
			}
		}
	}
}

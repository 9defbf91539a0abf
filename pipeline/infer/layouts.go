package infer

import (
	"slices"
	"strings"

	"batchwell/pipeline/fault"
)

// mixedLayouts finds keys that divide the records between them: each has one and lacks the others. Either they are
// two names for one thing, or records have come apart, and stand-ins would be served for data that is there.
// Beside a key that all records have, only like values that each occur more than once count.
func mixedLayouts(proposals []*proposal) []*proposal {
	var all slots
	var partial []*proposal
	anchored := false
	for _, p := range proposals {
		if !p.field.Name {
			all.merge(p.Sampled)
		}
		if p.finding.Missing > 0 && !p.Traits.has(inDocument) && (p.required() || p.feature.Default != nil) {
			partial = append(partial, p)
		}
		anchored = anchored || p.finding.Missing == 0 && !p.field.Name
	}
	for _, first := range partial {
		var group []*proposal
		var covered slots
		for _, p := range slices.Concat([]*proposal{first}, partial) {
			alike := p.finding.Kind == first.finding.Kind && p.feature.DType == first.feature.DType && p.Present > 1
			if (alike || !anchored) && p.Sampled != (slots{}) && !covered.meets(p.Sampled) {
				group = append(group, p)
				covered.merge(p.Sampled)
			}
		}
		if len(group) > 1 && covered == all {
			return group
		}
	}
	return nil
}

// leaveOutStrays drops each key, such as the md of a shard's README.md, whose only record is skipped anyway:
// it lacks something that most records have and nothing stands in for.
func leaveOutStrays(proposals []*proposal, records int64) {
	for _, usual := range proposals {
		if !usual.required() || usual.Present*2 <= records {
			continue
		}
		for _, p := range proposals {
			if p.Present == 1 && p.Sampled != (slots{}) && !usual.Sampled.meets(p.Sampled) {
				p.leftOut = "the only record that has it lacks " + usual.key().String()
			}
		}
	}
}

func layoutsDiffer(group []*proposal) *fault.Error {
	var names []string
	for _, p := range group {
		names = append(names, p.name())
	}
	const detail = "the records are of several kinds: each has just one of %s, so the others would be made up"
	return fault.New(fault.BadData, "missing_key", detail, fault.List(names)).
		WithHint(`let "files" name records of one kind, with all of a sample's members under one base name; `+
			`or give "features", with "from": %s if these are one thing, or else a "default" for each; `+
			`or give the "features" of one kind, and "on_error": "skip" to leave out the others`,
			fault.Quote(strings.Join(names, ";")))
}

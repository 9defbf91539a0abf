package pipeline

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// entryOverhead is about what a vocabulary's maps and list take for a value, beyond its text.
const entryOverhead = 96

// collectVocabulary asks from for the values of a feature, unless its files state them.
func (c *compiler) collectVocabulary(from *compiler, name string) error {
	f := c.plan.Spec.Features[name]
	rules := f.Vocabulary.Collection
	classes := statedClasses(from.plan.Source.Schema(), f)
	prunes := rules.MinCount != nil || rules.MaxSize != nil
	if classes != nil && !prunes && from.plan.Order.Subset == nil {
		c.collected[name] = spec.Vocabulary{List: classes}
		return nil
	}
	bound := c.engine.config.Limits.Vocabulary
	found := &tally{name: name, feature: f, counts: map[string]int64{}, account: from.account, bound: bound}
	if prunes {
		found.bound.Max = math.MaxInt64 // Memory alone bounds the values that are left out.
	}
	from.askOfChosen(&column.Column{
		Key: feature.KeysKey(f), NewSummary: column.NewCounts, Bind: found.bind, Take: found.take,
	})
	from.afterColumns = append(from.afterColumns, func() error {
		vocabulary := spec.Vocabulary{List: found.frequent(rules), Integers: !found.hasStrings}
		sortValues(vocabulary, classes)
		c.collected[name] = vocabulary
		if err := c.checkVocabulary(from, found, vocabulary.List, bound); err != nil {
			return fault.From(err).At(fault.Place{Feature: name})
		}
		return nil
	})
	return nil
}

func (c *compiler) checkVocabulary(from *compiler, found *tally, values []string, bound limit.Limit) error {
	switch {
	case len(values) == 0 && len(found.counts) > 0:
		return fault.New(fault.BadData, "empty_vocabulary", "none of the %d values occurs min_count times",
			len(found.counts)).WithHint(`lower "min_count"`)
	case len(values) == 0 && c.plan.Order.Records > 0:
		return fault.New(fault.BadData, "empty_vocabulary",
			"the vocabulary's records hold no strings or integers under %v", found.feature.From).
			WithHint(`check "from", and the vocabulary's "files" and "split"`)
	}
	if err := bound.Check(int64(len(values))); err != nil || from == c {
		return err
	}
	size := 0
	for _, value := range values {
		size += len(value) + entryOverhead
	}
	return c.account.Charge("the vocabulary", int64(size))
}

func statedClasses(schema record.Schema, f *spec.Feature) []string {
	for _, field := range slices.Concat(schema.Fields, schema.Unlisted) {
		if len(f.From) == 1 && field.Key == f.From[0] && f.Separator == "" {
			return field.Classes
		}
	}
	return nil
}

// frequent lists the values that the rules keep. Of those as frequent as each other, the lowest are kept.
func (t *tally) frequent(rules spec.Collection) []string {
	values := slices.AppendSeq([]string{}, maps.Keys(t.counts))
	if rules.MinCount != nil {
		values = slices.DeleteFunc(values, func(value string) bool { return t.counts[value] < *rules.MinCount })
	}
	if rules.MaxSize == nil || int64(len(values)) <= *rules.MaxSize {
		return values
	}
	byValue := compareValues(!t.hasStrings)
	slices.SortFunc(values, func(a, b string) int {
		if t.counts[a] != t.counts[b] {
			return cmp.Compare(t.counts[b], t.counts[a])
		}
		return byValue(a, b)
	})
	return slices.Clone(values[:*rules.MaxSize])
}

// sortValues keeps stated classes in their own order.
func sortValues(vocabulary spec.Vocabulary, classes []string) {
	slices.SortFunc(vocabulary.List, compareValues(vocabulary.Integers))
	if classes == nil {
		return
	}
	ranks := map[string]int{}
	for i, name := range classes {
		ranks[name] = i - len(classes)
	}
	slices.SortStableFunc(vocabulary.List, func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
}

func compareValues(areIntegers bool) func(a, b string) int {
	if !areIntegers {
		return cmp.Compare[string]
	}
	return func(a, b string) int {
		first, _ := strconv.ParseInt(a, 10, 64)
		second, _ := strconv.ParseInt(b, 10, 64)
		return cmp.Compare(first, second)
	}
}

// publishVocabularies gives the plan every vocabulary, and its cursors a digest of all the ids.
// The digest does not depend on how they are written, so a collected one can be pinned as a list.
func (c *compiler) publishVocabularies() {
	c.plan.Vocabularies = map[string]spec.Vocabulary{}
	for name, f := range c.plan.Spec.Features {
		if f.Vocabulary == nil {
			continue
		}
		vocabulary := *f.Vocabulary
		if vocabulary.Files != nil {
			vocabulary = c.collected[name]
		}
		c.plan.Vocabularies[name] = vocabulary
		for value, id := range vocabulary.All() {
			c.plan.Order.Vocabularies += int64(xxh3.HashStringSeed(value, uint64(id)))
		}
	}
}

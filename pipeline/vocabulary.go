package pipeline

import (
	"maps"
	"slices"
	"sync"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// entryOverhead is about what a vocabulary's maps and list take for a value, beyond its text.
const entryOverhead = 96

// collectVocabularies gathers the sorted distinct values for each vocabulary that names files.
func (c *compiler) collectVocabularies() error {
	c.vocabularies = map[string][]string{}
	for _, files := range c.files.vocabularies {
		data, err := c.engine.library.OpenFor(c.ctx, files.selection, c.spec.Keys(), c.indexed)
		if err != nil {
			return err
		}
		err = c.collectFrom(data, files.features)
		data.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// distinct is the values seen so far for one feature.
type distinct struct {
	name   string
	mu     sync.RWMutex
	values map[string]struct{}
}

func (c *compiler) collectFrom(data record.Source, names []string) error {
	var keys []spec.Key
	var sets, setOfKey []*distinct
	for _, name := range names {
		set, from := &distinct{name: name, values: map[string]struct{}{}}, c.spec.Features[name].From
		sets, keys, setOfKey = append(sets, set), append(keys, from...), append(setOfKey, slices.Repeat([]*distinct{set}, len(from))...)
	}
	visit := func(_ int64, values []record.Value) error {
		for i := range values {
			if err := c.collect(setOfKey[i], &values[i]); err != nil {
				return fault.From(err).At(fault.Place{Feature: setOfKey[i].name})
			}
		}
		return nil
	}
	if err := c.scanner.Values(c.ctx, data, keys, func() func(int64, []record.Value) error { return visit }); err != nil {
		return err
	}
	for _, set := range sets {
		if len(set.values) == 0 && c.data.Len() > 0 {
			return fault.New(fault.BadData, "empty_vocabulary", "the vocabulary's files hold no strings under %v", c.spec.Features[set.name].From).
				WithHint(`check "from" and the vocabulary's "files"; integers need no vocabulary`).At(fault.Place{Feature: set.name})
		}
		c.vocabularies[set.name] = slices.Sorted(maps.Keys(set.values))
	}
	return nil
}

func (c *compiler) collect(set *distinct, v *record.Value) error {
	if v.Kind != record.Bytes && v.Kind != record.Text {
		return nil
	}
	for _, text := range v.Bytes {
		isNoValue := v.Kind == record.Text && (v.Notation.MissingString(text) || len(text) == 0 && len(c.spec.Features[set.name].Shape) > 0)
		if isNoValue || set.has(text) {
			continue
		}
		if err := c.add(set, text); err != nil {
			return err
		}
	}
	return nil
}

func (d *distinct) has(text []byte) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	_, known := d.values[string(text)]
	return known
}

func (c *compiler) add(set *distinct, text []byte) error {
	if err := c.hold("the vocabulary", int64(len(text))+entryOverhead); err != nil {
		return err
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	set.values[string(text)] = struct{}{}
	if bound := c.engine.config.Limits.Vocabulary; int64(len(set.values)) > bound.Max {
		return bound.Exceeded()
	}
	return nil
}

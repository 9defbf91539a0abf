package pipeline

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// entryOverhead is about what a vocabulary's maps and list take for a value, beyond its text.
const entryOverhead = 96

// collectVocabularies finds the values of each vocabulary that names files.
// Those of the spec's own files join its pass.
func (c *compiler) collectVocabularies() error {
	c.collected = map[string][]string{}
	s := c.plan.Spec
	features := map[*listing.Selection][]string{}
	var all []*listing.Selection
	for _, name := range s.Names() {
		vocabulary := s.Features[name].Vocabulary
		if vocabulary == nil || vocabulary.Files == nil {
			continue
		}
		files := c.files.of(vocabulary.Files)
		if features[files] == nil {
			all = append(all, files)
		}
		features[files] = append(features[files], name)
	}
	for _, files := range all {
		if files == c.files.of(s.Files) {
			c.columns = append(c.columns, c.vocabularyColumns(c.plan.Source, features[files])...)
		} else if err := c.collectFrom(files, features[files]); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) collectFrom(files *listing.Selection, names []string) error {
	source, err := c.engine.library.Open(c.ctx, files, c.plan.Spec)
	if err != nil {
		return err
	}
	defer source.Close()
	return c.filler().Fill(c.ctx, source, c.vocabularyColumns(source, names))
}

// vocabularyColumns makes a column for each feature whose classes the files do not state.
func (c *compiler) vocabularyColumns(source record.Source, names []string) (columns []*column.Column) {
	for _, name := range names {
		if classes := statedClasses(source.Schema(), c.plan.Spec.Features[name]); classes != nil {
			c.collected[name] = classes
		} else {
			columns = append(columns, c.distinctValues(name))
		}
	}
	return columns
}

func statedClasses(schema record.Schema, f *spec.Feature) []string {
	for _, field := range schema.Fields {
		if len(f.From) == 1 && field.Key == f.From[0] && f.Separator == "" {
			return field.Classes
		}
	}
	return nil
}

func (c *compiler) distinctValues(name string) *column.Column {
	f := c.plan.Spec.Features[name]
	place := fault.Place{Feature: name}
	bound := c.engine.config.Limits.Vocabulary
	values := map[string]struct{}{}
	c.afterColumns = append(c.afterColumns, func() error {
		if len(values) == 0 && c.plan.Order.Records > 0 {
			return fault.New(fault.BadData, "empty_vocabulary", "the vocabulary's files hold no strings under %v",
				f.From).
				WithHint(`check "from" and the vocabulary's "files"; integers need no vocabulary`).At(place)
		}
		c.collected[name] = slices.AppendSeq([]string{}, maps.Keys(values))
		slices.Sort(c.collected[name])
		return nil
	})
	take := func(_ int64, segment []byte) error {
		for text := range column.Texts(segment) {
			if _, known := values[string(text)]; known {
				continue
			}
			if int64(len(values)) >= bound.Max {
				return bound.Exceeded().At(place)
			}
			if err := c.account.Charge("the vocabulary", int64(len(text))+entryOverhead); err != nil {
				return fault.From(err).At(place)
			}
			values[string(text)] = struct{}{}
		}
		return nil
	}
	bind := func(source record.Source, _ stream.Scope) (column.Derive, error) {
		reader, err := source.NewReader(f.From, nil)
		collector := &keyCollector{name: name, feature: f, schema: source.Schema(), reader: reader, bound: bound}
		return collector.derive, err
	}
	return &column.Column{Key: feature.KeysKey(f), Bind: bind, Take: take}
}

// keyCollector finds a feature's vocabulary keys, for one goroutine.
type keyCollector struct {
	name    string
	feature *spec.Feature
	schema  record.Schema
	reader  record.Reader
	bound   limit.Limit
	keys    [][]byte
}

func (k *keyCollector) derive(loaded int, _ int64, draft *column.Draft) error {
	values, err := stream.ValuesOf(k.reader, loaded)
	for i := range values {
		if err := k.add(&values[i], draft); err != nil {
			return fault.From(err).At(fault.Place{Feature: k.name}).At(k.reader.PlaceOf(loaded, i, 0))
		}
	}
	return err
}

func (k *keyCollector) add(v *record.Value, draft *column.Draft) (err error) {
	k.keys, err = feature.AppendKeys(k.keys[:0], k.feature, k.schema, v)
	if err != nil {
		return err
	}
	for _, key := range k.keys {
		count, err := draft.Add(key)
		if err != nil {
			return err
		}
		if int64(count) > k.bound.Max {
			return k.bound.Exceeded()
		}
	}
	return nil
}

// publishVocabularies gives the plan every vocabulary, and its cursors a digest of all the ids.
// The digest does not depend on how they are written, so a collected one can be pinned as a list.
func (c *compiler) publishVocabularies() {
	c.plan.Vocabularies = map[string]spec.Vocabulary{}
	var digest uint64
	for name, f := range c.plan.Spec.Features {
		if f.Vocabulary == nil {
			continue
		}
		vocabulary := *f.Vocabulary
		if vocabulary.Files != nil {
			vocabulary = spec.Vocabulary{List: c.collected[name]}
		}
		c.plan.Vocabularies[name] = vocabulary
		for id, value := range vocabulary.List {
			digest += xxh3.HashStringSeed(value, uint64(id))
		}
		for value, id := range vocabulary.IDs {
			digest += xxh3.HashStringSeed(value, uint64(id))
		}
	}
	c.plan.Order.Vocabularies = int64(digest)
}

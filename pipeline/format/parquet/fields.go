package parquet

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// noLabel is the id of a ClassLabel that has none.
const noLabel = json.Number("-1")

// schemaOf reads a footer's schema, or gives that of another file which has the same.
func (s *source) schemaOf(footer *meta.FileMetaData) (*schema, error) {
	if len(footer.Schema) == 0 {
		return nil, damage("it has no schema")
	}
	account := s.Keep.NewAccount()
	defer account.Close()
	var size int64
	walk := schemaWalk{rest: footer.Schema[1:], nesting: s.Limits.Nesting, charge: func(n int64) error {
		size += n
		return account.Charge("a Parquet schema", n)
	}}
	walk.nesting.Max = min(walk.nesting.Max, maxLevel-1)
	if err := walk.children(&footer.Schema[0], leaf{}, named, 0); err != nil {
		return nil, err
	}
	features := featuresOf(footer)
	identity := format.NewHasher().Add(features, 0)
	for _, l := range walk.leaves {
		identity.Add(l.name, int64(l.steps)).Add(string(l.lists), int64(l.defined))
		identity.Add(fmt.Sprint(l.elementType, l.mapped != nil), 0)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if known := s.schemas[identity.Sum()]; known != nil {
		return known, nil
	}
	// Decoded JSON takes up to this many times its text.
	const jsonGrowth = 16
	if err := s.memory.Charge("a Parquet schema", size+jsonGrowth*int64(len(features))); err != nil {
		return nil, err
	}
	made := newSchema(walk.leaves)
	made.findImages()
	if err := made.findClasses(features); err != nil {
		return nil, err
	}
	s.schemas[identity.Sum()] = made
	return made, nil
}

// listFields offers the columns of all files. Whether those agree on one is checked when it is asked for.
func (s *source) listFields() {
	s.fields = []record.Field{}
	seen := map[*schema]bool{}
	listed := map[string]bool{}
	for _, f := range s.files {
		if seen[f.schema] || f.rows == 0 && s.Len() > 0 {
			continue
		}
		seen[f.schema] = true
		s.models = append(s.models, f)
		for _, name := range f.schema.names {
			if !listed[name] {
				listed[name] = true
				s.fields = append(s.fields, fieldOf(name, f.schema.byName[name]))
			}
		}
	}
}

func fieldOf(name string, l *leaf) record.Field {
	field := record.Field{Key: spec.Named(name), Classes: l.classes, Name: l.meaning == texts}
	if l.classes == nil {
		return field
	}
	field.Feature = &spec.Feature{DType: tensor.Int64, Vocabulary: &spec.Vocabulary{List: l.classes}, Default: noLabel}
	if len(l.lists) > 0 {
		field.Feature.Shape = slices.Repeat(tensor.Shape{-1}, len(l.lists))
		field.Feature.Pad = noLabel
	}
	return field
}

// agree refuses a key that two files do not have alike. A column of only nulls agrees with any.
func agree(name string, f, other *shard, l, otherLeaf *leaf) error {
	switch {
	case l == nil || otherLeaf == nil:
	case l.meaning == nulls || otherLeaf.meaning == nulls:
		return nil
	case l.meaning != otherLeaf.meaning || len(l.lists) != len(otherLeaf.lists):
	case slices.Equal(l.classes, otherLeaf.classes):
		return nil
	}
	return fault.New(fault.BadData, "schema_mismatch",
		"the files' schemas disagree: the column %s %s in %s, but %s in %s",
		fault.Quote(name), holding(l), fault.Quote(f.info.Path), holding(otherLeaf), fault.Quote(other.info.Path)).
		WithHint(`narrow "files" to those of one schema, write them again with one, ` +
			`or give "features" that leave this column out`).
		At(fault.Place{File: f.info.Path, Record: new(f.first)})
}

func holding(l *leaf) string {
	if l == nil {
		return "is absent"
	}
	text := "holds " + strings.Repeat("lists of ", len(l.lists))
	if l.classes != nil {
		return text + "the classes " + fault.List(l.classes)
	}
	return text + string(l.meaning)
}

package feature

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/dgryski/go-farm"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// labels serves the ids that a vocabulary or a hash gives to strings and integers.
type labels struct {
	caster
	// ids is empty with a hash, and when only lengths are wanted.
	ids map[string]int64
	// scalar is true if putScalars applies.
	scalar bool
}

func compileLabels(s *Set, f *feature) (kind, error) {
	l := &labels{caster: newCaster(f)}
	l.scalar = len(f.Shape) == 0 && !f.Serialized && l.offsets == nil && l.mean == nil
	switch {
	case f.Hash != nil:
		if !f.DType.PutInt(make([]byte, widestSize), *f.Hash-1) {
			return nil, invalid("%v cannot hold the ids of %d buckets", f.DType, *f.Hash).
				WithHint(`set "dtype" to "int64"`)
		}
	case f.Vocabulary.Files != nil:
		collected := s.env.Vocabularies[f.layout.Name]
		l.ids = maps.Collect(collected.All())
	case f.Vocabulary.IDs != nil:
		l.ids = f.Vocabulary.IDs
	default:
		l.ids = maps.Collect(f.Vocabulary.All())
	}
	return l, f.compileLiterals(tensor.String, l.parseDefault, l.parseAppended)
}

func measuredLabels(s *spec.Spec, f *spec.Feature) *spec.Feature {
	measured := measuredNumbers(s, f)
	measured.Vocabulary = &spec.Vocabulary{Integers: f.Hash != nil || f.Vocabulary.Integers}
	measured.Unknown = new(int64)
	return measured
}

// parseDefault takes strings of the vocabulary, or ids.
func (l *labels) parseDefault(elements []any) (literal, error) {
	if !slices.ContainsFunc(elements, isString) {
		return parseElements(elements, l.DType)
	}
	value, err := parseElements(elements, tensor.String)
	if err != nil {
		return value, err
	}
	keys := value.Text
	value.Tensor = tensor.Tensor{DType: widest(l.DType), Data: make([]byte, len(keys)*widestSize)}
	for i, key := range keys {
		id, known := l.lookUp(key, false)
		if !known {
			return value, l.notInVocabulary(key).WithHint(`make the default an id, such as -1, or set "unknown"`)
		}
		value.DType.PutInt(value.Data[i*widestSize:], id)
	}
	return value, nil
}

// parseAppended takes ids as they are served, and strings of the vocabulary, which the offset then moves.
func (l *labels) parseAppended(elements []any) (literal, error) {
	ids, err := l.parseDefault(elements)
	if err != nil || !slices.ContainsFunc(elements, isString) {
		return ids, err
	}
	served := tensor.Tensor{DType: l.DType, Data: make([]byte, ids.Len()*l.DType.Size())}
	return literal{Tensor: served}, l.cast(0, served.Data, l.DType.Size(), &ids.Tensor)
}

func isString(element any) bool {
	_, is := element.(string)
	return is
}

func (l *labels) extract(x *Extractor) error {
	if l.scalar && l.putScalars(x) {
		return nil
	}
	return x.extractStacked(l.feature, l)
}

func (l *labels) length(x *Extractor) (uint32, error) { return x.stackedLength(l.feature, l) }

func (l *labels) read(x *Extractor, source int, v *record.Value) error {
	v, err := x.opened(v)
	switch {
	case err != nil:
	case l.Serialized:
		err = x.readSerialized(l.feature, source, v, true)
	case holdsIntegers(v):
		err = x.readIntegerKeys(l.feature, source, v)
	default:
		err = x.readStrings(l.feature, source, v, l.lists)
	}
	if err != nil {
		return err
	}
	if l.sequence != nil {
		l.sequence.cut(l.feature, &x.part)
	}
	return l.number(x, l.hasCells(v) && !l.Serialized)
}

func (l *labels) lists(key []byte) bool {
	_, listed := l.ids[string(key)]
	return listed || len(l.ids) == 0 && l.Hash == nil
}

// number replaces the strings of x.part with their ids.
func (l *labels) number(x *Extractor, areCells bool) (err error) {
	p := &x.part
	keys := p.Text
	p.Text = nil
	p.DType = widest(l.DType)
	p.Data, err = x.buffers.Alloc(len(keys) * widestSize)
	if err != nil {
		return err
	}
	gaps := p.gaps
	for i, key := range keys {
		if len(gaps) > 0 && gaps[0] == i {
			gaps = gaps[1:]
			continue
		}
		id, known := l.lookUp(key, areCells)
		if !known {
			if areCells {
				x.blamedRow = x.cells.rows[i]
			}
			return l.notInVocabulary(key)
		}
		p.DType.PutInt(p.Data[i*widestSize:], id)
	}
	return nil
}

// lookUp tries a cell as it is, since a listed key may have spaces of its own, and then trimmed.
func (l *labels) lookUp(key []byte, isCell bool) (id int64, known bool) {
	if l.Hash != nil {
		return l.bucket(key, isCell), true
	}
	id, known = l.ids[string(key)]
	if !known && isCell {
		id, known = l.ids[string(bytes.TrimSpace(key))]
	}
	if !known && l.Unknown != nil {
		return *l.Unknown, true
	}
	return id, known
}

// bucket is what tf.strings.to_hash_bucket_fast gives.
func (l *labels) bucket(key []byte, isCell bool) int64 {
	if isCell {
		key = bytes.TrimSpace(key)
	}
	return int64(farm.Fingerprint64(key) % uint64(*l.Hash))
}

func (l *labels) notInVocabulary(key []byte) *fault.Error {
	const searched = 1000
	problem := fault.Content("unknown_value", "%s is not among the vocabulary's %d values", fault.Quote(key),
		len(l.ids)).
		WithHint(`add it to "vocabulary", or set "unknown" to the id for unlisted values`)
	if len(l.ids) > searched {
		return problem
	}
	if near := fault.Near(string(key), slices.Sorted(maps.Keys(l.ids))); near != "" {
		problem.Detail += fmt.Sprint("; the nearest is ", fault.Quote(near))
	}
	return problem
}

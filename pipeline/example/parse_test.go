package example

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"batchwell/pipeline/example/examplepb"
	"batchwell/pipeline/example/exampletest"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/tensor"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

var recordLimit = limit.Defaults().Record

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func key(name string) []byte { return field(1, []byte(name)) }

func packed(values ...byte) []byte { return field(3, field(1, values)) }

func show(f Feature) string {
	return fmt.Sprintf("%s %q %x %v %v %v", f.Kind, f.Bytes, tensor.BytesOf(f.Floats), f.Ints, f.Sequence, f.Steps)
}

// handWritten has records that Marshal would never write, and the value of "a" in each.
var handWritten = map[string]struct {
	record []byte
	want   Feature
}{
	"empty record":     {nil, Feature{}},
	"missing key":      {field(1, field(1, key("b"), field(2, packed(1)))), Feature{}},
	"no kind":          {field(1, field(1, key("a"), field(2))), Feature{}},
	"empty list":       {field(1, field(1, key("a"), field(2, field(3)))), Feature{Kind: Ints}},
	"value before key": {field(1, field(1, field(2, packed(7)), key("a"))), Feature{Kind: Ints, Ints: []int64{7}}},
	"last key wins": {field(1, field(1, key("a"), field(2, packed(1))), field(1, key("a"), field(2, packed(2)))),
		Feature{Kind: Ints, Ints: []int64{2}}},
	"joined examples": {slices.Concat(field(1, field(1, key("a"), field(2, packed(1)))),
		field(1, field(1, key("a"), field(2)))), Feature{}},
	"unpacked integers": {field(1,
		field(1, key("a"), field(2,
			field(3, []byte{8, 5}, field(1, []byte{6}), []byte{8, 7})))), Feature{Kind: Ints, Ints: []int64{5, 6, 7}}},
	"unpacked floats": {field(1, field(1, key("a"), field(2, field(2, []byte{13, 0, 0, 0x80, 0x3f})))),
		Feature{Kind: Floats, Floats: []float32{1}}},
	"last kind wins": {field(1, field(1, key("a"), field(2, packed(1), field(1, key("x"))))),
		Feature{Kind: Bytes, Bytes: [][]byte{[]byte("x")}}},
	"unknown field": {slices.Concat([]byte{0x48, 1}, field(1, field(1, key("a"), field(2, packed(3))))),
		Feature{Kind: Ints, Ints: []int64{3}}},
	"uneven steps": {
		exampletest.MarshalSequence(nil, map[string][]any{"a": {[]int64{1, 2}, nil, []int64{}, []int64{3}}}),
		Feature{Kind: Ints, Ints: []int64{1, 2, 3}, Sequence: true, Steps: []int{2, 0, 0, 1}},
	},
}

func TestWireForms(t *testing.T) {
	parser := NewParser([]string{"z", "a"}, recordLimit)
	for name, c := range handWritten {
		got, err := parser.Parse(c.record)
		if err != nil || show(got[1]) != show(c.want) || got[0].Kind != None {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct{ record, code string }{
		"text":          {"hello world", "not_example"},
		"other message": {"\x18\x05", "not_example"},
		"tensor":        {string(exampletest.MarshalTensor(tensor.OfInt64([]int64{1}, 1))), "not_example"},
		"cut":           {string(Marshal(map[string]any{"a": []int64{1}})[:8]), "not_example"},
		"odd floats": {string(field(1, field(1, key("a"), field(2, field(2, field(1, []byte{1, 2, 3})))))),
			"not_example"},
		"mixed steps": {string(exampletest.MarshalSequence(nil, map[string][]any{"a": {[]int64{1}, []float32{1}}})),
			"mixed_steps"},
	} {
		_, err := NewParser([]string{"a"}, recordLimit).Parse([]byte(c.record))
		if e := fault.From(err); e.Code != c.code || !e.Skippable {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDecodedListsAreBounded(t *testing.T) {
	parser := NewParser([]string{"a", "b"}, limit.Limit{Max: 800})
	for _, features := range []map[string]any{{"a": make([]int64, 101)}, {"a": make([][]byte, 34)},
		{"a": make([]int64, 60), "b": make([]int64, 60)}} {
		if _, err := parser.Parse(Marshal(features)); fault.From(err).Kind != fault.TooLarge {
			t.Errorf("%v: got %v", features, err)
		}
	}
	if _, err := parser.Parse(Marshal(map[string]any{"a": slices.Repeat([]int64{-1}, 100)})); err != nil {
		t.Error(err)
	}
}

func TestKeyInContextAndLists(t *testing.T) {
	record := exampletest.MarshalSequence(map[string]any{"a": []int64{1}}, map[string][]any{"a": {[]int64{2}}})
	keys := Keys(record)
	if !slices.Equal(keys, []string{"a", "context:a"}) {
		t.Fatal(keys)
	}
	if got, err := NewParser(keys, recordLimit).Parse(record); err != nil || got[0].Ints[0] != 2 ||
		got[1].Ints[0] != 1 {
		t.Fatal(got, err)
	}
}

func TestVarintsMatchPlainDecoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.SampledFrom([]int{7, 15, 28, 29, 64}).Draw(t, "bits")
		var run []byte
		for range rapid.IntRange(0, 200).Draw(t, "count") {
			run = protowire.AppendVarint(run, rapid.Uint64Max(1<<bits-1).Draw(t, "value"))
		}
		run = append(run, bytes.Repeat([]byte{0x80}, rapid.SampledFrom([]int{0, 0, 0, 1, 70}).Draw(t, "unended"))...)
		run = bytes.Repeat(run, rapid.SampledFrom([]int{1, 1, 30}).Draw(t, "times"))
		want, wantOK := appendEach([]int64{9}, run)
		for _, decode := range []func([]int64, []byte) ([]int64, bool){appendVarints, appendWindows} {
			if got, ok := decode([]int64{9}, run); ok != wantOK || ok && !slices.Equal(got, want) {
				t.Fatalf("got %v %v, want %v %v", got, ok, want, wantOK)
			}
		}
	})
}

func (f *Feature) addGenerated(feature *examplepb.Feature) {
	switch kind := feature.GetKind().(type) {
	case *examplepb.Feature_BytesList:
		f.Kind, f.Bytes = Bytes, append(f.Bytes, kind.BytesList.GetValue()...)
	case *examplepb.Feature_FloatList:
		f.Kind, f.Floats = Floats, append(f.Floats, kind.FloatList.GetValue()...)
	case *examplepb.Feature_Int64List:
		f.Kind, f.Ints = Ints, append(f.Ints, kind.Int64List.GetValue()...)
	}
}

func generatedFeatures(message *examplepb.SequenceExample) map[string]Feature {
	features := map[string]Feature{}
	for name, feature := range message.GetContext().GetFeature() {
		var f Feature
		f.addGenerated(feature)
		features[name] = f
	}
	for name, list := range message.GetFeatureLists().GetFeatureList() {
		f := Feature{Sequence: true}
		for _, step := range list.GetFeature() {
			before := f.count()
			f.addGenerated(step)
			f.Steps = append(f.Steps, f.count()-before)
		}
		features[name] = f
	}
	return features
}

// FuzzExample requires that what both parsers accept reads the same, and that
// whatever the generated types write is accepted.
func FuzzExample(f *testing.F) {
	for _, c := range handWritten {
		f.Add(c.record)
	}
	f.Add(Marshal(map[string]any{"ids": tokens(rand.New(rand.NewPCG(1, 1))), "f": []float32{1, 2},
		"b": [][]byte{{1}, {}}}))
	f.Fuzz(func(t *testing.T, record []byte) {
		_, _ = NewParser(Keys(record), recordLimit).Parse(record)
		var message examplepb.SequenceExample
		if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(record, &message) != nil {
			return
		}
		want := generatedFeatures(&message)
		for i, form := range [][]byte{record, examplepb.Marshal(&message)} {
			keys := Keys(form)
			all, err := NewParser(keys, recordLimit).Parse(form)
			if err != nil {
				if i == 1 && fault.From(err).Code != "mixed_steps" {
					t.Fatal(err)
				}
				continue
			}
			if len(keys) < len(want) {
				t.Fatal(keys)
			}
			for k, name := range keys {
				if !strings.HasPrefix(name, ContextPrefix) && show(all[k]) != show(want[name]) {
					t.Fatalf("%q: got %s, want %s", name, show(all[k]), show(want[name]))
				}
			}
		}
	})
}

func tokens(dice *rand.Rand) []int64 {
	ids := make([]int64, 16+dice.IntN(240))
	for i := range ids {
		ids[i] = dice.Int64N(32000)
	}
	return ids
}

func BenchmarkTokens(b *testing.B) {
	dice, records := rand.New(rand.NewPCG(1, 1)), make([][]byte, 2048)
	for i := range records {
		records[i] = Marshal(map[string]any{"ids": tokens(dice), "label": []int64{1}})
	}
	parser := NewParser([]string{"ids", "label"}, recordLimit)
	for i := 0; b.Loop(); i++ {
		if _, err := parser.Parse(records[i%len(records)]); err != nil {
			b.Fatal(err)
		}
	}
}

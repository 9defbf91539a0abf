package column

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/work"
)

// counting has under each key that key and the record's number, modulo 7. Its key "broken" never parses.
type counting struct {
	record.Source
	parts  []record.Part
	loaded atomic.Int64
}

func newCounting(sizes ...int64) *counting {
	source := new(counting)
	for i, size := range sizes {
		source.parts = append(source.parts, record.Part{Version: record.Digest{byte(i), byte(i >> 8)}, Records: size})
	}
	return source
}

func (c *counting) Parts() []record.Part { return c.parts }

func (c *counting) Describe() record.Description { return record.Description{Bytes: c.Len()} }

func (c *counting) Len() (n int64) {
	for _, part := range c.parts {
		n += part.Records
	}
	return n
}

func (c *counting) NewReader(keys []spec.Key, _ []bool) (record.Reader, error) {
	return &countingReader{source: c, keys: keys}, nil
}

type countingReader struct {
	record.Reader
	source  *counting
	keys    []spec.Key
	records []int64
}

func (r *countingReader) Load(_ context.Context, records []int64, _ memory.Allocator) error {
	r.source.loaded.Add(int64(len(records)))
	r.records = records
	return nil
}

func (r *countingReader) Parse(i int) (values []record.Value, err error) {
	for _, key := range r.keys {
		if key.Name == "broken" {
			return nil, fault.Content("corrupt_record", "broken")
		}
		text := append([]byte(key.Name), byte('0'+r.records[i]%7))
		values = append(values, record.Value{Kind: record.Bytes, Bytes: [][]byte{text}})
	}
	return values, nil
}

func newFiller(t *testing.T) Filler {
	limits := limit.Defaults()
	resources := &stream.Resources{
		Pool: work.New(3), Memory: memory.NewBudget(64 << 20), Limits: limits,
		Decoders: picture.NewDecoders(picture.Config{Workers: 3, Memory: 1 << 20}),
	}
	t.Cleanup(func() {
		if used := resources.Memory.Used(); used != 0 {
			t.Errorf("%d bytes were not given back", used)
		}
	})
	store := derived.New(state.Open(t.TempDir(), limits.Inflated))
	return Filler{Scanner: stream.Scanner{Resources: resources}, Store: store}
}

func binding(key string, put func(number int64, text []byte, draft *Draft) error) Bind {
	return func(source record.Source, _ stream.Scope) (Derive, error) {
		reader, err := source.NewReader([]spec.Key{spec.Named(key)}, nil)
		return func(loaded int, number int64, draft *Draft) error {
			values, err := stream.ValuesOf(reader, loaded)
			if values == nil {
				return err
			}
			return put(number, values[0].Bytes[0], draft)
		}, err
	}
}

// fill derives the last digit under "a" and the texts under textKey, checks the digits, and counts the records read.
func fill(t *testing.T, filler Filler, source *counting, textKey string) (texts []string, loaded int64) {
	t.Helper()
	digits := make([]uint16, source.Len())
	numbers := &Column{Key: "digit 1", Width: 2}
	numbers.Bind = binding("a", func(number int64, text []byte, draft *Draft) error {
		draft.Set(number, uint64(text[1]-'0')+1000)
		return nil
	})
	numbers.Take = func(first int64, values []byte) error {
		_, err := binary.Decode(values, binary.LittleEndian, digits[first:][:len(values)/2])
		return err
	}
	distinct := &Column{Key: "texts 1 " + textKey, NewSummary: NewCounts}
	distinct.Bind = binding(textKey, func(number int64, text []byte, draft *Draft) error {
		return draft.Add(number, func(counts Summary) error { return counts.(*Counts).Add([][]byte{text}) })
	})
	distinct.Take = func(_ int64, values []byte) error {
		for text := range ReadCounts(values) {
			texts = append(texts, string(text))
		}
		return nil
	}
	source.loaded.Store(0)
	if err := filler.Fill(t.Context(), source, []*Column{numbers, distinct}); err != nil {
		t.Fatal(err)
	}
	for number, digit := range digits {
		if int(digit) != number%7+1000 {
			t.Fatalf("record %d has %d", number, digit)
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts), source.loaded.Load()
}

func TestOnePassFillsEveryColumnAndNoneIsRepeated(t *testing.T) {
	for _, sizes := range [][]int64{{3, 0, segmentRecords + 5, 40}, slices.Repeat([]int64{2}, manyParts+10)} {
		filler := newFiller(t)
		source := newCounting(sizes...)
		for _, want := range []int64{source.Len(), 0} {
			texts, loaded := fill(t, filler, source, "b")
			if fmt.Sprint(texts) != "[b0 b1 b2 b3 b4 b5 b6]" || loaded != want {
				t.Errorf("read %d records, want %d, and found %v", loaded, want, texts)
			}
		}
	}
}

func TestOnlyAChangedFileIsReadAgain(t *testing.T) {
	filler := newFiller(t)
	source := newCounting(10, 20, 30)
	fill(t, filler, source, "b")
	source.parts[1].Version[15]++
	if _, loaded := fill(t, filler, source, "b"); loaded != 20 {
		t.Errorf("read %d records", loaded)
	}
}

func TestAFaultInOneColumnLeavesTheOthersRight(t *testing.T) {
	if texts, _ := fill(t, newFiller(t), newCounting(50), "broken"); texts != nil {
		t.Errorf("found %v", texts)
	}
}

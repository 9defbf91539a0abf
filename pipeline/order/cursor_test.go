package order

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
)

func signed(raw []byte) string {
	return cursorText.EncodeToString(binary.LittleEndian.AppendUint32(raw[:len(raw):len(raw)], crc32.ChecksumIEEE(raw)))
}

func TestRefusals(t *testing.T) {
	type request struct {
		Data
		Params
	}
	data := Data{Records: 100, BatchSize: 8, Vocabularies: 5}
	text := stream(t, data, Params{Shuffle: new(true), Seed: new(int64(3)), Epoch: new(int64(2))})[1].Cursor
	for _, c := range []struct {
		kind   fault.Kind
		detail string
		change func(*request)
	}{
		{fault.Invalid, "shards must be at least 1", func(r *request) { r.Shards = 0 }},
		{fault.Invalid, "shards must be at most", func(r *request) { r.Shards = math.MaxInt64 }},
		{fault.Invalid, "shard must be at most 0", func(r *request) { r.Shard = 1 }},
		{fault.Invalid, "stride must", func(r *request) { r.Stride = 0 }},
		{fault.Invalid, "start must", func(r *request) { r.Start = -1 }},
		{fault.Invalid, "limit must", func(r *request) { r.Limit = new(int64(-1)) }},
		{fault.Invalid, "epoch must", func(r *request) { r.Epoch = new(int64(-1)) }},
		{fault.Invalid, "epochs must", func(r *request) { r.Epochs = new(int64(-1)) }},
		{fault.Invalid, "go past", func(r *request) { r.Epochs = new(int64(math.MaxInt64)) }},
		{fault.Invalid, "record 100", func(r *request) { r.Params.Records = []int64{100} }},
		{fault.Invalid, "bucketed step", func(r *request) { r.Lengths, r.Shards = someLengths(100), maxWindow }},
		{fault.Invalid, "seed is 4", func(r *request) { r.Seed = new(int64(4)) }},
		{fault.Invalid, "shuffle is false", func(r *request) { r.Shuffle = new(false) }},
		{fault.Invalid, "epoch is 3", func(r *request) { r.Epoch = new(int64(3)) }},
		{fault.Invalid, "end before", func(r *request) { r.Epoch, r.Epochs = new(int64(0)), new(int64(2)) }},
		{fault.Invalid, "another order", func(r *request) { r.Lengths = someLengths(100) }},
		{fault.Invalid, "another order", func(r *request) { r.Params.Records = []int64{1} }},
		{fault.Invalid, "version 3", func(r *request) { r.Cursor = signed([]byte{3, 0}) }},
		{fault.Changed, "other data", func(r *request) { r.Fingerprint[15] = 1 }},
		{fault.Changed, "other data", func(r *request) { r.Data.Records++ }},
		{fault.Changed, "edited", func(r *request) { r.Checksum[3] = 1 }},
		{fault.Changed, "other vocabularies", func(r *request) { r.Vocabularies++ }},
		{fault.Changed, "other data", func(r *request) { r.Subset = SplitShare(100, 0, 0.9) }},
	} {
		r := request{data, withDefaults(Params{Cursor: text})}
		c.change(&r)
		_, err := NewSchedule(r.Data, r.Params)
		if e := fault.From(err); e.Kind != c.kind || !strings.Contains(e.Detail, c.detail) || e.Hint == "" {
			t.Errorf("want %q, got %v", c.detail, err)
		}
	}
}

func TestEveryCutOrChangedCursorIsRefused(t *testing.T) {
	data := Data{Records: 100, BatchSize: 8}
	text := stream(t, data, Params{})[3].Cursor
	for i := range text {
		for _, damaged := range []string{text[:i] + string(text[i]^1) + text[i+1:], text[:i] + text[i+1:],
			text[:max(i, 1)]} {
			if _, err := NewSchedule(data,
				withDefaults(Params{Cursor: damaged})); fault.From(err).Code != "invalid_cursor" {
				t.Errorf("%q gave %v", damaged, err)
			}
		}
	}
}

// FuzzCursor signs its input, to reach what lies behind the checksum.
func FuzzCursor(f *testing.F) {
	plain := Data{Records: 700, BatchSize: 3, Subset: SplitShare(700, 0, 0.9)}
	bucketed := Data{Records: 700, BatchSize: 3, Lengths: someLengths(700)}
	for _, data := range []Data{plain, bucketed} {
		raw, _ := cursorText.DecodeString(stream(f, data, Params{Shuffle: new(true)})[5].Cursor)
		f.Add(raw[:len(raw)-crc32.Size], int64(0), int64(1), int64(2))
	}
	f.Fuzz(func(t *testing.T, raw []byte, start, stride, shards int64) {
		for _, data := range []Data{plain, bucketed} {
			for _, text := range []string{string(raw), signed(raw)} {
				s, err := NewSchedule(data,
					Params{Cursor: text, Start: start, Stride: stride, Shards: shards, Limit: new(int64(5))})
				if err != nil {
					continue
				}
				for step, ok := s.Next(); ok; step, ok = s.Next() {
					for _, record := range fill(s, step).Records {
						if record < 0 || record >= data.Records || !data.Subset.has(record) {
							t.Fatalf("served record %d", record)
						}
					}
					schedule(t, data, Params{Cursor: s.Cursor(step)})
				}
			}
		}
	})
}

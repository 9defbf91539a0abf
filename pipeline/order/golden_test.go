package order

import (
	"fmt"
	"reflect"
	"testing"

	"batchwell/pipeline/fault"
)

func secondBatch(t *testing.T, data Data) served {
	p := Params{Shuffle: new(true), Seed: new(int64(42)), Epoch: new(int64(3)), Limit: new(int64(2))}
	return stream(t, goldenData(data), p)[1]
}

func goldenData(data Data) Data {
	data.BatchSize = 6
	data.Fingerprint = [16]byte{1, 2, 3}
	data.Checksum = [16]byte{4}
	data.Vocabularies = 5
	return data
}

// Users' checkpoints and splits depend on these values. Changing one needs a new cursorVersion.
func TestGolden(t *testing.T) {
	second := func(data Data) []int64 { return secondBatch(t, data).Records }
	var inShare []string
	for _, value := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
		if InShare(SplitHash([]byte(value)), 0, 0.5) {
			inShare = append(inShare, value)
		}
	}
	for _, c := range []struct {
		got  any
		want string
	}{
		{secondBatch(t, Data{Records: 12}), "{3 1 [0 4 11 10 9 8] AgHkjfvIoPnho48BAFQGBhgEAAD4jLmB7ZT7wekBCuWsdD8}"},
		{second(Data{Records: 1000}), "[136 791 68 35 817 635]"},
		{second(Data{Records: 1_281_167}), "[287274 98898 764227 1232556 835190 1236618]"},
		{
			second(Data{Records: 1 << 40}),
			"[157868994178 149935578136 588828996833 383368714047 699886313794 936309067746]",
		},
		{second(Data{Records: 1000, Subset: SplitShare(1000, 0, 0.8)}), "[953 22 632 106 882 412]"},
		{second(Data{Records: 1000, Lengths: someLengths(1000)}), "[716 467 863 156 698 505]"},
		{members(SplitShare(20, 0.8, 1)), "[0 2 3 19]"},
		{members(SplitShare(100_000, 0.99995, 1)), "[24727 28836 39749 70093 86276]"},
		{inShare, "[b d f h]"},
		{Draw(42, 3, 17, "image"), "1424835079217090151"},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestVersion1CursorsResumeUnlessTheirRecordsWereMisread(t *testing.T) {
	for old, data := range map[string]Data{
		"AQHkjfvIoPnho48BAFQGBhgEAABanj6x":            {Records: 12},
		"AQHkvOOc9LHp-DwAVAYGGAQAABDqQz4":             {Records: 1000, Subset: SplitShare(1000, 0, 0.8)},
		"AQH_svmI9faasliivO_53baY2B1UBgYYBAzQD5TcC0A": {Records: 1000, Lengths: someLengths(1000)},
	} {
		data = goldenData(data)
		current := secondBatch(t, data).Cursor
		want := stream(t, data, Params{Cursor: current, Epochs: new(int64(2))})
		got := stream(t, data, Params{Cursor: old, Epochs: new(int64(2))})
		if len(got) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s resumed with %v, want %v", old, got, want)
		}

		data.Misread = "take this step"
		schedule(t, data, Params{Cursor: current})
		_, err := NewSchedule(data, withDefaults(Params{Cursor: old}))
		if problem := fault.From(err); problem.Code != "data_changed" || problem.Hint != data.Misread {
			t.Errorf("%s gave %v", old, err)
		}
	}
}

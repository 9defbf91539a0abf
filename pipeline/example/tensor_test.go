package example

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"batchwell/pipeline/example/examplepb"
	"batchwell/pipeline/example/exampletest"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/tensor"
)

var (
	tensorLimit = limit.Limit{Max: 1 << 10, What: "a tensor's size", Flag: "max-record"}
	someTensors = []tensor.Tensor{
		tensor.OfInt64([]int64{1, 2, 3, 4, 5, 6}, 2, 3),
		{DType: tensor.Float16, Shape: tensor.Shape{}, Data: []byte{0, 0x3c}},
		{DType: tensor.Bool, Shape: tensor.Shape{0, 5}},
		{DType: tensor.Bytes, Shape: tensor.Shape{2}, Text: [][]byte{[]byte("a"), {}}},
	}
)

func TestTensorsReadBack(t *testing.T) {
	for _, want := range someTensors {
		got, err := ParseTensor(exampletest.MarshalTensor(want), tensorLimit)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
}

func TestUnsignedTensorsWiden(t *testing.T) {
	got, err := ParseTensor(examplepb.Marshal(&examplepb.Tensor{Dtype: 17, Content: []byte{0xff, 0xff}}), tensorLimit)
	if err != nil || got.DType != tensor.Int32 || !slices.Equal(tensor.View[int32](got.Data), []int32{65535}) {
		t.Fatal(got, err)
	}
}

func TestBadTensors(t *testing.T) {
	for name, c := range map[string]struct {
		serialized []byte
		code       string
	}{
		"empty":         {nil, "bad_tensor"},
		"jpeg":          {[]byte("\xff\xd8\xff\xe0"), "bad_tensor"},
		"complex":       {examplepb.Marshal(&examplepb.Tensor{Dtype: 8, Content: make([]byte, 8)}), "bad_tensor"},
		"too few bytes": {exampletest.MarshalTensor(tensor.OfInt64([]int64{1}, 2)), "bad_tensor"},
		"huge shape":    {exampletest.MarshalTensor(tensor.OfInt64(nil, 1<<32, 1<<32)), "bad_tensor"},
		"unknown size":  {exampletest.MarshalTensor(tensor.OfInt64([]int64{1}, -1, -1)), "bad_tensor"},
		"too large":     {exampletest.MarshalTensor(tensor.OfInt64(make([]int64, 200), 200)), "limit_exceeded"},
	} {
		if _, err := ParseTensor(c.serialized, tensorLimit); fault.From(err).Code != c.code {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzTensor(f *testing.F) {
	for _, seed := range someTensors {
		f.Add(exampletest.MarshalTensor(seed))
	}
	f.Fuzz(func(t *testing.T, serialized []byte) {
		got, err := ParseTensor(serialized, tensorLimit)
		if err != nil {
			return
		}
		var want examplepb.Tensor
		if err := proto.Unmarshal(serialized, &want); err != nil {
			t.Fatal(err)
		}
		sameAxis := func(size int, axis *examplepb.Axis) bool { return int64(size) == axis.GetSize() }
		_, isWidened := widened[uint64(want.GetDtype())]
		if !slices.EqualFunc(got.Shape, want.GetShape().GetAxis(), sameAxis) ||
			!slices.EqualFunc(got.Text, want.GetStrings(), bytes.Equal) ||
			len(got.Data) != got.Shape.Elements()*got.DType.Size() || !isWidened &&
			!bytes.Equal(got.Data, want.GetContent()) {
			t.Fatalf("got %v, want %v", got, &want)
		}
	})
}

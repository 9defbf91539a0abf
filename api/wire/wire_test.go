package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/x448/float16"
	"pgregory.net/rapid"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/tensor"
)

func TestJSONBatch(t *testing.T) {
	want := `{"type":"batch","epoch":1,"index":2,"count":2,"cursor":"c",` +
		`"records":{"dtype":"int64","shape":[2],"data":[7,300]},` +
		`"features":{"labels":{"dtype":"int64","shape":[2,2],"data":[[4,-1],[1,2]],` +
		`"lengths":{"dtype":"int64","shape":[2],"data":[1,2]},` +
		`"item_lengths":{"dtype":"int64","shape":[0],"data":[]}}},` +
		`"skipped":[{"type":"about:blank","title":"Unprocessable Entity","status":422,` +
		`"code":"bad_image","detail":"cut","hint":"mend it","record":8}]}` + "\n"
	if got := string(encode(t, JSON, sample())); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFillerIsSentOnlyWithPaddedRemainders(t *testing.T) {
	b := sample()
	for _, format := range []Format{JSON, Msgpack} {
		if bytes.Contains(encode(t, format, b), []byte("filler")) {
			t.Errorf("%s has a filler that the batch lacks", format.Name)
		}
	}
	b.Filler = []bool{false, true}
	line := encode(t, JSON, b)
	if !bytes.Contains(line, []byte(`"filler":{"dtype":"bool","shape":[2],"data":[false,true]}`)) {
		t.Errorf("got %s", line)
	}
	var read map[string]any
	if err := msgpack.Unmarshal(encode(t, Msgpack, b), &read); err != nil {
		t.Fatal(err)
	}
	filler := read["filler"].(map[string]any)
	got := fmt.Sprintf("%v %v %v %v", filler["dtype"], filler["shape"], filler["data"], read["skipped"] != nil)
	if got != "bool [2] [0 1] true" {
		t.Errorf("got %s", got)
	}
}

func TestJSONNumbers(t *testing.T) {
	negativeZero := float32(math.Copysign(0, -1))
	pixels := tensor.Tensor{DType: tensor.Uint8, Shape: tensor.Shape{2, 1, 3}, Data: []byte{0, 10, 255, 1, 2, 3}}
	for want, values := range map[string]tensor.Tensor{
		`[false,true]`: vector[uint8](tensor.Bool, 0, 1),
		`[-9223372036854775808,9007199254740993]`: vector[int64](tensor.Int64, math.MinInt64, 1<<53+1),
		`[0.1,3,-0.0,1e-7]`:                       vector(tensor.Float32, 0.1, 3, negativeZero, 1e-7),
		`[3.4028235e+38,16777216]`:                vector[float32](tensor.Float32, math.MaxFloat32, 1<<24),
		`["NaN",5e-324]`:                          vector(tensor.Float64, math.NaN(), 5e-324),
		`["Infinity","-Infinity"]`:                vector(tensor.Float64, math.Inf(1), math.Inf(-1)),
		`[0.1,0.3333,65500]`:                      vector[uint16](tensor.Float16, 0x2e66, 0x3555, 0x7bff),
		`[6e-8,0.01563,"-Infinity"]`:              vector[uint16](tensor.Float16, 1, 0x2400, 0xfc00),
		`[0.1,3.14,-1]`:                           vector[uint16](tensor.BFloat16, 0x3dcd, 0x4049, 0xbf80),
		`[3.39e+38,"NaN"]`:                        vector[uint16](tensor.BFloat16, 0x7f7f, 0x7fc0),
		`[[[0,10,255]],[[1,2,3]]]`:                pixels,
		`[[],[]]`:                                 {DType: tensor.Uint8, Shape: tensor.Shape{2, 0, 3}},
	} {
		if got := encode(t, JSON, batchOf(values)); !bytes.HasSuffix(got, []byte(`"data":`+want+"}}}\n")) {
			t.Errorf("%s: want the data %s", got, want)
		}
	}
}

func TestEveryHalfReadsBack(t *testing.T) {
	for name, half := range map[string]struct {
		texts  *halfTexts
		narrow func(float32) uint16
	}{
		"float16": {float16Texts(), func(f float32) uint16 { return float16.Fromfloat32(f).Bits() }},
		"bfloat16": {bfloat16Texts(), func(f float32) uint16 {
			bits := math.Float32bits(f)
			return uint16((bits + 0x7fff + bits>>16&1) >> 16)
		}},
	} {
		for bits, text := range half.texts {
			if text[0] == '"' {
				continue
			}
			value, err := strconv.ParseFloat(text[:len(text)-1], 64)
			if err != nil || half.narrow(float32(value)) != uint16(bits) || len(text) > maxNumberText {
				t.Fatalf("%s %#x is written as %s", name, bits, text)
			}
		}
	}
}

// flatten checks that nested arrays have the shape, and lists their elements.
func flatten(t *rapid.T, nested any, shape tensor.Shape) (flat []string) {
	if len(shape) == 0 {
		return []string{fmt.Sprint(nested)}
	}
	if len(nested.([]any)) != shape[0] {
		t.Fatalf("%d elements on an axis of %d", len(nested.([]any)), shape[0])
	}
	for _, item := range nested.([]any) {
		flat = append(flat, flatten(t, item, shape[1:])...)
	}
	return flat
}

func isElement(value tensor.Tensor, i int, text string) bool {
	switch value.DType {
	case tensor.String:
		return text == string(value.Text[i])
	case tensor.Bytes:
		return text == base64.StdEncoding.EncodeToString(value.Text[i])
	case tensor.Uint8:
		return text == fmt.Sprint(value.Data[i])
	case tensor.Float32:
		read, _ := strconv.ParseFloat(text, 32)
		return fmt.Sprint(float32(read)) == fmt.Sprint(tensor.View[float32](value.Data)[i])
	case tensor.Float64:
		read, _ := strconv.ParseFloat(text, 64)
		return fmt.Sprint(read) == fmt.Sprint(tensor.View[float64](value.Data)[i])
	}
	var wide [8]byte
	size := value.DType.Size()
	copy(wide[8-size:], value.Data[i*size:])
	return text == fmt.Sprint(int64(binary.LittleEndian.Uint64(wide[:]))>>(64-8*size))
}

func TestJSONReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := tensors.Draw(t, "tensor")
		var message struct{ Features map[string]struct{ Data any } }
		decoder := json.NewDecoder(bytes.NewReader(encode(t, JSON, batchOf(value))))
		decoder.UseNumber()
		if err := decoder.Decode(&message); err != nil {
			t.Fatal(err)
		}
		for i, text := range flatten(t, message.Features["x"].Data, value.Shape) {
			if !isElement(value, i, text) {
				t.Fatalf("element %d is written as %q", i, text)
			}
		}
	})
}

func checkOpening(t rapid.TB, message []byte) {
	opensWithSize := message[0]&0xf0 == 0x80 && string(message[1:7]) == "\xa4size\xcf"
	if !opensWithSize || binary.BigEndian.Uint64(message[7:]) != uint64(len(message)) {
		t.Fatalf("a message of %d bytes opens with %x", len(message), message[:15])
	}
}

func TestMsgpackReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := &batch.Batch{Cursor: rapid.StringMatching(`\w{0,40}`).Draw(t, "cursor"), Records: []int64{1}}
		values := rapid.SliceOfN(tensors, 0, 3).Draw(t, "tensors")
		for i, value := range values {
			b.Features = append(b.Features, featureOf(fmt.Sprint("f", i), value))
		}
		message := encode(t, Msgpack, b)
		checkOpening(t, message)
		var read struct {
			Features map[string]struct {
				DType string             `msgpack:"dtype"`
				Shape []int              `msgpack:"shape"`
				Data  msgpack.RawMessage `msgpack:"data"`
			} `msgpack:"features"`
		}
		if err := msgpack.Unmarshal(message, &read); err != nil {
			t.Fatal(err)
		}
		for i, want := range values {
			name := fmt.Sprint("f", i)
			got := read.Features[name]
			var data []byte
			var texts [][]byte
			into := map[bool]any{false: &data, true: &texts}[want.DType.IsText()]
			err := msgpack.Unmarshal(got.Data, into)
			sameType := got.DType == want.DType.String() && slices.Equal(got.Shape, want.Shape)
			sameValues := bytes.Equal(data, want.Data) && slices.EqualFunc(texts, want.Text, bytes.Equal)
			if err != nil || !sameType || !sameValues {
				t.Fatalf("%s reads back as %v (%v)", name, got, err)
			}
			at := bytes.Index(message, append([]byte("\xa4data"), got.Data...)) + 10
			if !want.DType.IsText() && at%16 != 0 {
				t.Fatalf("%s starts at %d", name, at)
			}
		}
	})
}

func TestMsgpackCompanionsAndProblems(t *testing.T) {
	var read map[string]any
	if err := msgpack.Unmarshal(encode(t, Msgpack, sample()), &read); err != nil {
		t.Fatal(err)
	}
	labels := read["features"].(map[string]any)["labels"].(map[string]any)
	problem := read["skipped"].([]any)[0].(map[string]any)
	shapeOf := func(key string) any { return labels[key].(map[string]any)["shape"] }
	got := fmt.Sprint(read["count"], shapeOf("lengths"), shapeOf("item_lengths"), problem["status"], problem["record"])
	if got != "2 [2] [0] 422 8" {
		t.Errorf("got %s", got)
	}
}

func TestMsgpackDoesNotCopyLargeTensors(t *testing.T) {
	pixels := make([]byte, 1<<20)
	parts, err := Msgpack.Batch(batchOf(vector(tensor.Uint8, pixels...)), &rationed{left: 4096})
	if err != nil || len(parts) != 2 || &parts[1][0] != &pixels[0] {
		t.Errorf("%d parts, %v", len(parts), err)
	}
}

func TestMessage(t *testing.T) {
	fields := map[string]any{"records": int64(1<<53 + 1), "outputs": map[string]any{"b": []int{-1}, "a": "<"}}
	line, err := JSON.Message("header", fields)
	const want = `{"type":"header","outputs":{"a":"<","b":[-1]},"records":9007199254740993}` + "\n"
	if err != nil || string(line) != want {
		t.Errorf("got %s, %v", line, err)
	}
	message, err := Msgpack.Message("header", fields)
	var read map[string]any
	if err := errors.Join(err, msgpack.Unmarshal(message, &read)); err != nil {
		t.Fatal(err)
	}
	checkOpening(t, message)
	delete(read, "size")
	if got := fmt.Sprint(read); got != "map[outputs:map[a:< b:[-1]] records:9007199254740993 type:header]" {
		t.Errorf("got %s", got)
	}
}

func TestAllocatorFailure(t *testing.T) {
	text := bytes.Repeat([]byte("a"), 1000)
	texts := tensor.Tensor{DType: tensor.String, Shape: tensor.Shape{3000}, Text: slices.Repeat([][]byte{text}, 3000)}
	for _, format := range []Format{JSON, Msgpack} {
		for _, left := range []int{0, 2 << 20} {
			if _, err := format.Batch(batchOf(texts), &rationed{left}); !errors.Is(err, errNoMemory) {
				t.Errorf("%s with %d bytes: %v", format.Name, left, err)
			}
		}
	}
}

// recycled is an allocator that costs nothing.
type recycled struct{ piece [maxPiece]byte }

func (r *recycled) Alloc(n int) ([]byte, error) { return r.piece[:n], nil }

func BenchmarkBatch(b *testing.B) {
	pixels := make([]byte, 224*224*3)
	floats := make([]float32, 4096)
	for i := range pixels {
		pixels[i] = byte(uint32(i*i) * 2654435761 >> 24)
		floats[i%len(floats)] = float32(pixels[i]) / 255
	}
	for name, value := range map[string]tensor.Tensor{
		"image":  {DType: tensor.Uint8, Shape: tensor.Shape{1, 224, 224, 3}, Data: pixels},
		"floats": {DType: tensor.Float32, Shape: tensor.Shape{1024, 4}, Data: tensor.BytesOf(floats)},
	} {
		for _, format := range []Format{JSON, Msgpack} {
			b.Run(name+"/"+format.Name, func(b *testing.B) {
				alloc := &recycled{}
				one := batchOf(value)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := format.Batch(one, alloc); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

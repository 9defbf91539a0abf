package api

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

// message is any message of a stream, as a client in either format sees it.
type message struct {
	Type, Cursor, Decoder, Mode             string
	Epoch, Index, Count, Batches, Remaining int
	Done, Total, Bad                        int
	Records, Skipped                        any
	Features                                map[string]*array
	Error                                   problem
	// Tensors has those beside a batch's features.
	Tensors map[string]*array `json:"-"`
}

type array struct {
	DType   string
	Shape   []int
	Data    any
	Lengths *array
}

// values lists the elements, numbers as float64.
func (a *array) values() (flat []any) {
	var add func(data any)
	add = func(data any) {
		switch data := data.(type) {
		case []any:
			for _, item := range data {
				add(item)
			}
		case []byte:
			unpackers := map[string]func([]byte) []any{
				"uint8": unpack[uint8], "int64": unpack[int64], "int32": unpack[int32], "float32": unpack[float32],
			}
			flat = unpackers[a.DType](data)
		case float64:
			if a.DType == "float32" {
				data = float64(float32(data))
			}
			flat = append(flat, data)
		default:
			flat = append(flat, data)
		}
	}
	add(a.Data)
	return flat
}

func unpack[T uint8 | int32 | int64 | float32](data []byte) (flat []any) {
	values := make([]T, len(data)/binary.Size(T(0)))
	must(binary.Decode(data, binary.LittleEndian, values))
	for _, value := range values {
		flat = append(flat, float64(value))
	}
	return flat
}

// messages reads a stream. Its msgpack reader shares no code with the writer.
func (a answer) messages() (all []message) {
	if a.Header.Get("Content-Type") == "application/x-ndjson" {
		for line := range bytes.Lines(a.body) {
			m := decode[message](line)
			m.Tensors = tensorsOf(decode[map[string]any](line))
			all = append(all, m)
		}
		return all
	}
	for rest := a.body; len(rest) > 0; {
		size := binary.BigEndian.Uint64(rest[7:])
		var fields map[string]any
		if err := msgpack.Unmarshal(rest[:size], &fields); err != nil {
			panic(err)
		}
		all = append(all, fromFields(fields))
		rest = rest[size:]
	}
	return all
}

func fromFields(fields map[string]any) message {
	features, _ := fields["features"].(map[string]any)
	delete(fields, "features")
	m := decode[message](must(json.Marshal(fields)))
	m.Tensors = tensorsOf(fields)
	m.Features = map[string]*array{}
	for name, feature := range features {
		m.Features[name] = arrayFrom(feature)
	}
	return m
}

func tensorsOf(fields map[string]any) map[string]*array {
	tensors := map[string]*array{}
	for _, key := range []string{"records", "parts", "segments"} {
		tensors[key] = arrayFrom(fields[key])
	}
	return tensors
}

func arrayFrom(value any) *array {
	fields, ok := value.(map[string]any)
	if !ok {
		return nil
	}
	shape := decode[[]int](must(json.Marshal(fields["shape"])))
	return &array{fields["dtype"].(string), shape, fields["data"], arrayFrom(fields["lengths"])}
}

// batches asks for a whole stream, and returns its header and batches.
func (r *testServer) batches(query, spec string) (message, []message) {
	r.t.Helper()
	all := r.expect(http.StatusOK, "POST /v1/batches?"+query, spec).messages()
	header := all[0]
	batches := all[1 : len(all)-1]
	end := all[len(all)-1]
	records := 0
	for _, batch := range batches {
		records += batch.Count
	}
	foretold := header.Type == "header" && header.Remaining == len(batches)
	counted := end.Type == "end" && end.Batches == len(batches) && end.Records == float64(records)
	if !foretold || !counted {
		r.t.Fatalf("%d batches of %d records between %+v and %+v", len(batches), records, header, end)
	}
	return header, batches
}

func inBothFormats(t *testing.T, test func(t *testing.T, r *testServer, format string)) {
	for _, format := range []string{"json", "msgpack"} {
		t.Run(format, func(t *testing.T) { test(t, start(t), "format="+format) })
	}
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s: got %.300s, want %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

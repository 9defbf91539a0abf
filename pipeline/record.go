package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/tensor"
)

// A record is shown up to these sizes.
const (
	maxShownValues = 10_000
	maxShownBytes  = 4 << 20
)

// RecordView is one record as it is stored.
type RecordView struct {
	fault.Place
	Values map[string]StoredValue `json:"values"`
	// Error says why the record has no values, if it cannot be parsed.
	Error *fault.Error `json:"error,omitempty"`
}

// StoredValue is what a record holds under one key.
type StoredValue struct {
	// Kind is "int64", "float32", "bytes", "text", "file" or "missing".
	Kind  string `json:"kind"`
	Count int    `json:"count"`
	// Steps has each step's count, for a feature list.
	Steps []int `json:"steps,omitempty"`
	// Values has numbers, strings, and a Binary for bytes that are not text.
	Values    []any `json:"values"`
	Truncated bool  `json:"truncated,omitempty"`
}

// Binary shows bytes that are not text.
type Binary struct {
	Size int `json:"size"`
	// Image describes the bytes if they are an image.
	Image  string `json:"image,omitempty"`
	Base64 []byte `json:"base64,omitempty"`
}

var kindNames = map[record.Kind]string{
	record.Missing: "missing", record.Bytes: "bytes", record.Text: "text", record.File: "file",
}

// Record shows record n, counted in file order before any split. A "mix" needs the part, and other specs ignore it.
func (d *Dataset) Record(ctx context.Context, part *int64, n int64) (*RecordView, error) {
	source := d.plan.Source
	if parts := d.plan.Parts; parts != nil {
		if part == nil || *part < 0 || *part >= int64(len(parts)) {
			return nil, fault.New(fault.Invalid, "invalid_parameter", "part must be from 0 to %d for this mix",
				len(parts)-1).
				WithHint(`add ?part= with the number that the batch's "parts" has for the record`)
		}
		source = parts[*part].Source
	}
	buffers := d.resources.Memory.NewArena()
	defer buffers.Close()
	reader, err := stream.LoadOne(ctx, source, n, buffers)
	if err != nil {
		return nil, err
	}
	view := &RecordView{Place: reader.Place(0), Values: map[string]StoredValue{}}
	entries, err := reader.Entries(0)
	if err != nil {
		view.Error = fault.From(err)
	}
	room := maxShownBytes
	for _, entry := range entries {
		name := entry.Key.Name
		if entry.Key.ByNumber {
			name = strconv.Itoa(entry.Key.Column)
		}
		view.Values[name] = show(&entry.Value, &room)
	}
	return view, nil
}

// show copies as much of a value as there is room for.
func show(v *record.Value, room *int) StoredValue {
	shown := StoredValue{Kind: kindNames[v.Kind], Count: v.Len(), Values: []any{}, Truncated: v.Len() > maxShownValues}
	if v.Kind == record.Numbers {
		shown.Kind = v.DType.String()
	}
	if v.Nested() {
		steps := v.AppendCounts(nil, 1)
		shown.Steps = steps[:min(len(steps), maxShownValues)]
	}
	for i := range min(v.Len(), maxShownValues) {
		var element any
		switch numbers := v.Tensor(); {
		case v.Kind == record.Numbers && v.DType.IsInteger():
			element = numbers.Int(i)
		case v.Kind == record.Numbers:
			element = showFloat(numbers.Float(i), v.DType)
		case v.Kind == record.File:
			element = v.File.Path
		default:
			*room -= len(v.Bytes[i])
			element, shown.Truncated = showBytes(v.Bytes[i], *room >= 0), shown.Truncated || *room < 0
		}
		shown.Values = append(shown.Values, element)
	}
	return shown
}

func showFloat(value float64, dtype tensor.DType) any {
	if name := tensor.NonFiniteName(value); name != "" {
		return name
	}
	if dtype == tensor.Float64 {
		return value
	}
	return float32(value)
}

func showBytes(data []byte, whole bool) any {
	if whole && utf8.Valid(data) {
		return string(data)
	}
	shown := Binary{Size: len(data)}
	if info, err := imaging.Probe(data); err == nil {
		shown.Image = fmt.Sprintf("%s, %s, %d x %d", info.Format, info.Kind, info.Size.X, info.Size.Y)
	}
	if whole {
		shown.Base64 = slices.Clone(data)
	}
	return shown
}

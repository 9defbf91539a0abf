// Package spec reads, validates and completes the JSON that describes a dataset.
package spec

import "batchwell/pipeline/tensor"

// Spec says which files to read, what to take from each record and how to batch it.
type Spec struct {
	Files  OneOrMore[string] `json:"files"`
	Format string            `json:"format,omitempty"`
	CSV    *CSV              `json:"csv,omitempty"`
	// Features is nil when the schema is to be inferred.
	Features   map[string]*Feature `json:"features,omitempty"`
	Split      []float64           `json:"split,omitempty"`
	SplitBy    *Key                `json:"split_by,omitempty"`
	OnError    string              `json:"on_error,omitempty"`
	MaxSkipped *int64              `json:"max_skipped,omitempty"`
	Batch      Batch               `json:"batch,omitzero"`
}

// The values of Spec.OnError, Batch.Mode and Batch.Remainder.
const (
	OnErrorFail = "fail"
	OnErrorSkip = "skip"

	ModePadded   = "padded"
	ModeFixed    = "fixed"
	ModeRagged   = "ragged"
	ModeBucketed = "bucketed"

	RemainderKeep = "keep"
	RemainderDrop = "drop"
	RemainderPad  = "pad"
)

// Batch says how records are put together.
type Batch struct {
	Size        *int   `json:"size,omitempty"`
	Mode        string `json:"mode,omitempty"`
	By          string `json:"by,omitempty"`
	Remainder   string `json:"remainder,omitempty"`
	PadMultiple *int   `json:"pad_multiple,omitempty"`
}

// Feature is one output tensor and where its values come from.
type Feature struct {
	From  OneOrMore[Key] `json:"from,omitempty"`
	DType tensor.DType   `json:"dtype,omitempty"`
	Shape tensor.Shape   `json:"shape,omitzero"`

	// Default and Pad hold a json.Number, string or bool; Default may hold lists of them.
	Default  any            `json:"default,omitempty"`
	Pad      any            `json:"pad,omitempty"`
	PadTo    OneOrMore[int] `json:"pad_to,omitempty"`
	Truncate bool           `json:"truncate,omitempty"`

	Vocabulary *Vocabulary        `json:"vocabulary,omitempty"`
	Unknown    *int64             `json:"unknown,omitempty"`
	Offset     OneOrMore[int64]   `json:"offset,omitempty"`
	Mean       OneOrMore[float64] `json:"mean,omitempty"`
	Std        OneOrMore[float64] `json:"std,omitempty"`

	// Separator splits a text value into a list.
	Separator  string `json:"separator,omitempty"`
	Raw        *Raw   `json:"raw,omitempty"`
	Serialized bool   `json:"serialized,omitempty"`
	Image      *Image `json:"image,omitempty"`
	Boxes      *Boxes `json:"boxes,omitempty"`
	Mask       *Mask  `json:"mask,omitempty"`
	Geometry   string `json:"geometry,omitempty"`
}

// Raw says that a feature's bytes are little-endian values.
type Raw struct {
	DType tensor.DType `json:"dtype"`
}

// Boxes ties a feature of box coordinates to an image feature.
type Boxes struct {
	Image      string `json:"image"`
	Format     string `json:"format"`
	Normalized *bool  `json:"normalized"`
	// With names the lists that have a row for each box, and Without those that are left as they are stored.
	With    []string `json:"with,omitzero"`
	Without []string `json:"without,omitempty"`
}

// Mask ties a feature of segmentation masks to an image feature.
type Mask struct {
	Image string            `json:"image"`
	Dir   OneOrMore[string] `json:"dir,omitempty"`
	// Colors lists the RGB value of each class, from class 0.
	Colors [][]int `json:"colors,omitempty"`
}

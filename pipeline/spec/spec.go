// Package spec reads, validates and completes the JSON that describes a dataset.
package spec

// Spec says which files to read, what to take from each record and how to batch it.
type Spec struct {
	Files  OneOrMore[string] `json:"files,omitempty"`
	Mix    []Part            `json:"mix,omitzero"`
	Format string            `json:"format,omitempty"`
	CSV    *CSV              `json:"csv,omitempty"`
	Tokens *Tokens           `json:"tokens,omitempty"`
	// Features is nil when the schema is to be inferred.
	Features   map[string]*Feature `json:"features,omitempty"`
	Where      string              `json:"where,omitempty"`
	Split      Shares              `json:"split,omitempty"`
	SplitBy    *Key                `json:"split_by,omitempty"`
	Balance    *Key                `json:"balance,omitempty"`
	EpochSize  *int64              `json:"epoch_size,omitempty"`
	OnError    string              `json:"on_error,omitempty"`
	MaxSkipped *int64              `json:"max_skipped,omitempty"`
	Batch      Batch               `json:"batch,omitzero"`
}

// The values of Spec.OnError.
const (
	OnErrorFail = "fail"
	OnErrorSkip = "skip"
)

// Reading is a spec of only the keys that decide what the records are.
func (s *Spec) Reading() *Spec {
	return &Spec{Files: s.Files, Format: s.Format, CSV: s.CSV, Tokens: s.Tokens}
}

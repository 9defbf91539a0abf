package format

import (
	"encoding/json"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

// Options is the keys of a spec that decide how files are read. It holds plain data.
type Options struct {
	// Format is empty if the files are to tell it.
	Format string `json:"-"`
	CSV    spec.CSV
	Tokens *spec.Tokens
	// given has the keys that the spec has. Each is named as the format whose options it holds.
	given []string
}

func optionsOf(s *spec.Spec) Options {
	options := Options{Format: s.Format, Tokens: s.Tokens}
	if s.CSV != nil {
		options.CSV = *s.CSV
		options.given = append(options.given, "csv")
	}
	if s.Tokens != nil {
		options.given = append(options.given, "tokens")
	}
	return options
}

// Text is for the keys of stored things. It leaves out Format: a format reads alike whether it is stated or told.
func (o Options) Text() string {
	text, _ := json.Marshal(o) // plain data always encodes
	return string(text)
}

// favour is true if the spec states a format, or gives its options.
func (o Options) favour(f Format) bool {
	return o.Format == f.Name() || slices.Contains(o.given, f.Name())
}

// unusedBy lists the keys that mean nothing to a format.
func (o Options) unusedBy(name string) []string {
	return slices.DeleteFunc(slices.Clone(o.given), func(key string) bool { return key == name })
}

// Check refuses a spec whose format is unknown, or that has another format's options.
func (l *Library) Check(s *spec.Spec) error {
	if s.Format == "" {
		return nil
	}
	if l.named(s.Format) == nil {
		return fault.New(fault.Invalid, "invalid_spec", "format: must be one of %s, not %s",
			fault.List(l.names()), fault.Quote(s.Format)).
			WithHint("%s", fault.DidYouMean(s.Format, l.names(), `use one of those, or remove "format"`))
	}
	unused := optionsOf(s).unusedBy(s.Format)
	if len(unused) > 0 {
		return fault.New(fault.Invalid, "invalid_spec", "%s: applies only to files of that format", unused[0]).
			WithHint(`remove %q, or set "format" to %[1]q`, unused[0])
	}
	return nil
}

// Package fault is the one error type that reaches users: what went wrong,
// where, and what to change.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Kind says whose problem an error is and whether trying again can help.
type Kind uint8

// The kinds. The API maps each to one status.
const (
	Internal     Kind = iota
	Invalid           // a malformed spec or parameter
	Unauthorized      // no token, or a wrong one
	Forbidden         // a path outside the data folders
	NotFound          // no such dataset or file
	Changed           // the data changed under a cursor or a stream
	TooLarge          // past a stated limit
	BadData           // the data is corrupt or does not fit the spec
	Overloaded        // no capacity now
	Unavailable       // indexing, draining, or the store is unreachable
	NoSpace           // the state folder cannot take a copy that is needed
)

// Place says where in a dataset something is.
type Place struct {
	File    string `json:"file,omitempty"`
	Record  *int64 `json:"record,omitempty"`
	Offset  *int64 `json:"offset,omitempty"`
	Line    int64  `json:"line,omitempty"`
	Column  int64  `json:"column,omitempty"`
	Feature string `json:"feature,omitempty"`
}

// Progress says how far a long job has come.
type Progress struct {
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
	Unit  string `json:"unit"`
}

// Error is a problem that is safe to show: no field names a path outside the
// data folders or a secret. Its methods return copies, so one can be shared.
type Error struct {
	Kind Kind `json:"-"`
	// Code is a constant, never user text: it labels a metric.
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Hint   string `json:"hint"`
	Place
	Progress *Progress `json:"progress,omitempty"`
	// Skippable marks the bad content of one record, which on_error may skip.
	Skippable bool `json:"-"`
	// Cause is for logs only.
	Cause error `json:"-"`
}

// New makes an error whose detail says what was expected and what was found.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Content makes an error about the content of one record.
func Content(code, format string, args ...any) *Error {
	e := New(BadData, code, format, args...)
	e.Skippable = true
	return e
}

// From returns the Error inside err, or an internal one that hides err's text.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return New(Internal, "internal", "the server failed unexpectedly").
		WithHint("look up this request's id in the server's log").WithCause(err)
}

// WithHint says what to change.
func (e Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return &e
}

// WithCause keeps the underlying error for logs and errors.Is.
func (e Error) WithCause(cause error) *Error {
	e.Cause = cause
	return &e
}

// At fills in the parts of the place that the error does not know yet.
func (e Error) At(p Place) *Error {
	if e.File != "" && p.File != "" && e.File != p.File {
		p = Place{Record: p.Record, Feature: p.Feature}
	}
	e.Place = Place{
		File:    cmp.Or(e.File, p.File),
		Record:  cmp.Or(e.Record, p.Record),
		Offset:  cmp.Or(e.Offset, p.Offset),
		Line:    cmp.Or(e.Line, p.Line),
		Column:  cmp.Or(e.Column, p.Column),
		Feature: cmp.Or(e.Feature, p.Feature),
	}
	return &e
}

func (e *Error) Unwrap() error { return e.Cause }

// Error gives place, detail and hint on one line.
func (e *Error) Error() string {
	text := e.Detail
	if place := e.String(); place != "" {
		text = place + ": " + text
	}
	if e.Hint != "" {
		text += " (" + e.Hint + ")"
	}
	return text
}

func (p Place) String() string {
	var parts []string
	if p.File != "" {
		parts = append(parts, fmt.Sprintf("file %q", p.File))
	}
	if p.Record != nil {
		parts = append(parts, fmt.Sprint("record ", *p.Record))
	}
	if p.Offset != nil {
		parts = append(parts, fmt.Sprint("offset ", *p.Offset))
	}
	if p.Line > 0 {
		parts = append(parts, fmt.Sprint("line ", p.Line))
	}
	if p.Column > 0 {
		parts = append(parts, fmt.Sprint("column ", p.Column))
	}
	if p.Feature != "" {
		parts = append(parts, fmt.Sprintf("feature %q", p.Feature))
	}
	return strings.Join(parts, ", ")
}

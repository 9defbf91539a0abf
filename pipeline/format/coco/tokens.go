package coco

import (
	"bufio"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/limit"
)

const byteOrderMark = "\ufeff"

// tokens streams a JSON text, of which it holds one value at most.
type tokens struct {
	*jsontext.Decoder
	src *bufio.Reader
	// skipped is the size of the byte order mark.
	skipped int64
	// bound is for the bytes that have been read since the last list item or top-level key.
	bound   limit.Limit
	pending int64
}

func newTokens(src io.Reader, bound limit.Limit) *tokens {
	t := &tokens{src: bufio.NewReaderSize(src, 256<<10), bound: bound}
	if head, _ := t.src.Peek(len(byteOrderMark)); string(head) == byteOrderMark {
		skipped, _ := t.src.Discard(len(byteOrderMark))
		t.skipped = int64(skipped)
	}
	t.Decoder = jsontext.NewDecoder(t, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return t
}

// Read feeds the decoder.
func (t *tokens) Read(p []byte) (int, error) {
	if t.pending > t.bound.Max {
		return 0, t.bound.Exceeded()
	}
	n, err := t.src.Read(p)
	t.pending += int64(n)
	return n, err
}

// offset is where the last token ended.
func (t *tokens) offset() int64 { return t.skipped + t.InputOffset() }

// open reads the start of a list or an object.
func (t *tokens) open(kind jsontext.Kind, what string) error {
	token, err := t.ReadToken()
	if err == nil && token.Kind() != kind {
		return t.malformed("expected %s, found %s", what, fault.Quote(token.String()))
	}
	return err
}

// eachKey calls visit with each quoted key of the object that has been opened, to read the value.
// The key is valid until then.
func (t *tokens) eachKey(visit func(key []byte) error) error {
	for t.PeekKind() != '}' {
		key, err := t.ReadValue()
		if err == nil {
			err = visit(key)
		}
		if err != nil {
			return err
		}
	}
	_, err := t.ReadToken()
	return err
}

// eachItem calls visit to read each item of a list. A null has none.
func (t *tokens) eachItem(name string, visit func() error) error {
	if t.PeekKind() == 'n' {
		return t.SkipValue()
	}
	if err := t.open('[', "a list as "+name); err != nil {
		return err
	}
	for t.PeekKind() != ']' {
		t.pending = 0
		if err := visit(); err != nil {
			return err
		}
	}
	_, err := t.ReadToken()
	return err
}

func (t *tokens) malformed(detail string, args ...any) error {
	return fault.New(fault.BadData, "bad_annotation", detail, args...).
		WithHint(`repair the file: COCO has lists of "images", "annotations" and "categories"`).
		At(fault.Place{Offset: new(t.offset())})
}

// explain words the decoder's errors, and passes others.
func (t *tokens) explain(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known.At(fault.Place{Offset: new(t.offset())})
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok && !errors.Is(err, io.EOF) {
		return err
	}
	if !ok {
		syntax = &jsontext.SyntacticError{Err: io.ErrUnexpectedEOF}
	}
	place := fault.Place{Offset: new(t.skipped + syntax.ByteOffset)}
	at := fault.Quote(string(syntax.JSONPointer))
	if errors.Is(syntax.Err, io.ErrUnexpectedEOF) {
		return fault.New(fault.BadData, "truncated", "the file is cut short: its JSON ends within %s", at).
			WithHint(format.ReplaceFile).At(place)
	}
	return fault.New(fault.BadData, "bad_json", "expected JSON within %s: %v", at, syntax.Err).
		WithHint("repair the file; JSON has no NaN, so write null in its place").At(place)
}

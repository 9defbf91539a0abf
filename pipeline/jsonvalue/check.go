package jsonvalue

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

const skipHint = `write it again as valid JSON, or set "on_error": "skip" to leave such records out`

// asPython lets keys repeat, and a surrogate be escaped without its partner.
var asPython = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Trim takes the spaces and any byte order mark from around a text.
func Trim(text []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(text, []byte("\ufeff")), " \t\r\n")
}

// Check refuses what Python's json module would. An error's Line and Column count from the text's start.
func Check(text []byte, nesting limit.Limit) error {
	if int64(bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{"))) > nesting.Max {
		_, depth := Measure(text)
		if int64(depth) > nesting.Max {
			tooDeep := nesting.Exceeded()
			tooDeep.Skippable = true
			return tooDeep
		}
	}
	if !utf8.Valid(text) {
		return badJSON(text, validPrefix(text), "the text is not UTF-8").
			WithHint(`save the file as UTF-8, or set "on_error": "skip" to leave such records out`)
	}
	if jsontext.Value(text).IsValid(asPython...) {
		return nil
	}
	return explain(text)
}

func validPrefix(text []byte) (size int) {
	for {
		r, width := utf8.DecodeRune(text[size:])
		if r == utf8.RuneError && width <= 1 {
			return size
		}
		size += width
	}
}

// explain gives nil if all that is wrong is Python's NaN and Infinity, for which it puts lists of their size.
func explain(text []byte) error {
	strict := text
	for _, word := range []string{"NaN", "-Infinity", "Infinity"} {
		list := "[" + string(bytes.Repeat([]byte(" "), len(word)-2)) + "]"
		strict = bytes.ReplaceAll(strict, []byte(word), []byte(list))
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(strict), asPython...)
	_, err := decoder.ReadValue()
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return badJSON(text, len(text), "it is cut short")
	case isSyntax:
		return badJSON(text, int(syntax.ByteOffset), syntax.Err.Error())
	case int(decoder.InputOffset()) < len(text):
		return badJSON(text, int(decoder.InputOffset()), "more follows the value")
	}
	return err
}

func badJSON(text []byte, offset int, cause string) *fault.Error {
	before := text[:min(offset, len(text))]
	problem := fault.Content("bad_json", "expected JSON, and found %s: %s", fault.Quote(text), cause)
	problem.Line = int64(1 + bytes.Count(before, []byte("\n")))
	problem.Column = int64(1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]))
	return problem.WithHint(skipHint)
}

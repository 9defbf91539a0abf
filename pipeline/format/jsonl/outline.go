package jsonl

import (
	"bytes"
	"context"
	"regexp"
	"sort"
	"time"

	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/storage"
)

const (
	// markEvery bounds what is read to find a row's line number.
	markEvery   = 128 << 10
	lineTimeout = 10 * time.Second
)

// layout is how a file parts its objects.
type layout uint8

const (
	onLines layout = iota
	inArray
	// endToEnd objects may each span lines, as jq prints them.
	endToEnd
)

var (
	arrayStart    = regexp.MustCompile(`^\[\s*[{\]]`)
	indentedStart = regexp.MustCompile(`^\{\s*\n\s*"`)
)

// outline is what is stored with a file's index.
type outline struct {
	Layout  layout
	LineEnd byte
	// Flawed is true if some row is no valid JSON. The rows of other files need no second check.
	Flawed bool
	// MayHoldImages is true if some row has the keys of an image's struct.
	MayHoldImages bool
	// Offsets has the start of some rows, and Lines their line numbers.
	Offsets, Lines []int64
}

func outlineOf(head []byte) *outline {
	o := &outline{LineEnd: '\n'}
	head = jsonvalue.Trim(head)
	if bytes.IndexByte(head, '\n') < 0 && bytes.Contains(head, []byte("}\r")) {
		o.LineEnd = '\r'
	}
	switch {
	case arrayStart.Match(head):
		o.Layout = inArray
	case indentedStart.Match(head):
		o.Layout = endToEnd
	}
	return o
}

func (o *outline) mark(offset, line int64) {
	if len(o.Offsets) == 0 || offset-o.Offsets[len(o.Offsets)-1] >= markEvery {
		o.Offsets = append(o.Offsets, offset)
		o.Lines = append(o.Lines, line)
	}
}

// lineAt gives the line on which a row starts, or 0 if the file can no longer be read.
func (o *outline) lineAt(content storage.Blob, offset int64) int64 {
	mark := sort.Search(len(o.Offsets), func(i int) bool { return o.Offsets[i] > offset }) - 1
	between := make([]byte, offset-o.Offsets[mark])
	ctx, cancel := context.WithTimeout(context.Background(), lineTimeout)
	defer cancel()
	if len(between) > 0 && content.Read(ctx, storage.Range{Offset: o.Offsets[mark], Dst: between}) != nil {
		return 0
	}
	return o.Lines[mark] + o.countLines(between)
}

func (o *outline) countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{o.LineEnd})) }

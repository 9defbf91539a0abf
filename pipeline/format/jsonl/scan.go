package jsonl

import (
	"bytes"
	"context"
	"io"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/rowfile"
)

const (
	firstBuffer = 256 << 10
	bom         = "\ufeff"
)

// scanner finds a file's rows.
type scanner struct {
	*outline
	x *rowfile.Indexer
	// rest is what has been read and not passed. offset and line say where it starts.
	rest         []byte
	offset, line int64
	// opened and closed are set at the brackets of the file's array.
	opened, closed bool
}

func scan(ctx context.Context, x *rowfile.Indexer) (*outline, error) {
	content, err := x.Content.Sequential(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	text := x.Noting(content)
	s := &scanner{x: x, line: 1}
	var buffer []byte
	for unread := x.Content.Size(); unread > 0; {
		if len(s.rest) == len(buffer) {
			buffer, err = s.enlarge(buffer, unread)
			if err != nil {
				return nil, s.placed(err)
			}
		}
		kept := copy(buffer, s.rest)
		read, err := io.ReadFull(text, buffer[kept:][:min(int64(len(buffer)-kept), unread)])
		if err != nil {
			return nil, err
		}
		unread -= int64(read)
		s.rest = buffer[:kept+read]
		if err := s.takeRows(unread == 0); err != nil {
			return nil, s.placed(err)
		}
	}
	// A change to the file shows at its end.
	_, err = io.Copy(io.Discard, text)
	return s.outline, err
}

// enlarge gives a new buffer in place of one that a row has filled.
func (s *scanner) enlarge(full []byte, unread int64) ([]byte, error) {
	bound := s.x.Limits.Record
	if int64(len(full)) > bound.Max {
		return nil, bound.Exceeded()
	}
	size := max(min(2*int64(len(full)), bound.Max+1), firstBuffer)
	size = min(size, int64(len(full))+unread)
	if err := s.x.Memory.Charge("a line of JSON", size-int64(len(full))); err != nil {
		return nil, err
	}
	return make([]byte, size), nil
}

func (s *scanner) placed(err error) error {
	return format.At(err, fault.Place{Record: new(s.x.Rows), Offset: new(s.offset), Line: s.line})
}

func (s *scanner) pass(size int) {
	s.line += s.countLines(s.rest[:size])
	s.offset += int64(size)
	s.rest = s.rest[size:]
}

// takeRows leaves the start of a row that has not been read to its end.
func (s *scanner) takeRows(atEnd bool) error {
	if s.outline == nil {
		s.outline = outlineOf(s.rest)
	}
	for s.passGap(); len(s.rest) > 0; s.passGap() {
		if s.closed {
			return fault.New(fault.BadData, "bad_json", "more follows the file's JSON array: %s", fault.Quote(s.rest)).
				WithHint("write one array, or one object on each line, with any list under a key of it")
		}
		size := s.rowSize(atEnd)
		if size == jsonvalue.Cut {
			break
		}
		if err := s.add(bytes.TrimRight(s.rest[:size], " \t\r")); err != nil {
			return err
		}
		s.pass(size)
	}
	if atEnd && (len(s.rest) > 0 || s.opened && !s.closed) {
		return fault.New(fault.BadData, "truncated_file", "the file is cut short, or a bracket or quote is not closed").
			WithHint(format.ReplaceFile)
	}
	return nil
}

// passGap passes what lies between rows. Files that were joined have a byte order mark at each seam.
func (s *scanner) passGap() {
	size := 0
	for ; size < len(s.rest); size++ {
		c := s.rest[size]
		inList := s.Layout == inArray && s.opened && !s.closed
		switch {
		case c == ' ', c == '\n', c == '\r', c == '\t', c == ',' && inList:
		case c == '[' && s.Layout == inArray && !s.opened:
			s.opened = true
		case c == ']' && inList:
			s.closed = true
		case bytes.HasPrefix(s.rest[size:], []byte(bom)):
			size += len(bom) - 1
		default:
			s.pass(size)
			return
		}
	}
	s.pass(size)
}

func (s *scanner) rowSize(atEnd bool) int {
	if s.Layout != onLines {
		size, _ := jsonvalue.Measure(s.rest)
		if size == len(s.rest) && !atEnd {
			return jsonvalue.Cut
		}
		return size
	}
	line, _, ends := bytes.Cut(s.rest, []byte{s.LineEnd})
	if !ends && !atEnd {
		return jsonvalue.Cut
	}
	return len(line)
}

func (s *scanner) add(row []byte) error {
	if err := s.x.Add(s.offset, int64(len(row))); err != nil {
		return err
	}
	s.mark(s.offset, s.line)
	s.Flawed = s.Flawed || check(row, s.x.Limits) != nil
	s.MayHoldImages = s.MayHoldImages || mayHoldImages(row)
	return nil
}

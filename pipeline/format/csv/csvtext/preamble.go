package csvtext

import (
	"bytes"
	"regexp"

	"batchwell/pipeline/fault"
)

// excelHint is the first line by which Excel is told a file's delimiter.
var excelHint = regexp.MustCompile(`^"?(?i:sep)=([\t -~])"?[,;\t]*[\r\n]`)

// readPreamble consumes a byte order mark, Excel's hint and csv.skip_rows lines.
func (s *scanner) readPreamble() error {
	if err := s.extend(); err != nil {
		return err
	}
	if bytes.HasPrefix(s.text, utf8Mark) {
		s.consume(len(utf8Mark), 0)
	}
	head := s.text[:min(len(s.text), 256)]
	if 8*bytes.Count(head, []byte{0}) > len(head) {
		return fault.New(fault.BadData, "bad_encoding", "expected text, found zero bytes in %s", fault.Quote(s.text)).
			WithHint(`for UTF-16 without a byte order mark, set csv.encoding to "utf-16le" or "utf-16be"`).
			At(fault.Place{Line: 1})
	}
	s.table.Newline = findNewline(s.text)
	var skip int64
	if hint := excelHint.FindSubmatch(s.text); hint != nil {
		s.table.Delimiter = hint[1][0]
		skip = 1
	}
	if s.options.Delimiter != "" {
		s.table.Delimiter = s.options.Delimiter[0]
	}
	if s.options.SkipRows != nil {
		skip = max(skip, int64(*s.options.SkipRows))
	}
	return s.skipLines(skip)
}

// findNewline goes by the first line break outside quotes. A text with no line feed needs no such care.
func findNewline(text []byte) byte {
	hasLineFeed := bytes.IndexByte(text, '\n') >= 0
	quoted := false
	for i, b := range text {
		switch {
		case b == '"':
			quoted = hasLineFeed && !quoted
		case quoted:
		case b == '\n':
			return '\n'
		case b == '\r' && i+1 < len(text) && text[i+1] != '\r' && text[i+1] != '\n':
			return '\r'
		}
	}
	return '\n'
}

func (s *scanner) skipLines(count int64) error {
	for s.at.Line <= count {
		if i := bytes.IndexByte(s.text, s.table.Newline); i >= 0 {
			s.consume(i+1, 1)
			continue
		}
		s.consume(len(s.text), 0)
		if s.ended {
			return nil
		}
		if err := s.extend(); err != nil {
			return err
		}
	}
	return nil
}

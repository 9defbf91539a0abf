package preview

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"batchwell/pipeline/tensor"
)

const (
	maxLabel = 64
	// maxBytesShown is enough to recognise a format by.
	maxBytesShown = 24
	// minTail is the shortest run that is pointed out at a list's end.
	minTail = 4
)

// write shows a value without its padding in about room bytes.
func (f *feature) write(value array, room int) string {
	if len(value.shape) == 0 && f.DType == tensor.String {
		return shorten(value.data.TextAt(value.offset), room)
	}
	var text strings.Builder
	f.writeNested(&text, value, room)
	return text.String()
}

func (f *feature) writeNested(text *strings.Builder, value array, room int) {
	if len(value.shape) == 0 {
		text.WriteString(element(value, room-text.Len()))
		if name, ok := f.classOf(value); ok {
			fmt.Fprintf(text, " (%s)", name)
		}
		return
	}
	text.WriteByte('[')
	for i := range value.shape[0] {
		if i > 0 {
			text.WriteString(", ")
		}
		if text.Len() >= room {
			text.WriteString("…")
			break
		}
		f.writeNested(text, value.row(i), room)
	}
	text.WriteByte(']')
}

// tail describes the run of one value in which a list of integers ends, unless the list is nothing else.
func (f *feature) tail(value array) string {
	if len(value.shape) != 1 || !f.DType.IsInteger() || f.goesWithBoxes || f.Trim != nil {
		return ""
	}
	last := value.offset + value.shape[0] - 1
	run := 1
	for run < value.shape[0] && value.data.Int(last-run) == value.data.Int(last) {
		run++
	}
	if run < minTail || run == value.shape[0] {
		return ""
	}
	return fmt.Sprintf("%s ×%d", value.data.Show(last), run)
}

// element shows the first element of value as a literal.
func element(value array, room int) string {
	switch data := value.data; data.DType {
	case tensor.String:
		return strconv.Quote(shorten(data.TextAt(value.offset), max(room, maxLabel)))
	case tensor.Bytes:
		bytes := data.TextAt(value.offset)
		if len(bytes) <= maxBytesShown {
			return fmt.Sprintf("b%+q", bytes)
		}
		return fmt.Sprintf("b%+q… (%s)", bytes[:maxBytesShown], humanize.IBytes(uint64(len(bytes))))
	case tensor.Bool:
		return strconv.FormatBool(data.Int(value.offset) != 0)
	default:
		return data.Show(value.offset)
	}
}

func (f *feature) classOf(scalar array) (string, bool) {
	if f.className == nil {
		return "", false
	}
	name, ok := f.className(scalar.data.Int(scalar.offset))
	return shorten(name, maxLabel), ok
}

// labelOf shows a scalar by its class name if it has one.
func (f *feature) labelOf(scalar array) string {
	if name, ok := f.classOf(scalar); ok {
		return name
	}
	return f.write(scalar, maxLabel)
}

// shortName leaves out what keys such as "image/class/label" have in common.
func (f *feature) shortName() string { return shorten(path.Base(f.name), maxLabel) }

// shorten cuts text between characters.
func shorten[T string | []byte](text T, room int) string {
	if len(text) <= room {
		return string(text)
	}
	for room > 0 && !utf8.RuneStart(text[room]) {
		room--
	}
	return string(text[:room]) + "…"
}

package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"unicode/utf8"
)

const maxNesting = 8

var nulls = []string{"null", "none", "nan"}

// bracketParser reads a list as JSON, Python or NumPy writes it. It flattens lists of equal lists.
type bracketParser struct {
	rest  []byte
	items [][]byte
	// hasCommas is false where blanks separate the items, as in NumPy's lists.
	hasCommas bool
	// anyItems allows items without quotes that are not numbers.
	anyItems bool
}

func appendBracketed(items [][]byte, text []byte, anyItems bool) ([][]byte, bool) {
	if len(text) < 2 || closerOf(text[0]) == 0 {
		return nil, false
	}
	hasCommas := bytes.Contains(text, []byte(","))
	// Prose has (1) and (2019) too.
	if !anyItems && text[0] == '(' && !hasCommas {
		return nil, false
	}
	p := bracketParser{rest: text, items: items, hasCommas: hasCommas, anyItems: anyItems}
	ok := p.list(0) && len(p.rest) == 0
	return p.items, ok
}

// closerOf returns 0 for what opens no list.
func closerOf(opener byte) byte {
	switch opener {
	case '[':
		return ']'
	case '(':
		return ')'
	case '{':
		return '}'
	}
	return 0
}

func (p *bracketParser) list(depth int) bool {
	closer := closerOf(p.rest[0])
	p.skip(1)
	itemSize := -1
	for len(p.rest) > 0 && p.rest[0] != closer {
		before := len(p.items)
		if !p.item(closer, depth) {
			return false
		}
		size := len(p.items) - before
		if itemSize >= 0 && size != itemSize {
			return false
		}
		itemSize = size
		p.skip(0)
		if bytes.HasPrefix(p.rest, []byte(",")) {
			p.skip(1)
		}
	}
	if len(p.rest) == 0 {
		return false
	}
	p.skip(1)
	return true
}

// skip passes some bytes and the blanks after them.
func (p *bracketParser) skip(size int) {
	for size < len(p.rest) && byteClasses[p.rest[size]] == blankByte {
		size++
	}
	p.rest = p.rest[size:]
}

func (p *bracketParser) item(closer byte, depth int) bool {
	switch first := p.rest[0]; {
	case closerOf(first) != 0:
		return depth < maxNesting && p.list(depth+1)
	case first == '"' || first == '\'':
		return p.quotedItem()
	}
	return p.bareItem(closer)
}

func (p *bracketParser) bareItem(closer byte) bool {
	end := slices.IndexFunc(p.rest, func(b byte) bool {
		return b == ',' || b == closer || !p.hasCommas && byteClasses[b] == blankByte
	})
	if end < 0 {
		return false
	}
	item := bytes.TrimSpace(p.rest[:end])
	p.rest = p.rest[end:]
	if !p.anyItems && IsAnyOf(item, nulls) {
		item = item[:0]
	}
	p.items = append(p.items, item)
	if p.anyItems || len(item) == 0 {
		return true
	}
	_, isBool := Plain.Bool(item)
	return isBool || !isNoNumber(item)
}

func (p *bracketParser) quotedItem() bool {
	quote := p.rest[0]
	end := 1
	for end < len(p.rest) && p.rest[end] != quote {
		if p.rest[end] == '\\' {
			end++
		}
		end++
	}
	if end >= len(p.rest) {
		return false
	}
	item, ok := unescape(p.rest[:end+1])
	p.items = append(p.items, item)
	p.rest = p.rest[end+1:]
	return ok
}

// unescape reads a quoted string. JSON has surrogate pairs, and Python's \xe9 is a character, not a byte.
func unescape(quoted []byte) ([]byte, bool) {
	inside := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(inside, '\\') < 0 {
		return inside, true
	}
	var fromJSON string
	if json.Unmarshal(quoted, &fromJSON) == nil {
		return []byte(fromJSON), true
	}
	var text []byte
	for rest := string(inside); rest != ""; {
		character, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			return nil, false
		}
		text = utf8.AppendRune(text, character)
		rest = tail
	}
	return text, true
}

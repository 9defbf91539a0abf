package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"batchwell/pipeline/fault"
)

const (
	jsonSpace   = " \t\r\n"
	curlyQuotes = "“”„‟‘’‚«»＂"
	// maxWord bounds what a message repeats of the text.
	maxWord = 40
)

var (
	// curlyEnd finds a curly quote that was meant to end a string.
	curlyEnd = regexp.MustCompile(`[` + curlyQuotes + `]\s*([:,}\]]|$)`)
	// foreignWords has the JSON for what other languages write.
	foreignWords = map[string]string{
		"True": "true", "TRUE": "true", "False": "false", "FALSE": "false", "None": "null", "NULL": "null",
		"NaN": `"NaN"`, "nan": `"NaN"`, "Infinity": `"Infinity"`, "-Infinity": `"-Infinity"`,
	}
	closers = map[byte]byte{'{': '}', '[': ']'}
)

// A slip is where text stops being JSON, and what has been read by then. Its numbers are offsets.
type slip struct {
	text []byte
	at   int
	// open has the brackets that are not closed yet.
	open []int
	// quote begins the latest string, which is unfinished if inString is set.
	quote    int
	inString bool
}

// syntaxFault names the cause of an error of encoding/json in the words of someone who types JSON.
func syntaxFault(text []byte, err error) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return invalid("the spec", "is empty").WithHint(`send JSON such as {"files": "train.csv"}`)
	}
	// With a byte after it, text that ends early fails at that byte and not at its own last one.
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(append(slices.Clip(text), 0), new(json.RawMessage)))
	if !ok {
		return err
	}
	return newSlip(text, int(syntax.Offset)-1).explain()
}

func newSlip(text []byte, at int) *slip {
	s := &slip{text: text, at: at}
	for i := 0; i < at; i++ {
		switch c := text[i]; {
		case s.inString && c == '\\':
			i++
		case s.inString:
			s.inString = c != '"'
		case c == '"':
			s.inString = true
			s.quote = i
		case c == '{' || c == '[':
			s.open = append(s.open, i)
		case c == '}' || c == ']':
			s.open = s.open[:len(s.open)-1]
		}
	}
	return s
}

func (s *slip) explain() error {
	if s.inString || s.at > 0 && s.text[s.at-1] == '"' {
		if found := curlyEnd.FindIndex(s.text[s.quote:s.at]); found != nil {
			return s.curly(s.quote + found[0])
		}
	}
	if s.inString {
		return s.explainString()
	}
	if problem := s.explainCharacter(); problem != nil {
		return problem
	}
	return s.explainStructure()
}

func (s *slip) explainString() error {
	rest := s.text[s.at:]
	switch {
	case len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r':
		return s.fault(s.quote, "a string lacks its closing quote", `end it with " on the same line`)
	case rest[0] < ' ':
		return s.fault(s.at, "a string holds a tab or another control character", `write a tab as \t`)
	}
	return s.fault(bytes.LastIndexByte(s.text[:s.at], '\\'), "a backslash begins no escape",
		`write a backslash as \\, and separate folders with /`)
}

// explainCharacter is nil unless the character at fault is wrong wherever it stands.
func (s *slip) explainCharacter() error {
	found, _ := utf8.DecodeRune(s.text[s.at:])
	switch {
	case strings.ContainsRune(curlyQuotes, found):
		return s.curly(s.at)
	case found == '\'' || found == '`':
		return s.fault(s.at, "a string is in single quotes", `use double quotes, "`)
	case found == '/' || found == '#':
		return s.fault(s.at, "JSON has no comments", "remove the comment, or put a path in double quotes")
	case found == '(':
		return s.fault(s.at, "a list is in round brackets", "write it in [ and ]")
	case found >= utf8.RuneSelf && !unicode.IsPrint(found):
		return s.fault(s.at, fmt.Sprintf("there is an invisible character, %U", found), "replace it with a space")
	}
	return nil
}

func (s *slip) explainStructure() error {
	start, word := s.word()
	last := len(bytes.TrimRight(s.text[:start], jsonSpace)) - 1
	switch {
	case last < 0:
		return s.fault(start, "it does not begin with {",
			`send JSON such as {"files": "train.csv"}; curl reads a file with --data-binary @spec.json`)
	case len(s.open) == 0:
		return s.fault(start, "text follows its end", "remove that, or a } before it that closes too early")
	case s.at == len(s.text):
		return s.unclosed(last)
	}
	found := s.text[start]
	previous := s.text[last]
	closes := found == '}' || found == ']'
	switch {
	case closes && previous == ',':
		return s.fault(start, fmt.Sprintf("there is a trailing comma before %c", found), "remove the comma")
	case previous == '"' && s.wantsKey(s.quote):
		return s.fault(start, "a colon is missing after the key", `write "key": value`)
	case previous == ':' && (closes || found == ','):
		return s.fault(start, "a value is missing after the colon", "give one, or remove the key")
	case closes:
		return s.unclosed(start)
	case found == ',':
		return s.fault(start, "there is a comma too many", "remove it")
	case found == ':':
		return s.fault(start, "a colon stands where no key precedes it", "put keys and their values in { and }")
	case !strings.ContainsRune("{[:,", rune(previous)):
		return s.missingComma(last, start)
	case s.wantsKey(start):
		return s.fault(start, "a key is not in double quotes", `write "key": value`)
	}
	return s.badValue(start, word)
}

// word gives the unquoted run of text in which the fault lies, and its offset.
func (s *slip) word() (start int, word string) {
	const separators = jsonSpace + `{}[]:,"`
	start = bytes.LastIndexAny(s.text[:s.at], separators) + 1
	rest := s.text[start:min(start+maxWord, len(s.text))]
	if end := bytes.IndexAny(rest, separators); end >= 0 {
		rest = rest[:end]
	}
	if json.Valid(rest) {
		return s.at, ""
	}
	return start, string(rest)
}

// wantsKey says whether what begins at an offset should be a key.
func (s *slip) wantsKey(at int) bool {
	before := bytes.TrimRight(s.text[:at], jsonSpace)
	return s.text[s.open[len(s.open)-1]] == '{' && before[len(before)-1] != ':'
}

func (s *slip) missingComma(last, next int) error {
	switch line := placeAt(s.text, last).Line; {
	case line < placeAt(s.text, next).Line:
		return s.fault(next, "a comma is missing", fmt.Sprintf("add one at the end of line %d", line))
	case s.text[last] == '"' && last+1 == next && s.text[next] != '"':
		return s.fault(s.quote, "a string lacks its closing quote, or holds a quote",
			`end it with ", and write a quote inside it as \"`)
	}
	return s.fault(next, "a comma is missing", "add one before this")
}

func (s *slip) badValue(start int, word string) error {
	if meant, ok := foreignWords[word]; ok {
		return s.fault(start, "JSON has no "+word, "write "+meant)
	}
	if strings.IndexAny(word, "0123456789+-.") == 0 {
		return s.fault(start, fault.Quote(word)+" is not a number",
			"write numbers as 12, -0.5 or 1e-3, and text in double quotes")
	}
	return s.fault(start, "text is not in double quotes", "write "+fault.Quote(word))
}

func (s *slip) unclosed(at int) error {
	opened := s.open[len(s.open)-1]
	bracket := s.text[opened]
	cause := fmt.Sprintf("the %c at %v is not closed", bracket, placeAt(s.text, opened))
	return s.fault(at, cause, fmt.Sprintf("add the missing %c", closers[bracket]))
}

func (s *slip) curly(at int) error {
	found, _ := utf8.DecodeRune(s.text[at:])
	return s.fault(at, fmt.Sprintf("%c is a curly quote", found), `replace curly quotes with straight ones, "`)
}

func (s *slip) fault(at int, cause, hint string) error {
	return invalid("the spec", "is not valid JSON: %s", cause).WithHint("%s", hint).At(placeAt(s.text, at))
}

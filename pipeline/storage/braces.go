package storage

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// rangeBody is what the braces of a range hold: two numbers or two letters, and perhaps a step.
var rangeBody = regexp.MustCompile(`^(?:(\d{1,18})\.\.(\d{1,18})|([a-z]\.\.[a-z]|[A-Z]\.\.[A-Z]))(?:\.\.(\d{1,9}))?$`)

// hasRange is true if any braces of a pattern hold a range.
func hasRange(pattern string) bool {
	_, body, after, found := cutBraces(pattern)
	return found && (rangeBody.MatchString(body) || hasRange(body) || hasRange(after))
}

func expandBraces(pattern string) iter.Seq[string] {
	return func(yield func(string) bool) {
		before, body, after, found := cutBraces(pattern)
		if !found {
			yield(pattern)
			return
		}
		for item := range braceItems(body) {
			for rest := range expandBraces(item + after) {
				if !yield(before + rest) {
					return
				}
			}
		}
	}
}

// cutBraces splits a pattern around its first pair of braces.
func cutBraces(pattern string) (before, body, after string, found bool) {
	start := -1
	for i, depth := range punctuation(pattern) {
		switch {
		case pattern[i] == '{' && start < 0:
			start = i
		case pattern[i] == '}' && depth == 0:
			return pattern[:start], pattern[start+1 : i], pattern[i+1:], true
		}
	}
	return pattern, "", "", false
}

// punctuation gives the place of each brace and comma that has a meaning, and the count of braces open after it.
func punctuation(pattern string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		depth := 0
		for i := 0; i < len(pattern); i++ {
			switch {
			case pattern[i] == '\\':
				i++
				continue
			case pattern[i] == '[':
				i += max(strings.IndexByte(pattern[i:], ']'), 0)
				continue
			case pattern[i] == '{':
				depth++
			case pattern[i] == '}' && depth > 0:
				depth--
			case pattern[i] != ',':
				continue
			}
			if !yield(i, depth) {
				return
			}
		}
	}
}

// braceItems gives what one pair of braces stands for.
func braceItems(body string) iter.Seq[string] {
	bounds := rangeBody.FindStringSubmatch(body)
	if bounds != nil {
		return rangeItems(bounds[1], bounds[2], bounds[3], bounds[4])
	}
	var items []string
	start := 0
	for i, depth := range punctuation(body) {
		if body[i] == ',' && depth == 0 {
			items = append(items, body[start:i])
			start = i + 1
		}
	}
	return slices.Values(append(items, body[start:]))
}

// rangeItems pads numbers to one width if either bound starts with a zero.
func rangeItems(from, to, letters, by string) iter.Seq[string] {
	first, _ := strconv.ParseInt(from, 10, 64)
	last, _ := strconv.ParseInt(to, 10, 64)
	step, _ := strconv.ParseInt(by, 10, 64)
	layout := "%d"
	switch {
	case letters != "":
		layout = "%c"
		first = int64(letters[0])
		last = int64(letters[len(letters)-1])
	case isPadded(from) || isPadded(to):
		layout = fmt.Sprintf("%%0%dd", max(len(from), len(to)))
	}
	step = max(step, 1)
	if last < first {
		step = -step
	}
	return func(yield func(string) bool) {
		for i := range (last-first)/step + 1 {
			if !yield(fmt.Sprintf(layout, first+i*step)) {
				return
			}
		}
	}
}

func isPadded(number string) bool { return len(number) > 1 && number[0] == '0' }

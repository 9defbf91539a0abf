package csvtext

import (
	"bytes"
	"regexp"
	"slices"

	"batchwell/pipeline/record"
)

// A clue is evidence, in one row, that own separates the cells and other is part of them.
type clue func(row sampleRow, own, other byte) bool

// clues are in order of strength.
var clues = []clue{opensQuotes, isFavouredByTabs, partsUnlikeValues, hasTellingComma}

// commaBesideLetter leaves out the comma of prose, which a space follows.
var commaBesideLetter = regexp.MustCompile(`\pL,\S|,\pL`)

// breakTie returns the candidate that the strongest clue favours, if any clue tells them apart.
func breakTie(a, b candidate) (winner candidate, decided bool) {
	for _, clue := range clues {
		forA := a.shows(clue, b)
		forB := b.shows(clue, a)
		switch {
		case forA && !forB:
			return a, true
		case forB && !forA:
			return b, true
		}
	}
	return a, false
}

// shows reports whether at least half of the rows have the clue.
func (c candidate) shows(clue clue, other candidate) bool {
	count := c.rows.count(func(row sampleRow) bool { return clue(row, c.delimiter, other.delimiter) })
	return 2*count >= len(c.rows)
}

func opensQuotes(row sampleRow, own, other byte) bool {
	return bytes.Contains(row.text, []byte{own, '"'}) && !bytes.Contains(row.text, []byte{other, '"'})
}

// isFavouredByTabs takes tabs as delimiters unless they only pad another: text seldom holds one.
func isFavouredByTabs(row sampleRow, own, other byte) bool {
	onlyPad := func(delimiter byte) bool {
		return bytes.Count(row.text, []byte{'\t'}) == bytes.Count(row.text, []byte{delimiter, '\t'})
	}
	return own == '\t' && !onlyPad(other) || other == '\t' && onlyPad(own)
}

// partsUnlikeValues goes by lists, phrases and decimal numbers joining like with like.
func partsUnlikeValues(row sampleRow, _, other byte) bool {
	class := func(piece []byte) kind { return min(kindOf(bytes.TrimSpace(piece)), coded) }
	for i, cell := range row.cells[1:] {
		before := row.cells[i]
		after, _, _ := bytes.Cut(cell, []byte{other})
		left := class(before[bytes.LastIndexByte(before, other)+1:])
		right := class(after)
		if left != right && min(left, right) > marker {
			return true
		}
	}
	return false
}

func hasTellingComma(row sampleRow, own, other byte) bool {
	if own == ',' {
		return commaBesideLetter.Match(row.text)
	}
	return other == ',' && slices.ContainsFunc(row.cells, func(cell []byte) bool {
		_, byComma := record.Readings(cell)
		return byComma && bytes.IndexByte(cell, ',') >= 0
	})
}

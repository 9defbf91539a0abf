package csvtext

import (
	"bytes"
	"cmp"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

const delimiters = "\t;,|"

// candidate is the first rows as one delimiter splits them.
type candidate struct {
	delimiter byte
	// rows are those of the usual width.
	rows sample
	// regularity is higher the more rows have one width, up to 2. It is 0 if they make no table of several columns.
	regularity float64
}

// findDelimiter picks the delimiter that gives the most regular table. With an
// error, it is one of two that the rows read so far cannot tell apart.
func (s *scanner) findDelimiter() (byte, error) {
	candidates := s.candidates()
	switch {
	case len(candidates) > 0:
		best, err := s.choose(candidates)
		if best == ',' && s.options.Decimal == "," && s.sampleBy(s.dialectWith(';')).allNumbers(1) {
			return ';', nil
		}
		return best, err
	case s.isSeparatedBySpaces():
		return ' ', nil
	case s.options.Decimal == ",":
		return ';', nil
	}
	return ',', nil
}

func (s *scanner) dialectWith(delimiter byte) Dialect {
	return Dialect{Delimiter: delimiter, Newline: s.table.Newline, BareQuotes: s.options.Quote == spec.QuoteNone}
}

func (s *scanner) candidateFor(d Dialect) candidate { return newCandidate(d.Delimiter, s.sampleBy(d)) }

// candidates takes quotes to be bare only where that gives a better table than any delimiter does with quoting.
func (s *scanner) candidates() []candidate {
	var found []candidate
	toBeat := 1.5
	for _, delimiter := range []byte(delimiters) {
		if bytes.IndexByte(s.text, delimiter) >= 0 {
			c := s.candidateFor(s.dialectWith(delimiter))
			found = append(found, c)
			toBeat = max(toBeat, c.regularity)
		}
	}
	for i, c := range found {
		if !s.looksBare(c.delimiter) {
			continue
		}
		bare := s.candidateFor(s.dialectWith(c.delimiter).withBareQuotes(true))
		if bare.regularity > toBeat {
			found[i] = bare
		}
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return c.regularity == 0 })
}

// choose never lets the score alone beat a delimiter that is as regular:
// splitting a list of numbers always gives more numbers.
func (s *scanner) choose(candidates []candidate) (byte, error) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score(), a.score()) })
	best := candidates[0]
	var unclear error
	for _, other := range candidates[1:] {
		if other.regularity < best.regularity {
			continue
		}
		winner, decided := breakTie(best, other)
		if !decided {
			unclear = s.delimiterUnclear(best, other)
		} else if winner.delimiter != best.delimiter {
			best = winner
			unclear = nil
		}
	}
	return best.delimiter, unclear
}

func (s *scanner) delimiterUnclear(one, other candidate) error {
	row := one.rows[0]
	return fault.New(fault.BadData, "delimiter_unclear", "either %q or %q may separate the cells of %s",
		string(one.delimiter), string(other.delimiter), fault.Quote(trimLineEnd(row.text))).
		WithHint("set csv.delimiter to the one that does").At(fault.Place{Line: s.lineOf(row)})
}

func newCandidate(delimiter byte, rows sample) candidate {
	rows = rows.withoutComments()
	width := rows.usualWidth(2)
	c := candidate{delimiter: delimiter, rows: rows.withWidth(width)}
	if len(c.rows) == 0 {
		return c
	}
	titles := slices.IndexFunc(rows, func(row sampleRow) bool { return row.hasWidth(width) })
	body := rows[titles:]
	if 2*len(c.rows) < len(rows) && (len(c.rows) < len(body) || len(body) < 2) {
		return c
	}
	c.regularity = 1 + float64(len(c.rows))/float64(len(rows))
	// A header has the table's width, so a misfit near the top counts for more.
	top := rows[:min(len(rows), titles+4)]
	if len(top.withWidth(width)) < len(top) {
		c.regularity -= 0.2
	}
	return c
}

// score adds to regularity for cells that are numbers or file names.
func (c candidate) score() float64 {
	var typed, all int
	for _, row := range c.rows[:min(len(c.rows), 16)] {
		for _, cell := range row.cells {
			if k := kindOf(cell); k == number || k == fileName {
				typed++
			}
		}
		all += len(row.cells)
	}
	return c.regularity + float64(typed)/float64(all)/2
}

// allNumbers reports whether all rows have one width, from atLeast up, and those below the first hold only numbers.
func (rows sample) allNumbers(atLeast int) bool {
	if len(rows) < 2 || len(rows.withWidth(rows.usualWidth(atLeast))) < len(rows) {
		return false
	}
	return rows[1:].all(func(row sampleRow) bool {
		return !slices.ContainsFunc(row.cells, func(cell []byte) bool { return kindOf(cell) > number })
	})
}

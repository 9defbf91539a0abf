package csvtext

import "bytes"

// enoughEvidence is the number of telling rows at which a survey ends.
const enoughEvidence = 128

// quoteSurvey reads ahead, and counts the rows that tell what a file's quote marks mean.
type quoteSurvey struct {
	window
	// dialect has quoting.
	dialect Dialect
	pattern rowPattern

	// needed rows have the table's width only with quoting, and escaped ones double a quote inside quotes.
	needed, escaped tally
	// bare lines have a quote that no writer of quoted cells would leave.
	// The broken among them are no row with quoting.
	bare, broken tally
	// joined rows are one with quoting, and several without.
	joined tally
}

type tally struct{ count, firstLine int64 }

func (t *tally) add(line int64) {
	if t.count == 0 {
		t.firstLine = line
	}
	t.count++
}

// quotedRow is the first row of a text, read with quoting.
type quotedRow struct {
	frame
	hasBareQuote, hasDoubledQuote bool
}

func (q *quoteSurvey) run(options Options) error {
	for q.needed.count+q.escaped.count+q.bare.count+q.joined.count < enoughEvidence {
		q.skipToQuote()
		if len(q.text) == 0 && q.ended {
			return nil
		}
		row := q.frameQuoted()
		isPastLimit := int64(row.longest.size()) > options.Field.Max || int64(row.size) > options.Record.Max
		hasLine := bytes.IndexByte(q.text, q.dialect.Newline) >= 0
		switch {
		case row.terminated || q.ended || isPastLimit && hasLine:
			size := q.weigh(row)
			q.consume(size, q.dialect.CountLines(q.text[:size]))
		case isPastLimit:
			// The scan will refuse this line.
			return nil
		default:
			if err := q.extend(); err != nil {
				return err
			}
		}
	}
	return nil
}

// skipToQuote consumes the whole lines that have no quote.
func (q *quoteSurvey) skipToQuote() {
	before, _, _ := bytes.Cut(q.text, []byte(`"`))
	lines := before[:bytes.LastIndexByte(before, q.dialect.Newline)+1]
	q.consume(len(lines), q.dialect.CountLines(lines))
}

func (q *quoteSurvey) frameQuoted() (row quotedRow) {
	row.frame = q.dialect.frameRow(q.text, func(cell span) {
		switch {
		case !hasQuote(cell.in(q.text)):
		case cell.quoted:
			row.hasDoubledQuote = true
		default:
			row.hasBareQuote = true
		}
	})
	return row
}

// weigh counts the row that starts the window, and returns how much text that has dealt with.
func (q *quoteSurvey) weigh(row quotedRow) int {
	text := q.text[:row.size]
	line := q.dialect.withBareQuotes(true).frameRow(text, nil)
	isRow := row.isSound() && row.cells == q.pattern.width
	isJoined := isRow && line.size < row.size && q.pattern.looksLikeRows(q.dialect, text)
	if isJoined && !row.hasDoubledQuote {
		q.joined.add(q.at.Line)
	}
	switch {
	case isRow && !row.hasBareQuote:
		if !isJoined && (line.size < row.size || line.cells != row.cells) {
			q.needed.add(q.at.Line)
		} else if row.hasDoubledQuote {
			q.escaped.add(q.at.Line)
		}
		return row.size
	case line.cells == q.pattern.width && hasQuote(text):
		q.bare.add(q.at.Line)
		if !isRow {
			q.broken.add(q.at.Line)
		}
	case line.size < row.size && row.cells > q.pattern.width:
		// It tells nothing, and framing it again from each of its lines would take quadratic time.
		return row.size
	}
	return line.size
}

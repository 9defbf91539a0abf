package csvtext

import "batchwell/pipeline/record"

// The rows kept for error messages are among the first few, and this long in all.
const (
	otherHeaderRows  = 12
	otherHeaderBytes = 4 << 10
)

// outline is a sample, with what is needed to tell where its table starts.
type outline struct {
	rows sample
	// width is the usual number of cells, and used how many of those hold values.
	width, used int
	notation    record.Notation
}

func newOutline(rows sample, notation record.Notation) outline {
	width := rows.tableWidth()
	return outline{rows, width, rows.withWidth(width).usedColumns(), notation}
}

// fits allows for a delimiter at the end of only the header, or of all but the header.
func (o outline) fits(row sampleRow) bool {
	return row.frame.isSound() && len(row.cells) >= o.used && usedCells(row.cells) <= o.width
}

func (o outline) judge(i int) verdict {
	return judge(o.rows[i], o.rows[i+1:].withWidth(o.width), o.notation)
}

func (o outline) isRecord(i int) bool {
	row := o.rows[i]
	if !o.fits(row) || row.isComment() || row.filled() == 1 && o.used > 1 {
		return false
	}
	v := o.judge(i)
	return v.values >= fair && !v.isHeader()
}

// possibleHeaders lists the first rows that could be a header. The sample starts on firstLine.
func (o outline) possibleHeaders(d Dialect, firstLine int64) (headers []NamesOnLine) {
	room := otherHeaderBytes
	for i, row := range o.rows[:min(len(o.rows), otherHeaderRows)] {
		if len(row.text) <= room && row.hasWords() && o.fits(row) && o.judge(i).isHeader() {
			headers = append(headers, NamesOnLine{firstLine + row.lines, d.names(row.text)})
			room -= len(row.text)
		}
	}
	return headers
}

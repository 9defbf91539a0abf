package csv

import (
	"context"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/csv/csvtext"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/storage"
)

// lineTimeout bounds the read that finds a line number for a message.
const lineTimeout = 10 * time.Second

// Place implements rowfile.Placer.
func (p *parser) Place(at fault.Place, rows []rowfile.Row, key int) fault.Place {
	row := &rows[0]
	t := &p.schema.tables[row.File]
	at.Line = t.lineOf(row)
	if key < 0 || p.bound[t.order][key] < 0 {
		return at
	}
	cell := p.bound[t.order][key]
	at.Column = int64(cell + 1)
	if at.Line > 0 {
		_, lines := t.Locate(row.Data, cell)
		at.Line += lines
	}
	return at
}

// inRow places an error whose line counts from the row's first.
func (t *table) inRow(err *fault.Error, row *rowfile.Row) *fault.Error {
	line := t.lineOf(row)
	err = csvtext.OnLine(err, line)
	if line == 0 {
		err.Line = 0
	}
	return err.At(fault.Place{File: t.path(), Offset: new(row.Offset)})
}

// lineOf returns 0 if the file can no longer be read: the offset must do then.
func (t *table) lineOf(row *rowfile.Row) int64 {
	mark := t.MarkBefore(row.Offset)
	if mark.Offset == row.Offset {
		return mark.Line
	}
	ctx, cancel := context.WithTimeout(context.Background(), lineTimeout)
	defer cancel()
	between := make([]byte, row.Offset-mark.Offset)
	if t.file.Content.Read(ctx, storage.Range{Offset: mark.Offset, Dst: between}) != nil {
		return 0
	}
	return mark.Line + t.CountLines(between)
}

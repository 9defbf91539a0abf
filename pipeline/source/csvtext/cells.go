// Package csvtext reads delimited text as people save it: it finds a table's
// layout, and frames and splits its rows.
package csvtext

import "batchwell/pipeline/record"

type (
	Cells   = record.Cells
	Decimal = record.Decimal
)

const (
	Point       = record.Point
	Comma       = record.Comma
	Either      = record.Either
	StatedPoint = record.StatedPoint
	StatedComma = record.StatedComma
)

var (
	Plain     = record.Plain
	NewCells  = record.NewNotation
	readings  = record.Readings
	isAnyOf   = record.IsAnyOf
	notFinite = []string{"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "nan"}
)

func allDigits(cell []byte) bool { return record.IsInteger(cell) && cell[0] >= '0' }

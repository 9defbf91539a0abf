package formattest

import (
	"bytes"

	"github.com/parquet-go/parquet-go"
)

// Parquet makes a file of rows, whose type gives the schema.
func Parquet[Row any](w *World, rows []Row, options ...parquet.WriterOption) []byte {
	w.T.Helper()
	var file bytes.Buffer
	w.Must(parquet.Write(&file, rows, options...))
	return file.Bytes()
}

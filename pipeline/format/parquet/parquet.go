// Package parquet reads Parquet files in any order.
//
// A random row of a column would cost a whole page, so each column that is asked for is decoded once, into a
// copy in the state folder that has a cell for each row. Large strings, such as images, stay in the file
// if they can be read there without the rest of their page: their cells say where they are.
package parquet

import (
	"bytes"
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
)

// A file starts and ends with one of these.
const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
)

// Format is the format "parquet".
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "parquet" }

// Recognize implements format.Format. A table whose first column is PARENT starts with a magic number too.
func (Format) Recognize(head []byte) format.Match {
	marked := bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(encryptedMagic))
	hasPage := bytes.HasPrefix(head, []byte(magic+"\x15"))
	if hasPage || marked && !format.IsText(head[:min(len(head), 16)]) {
		return format.Match{Certainty: format.Marked, What: "a Parquet file"}
	}
	return format.Match{}
}

// Open implements format.Format. It reads only the footers.
func (Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	s := newSource(r)
	files := make([]*shard, len(r.Files))
	opened := newMeter(r.Build, int64(len(files)), "files")
	err := s.each(ctx, len(files), func(i int) (err error) {
		defer opened.add(1)
		files[i], err = s.openFile(ctx, r.Files[i])
		return format.InFile(err, r.Files[i])
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	s.join(files)
	return s, nil
}

// each does n pieces of work at once. It starts none after one has failed, but
// finishes those begun, so that the error is always that of the first bad one.
func (s *source) each(ctx context.Context, n int, work func(i int) error) error {
	errs := make([]error, n+1)
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(s.Workers + format.RemoteConcurrency)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error {
			errs[i] = fault.Contain(func() error { return work(i) })
			return errs[i]
		})
	}
	_ = group.Wait() // the errors are in errs
	errs[n] = ctx.Err()
	return cmp.Or(errs...)
}

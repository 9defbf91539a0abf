package infer

import (
	"context"
	"slices"
	"sync"

	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// headRecords is how many of a table's first records decide its image columns. Sides of a split depend on it.
const headRecords = 256

// ImageColumns lists the columns of a table that name images. It looks only at the first records,
// and at the folders near the table only for names that lack an extension.
func ImageColumns(ctx context.Context, in Input) ([]spec.Key, error) {
	schema := in.Data.Schema()
	if !schema.Table {
		return nil, nil
	}
	keys := schema.Keys()
	heads, err := readHeads(ctx, in, keys)
	if err != nil {
		return nil, err
	}
	search := folderSearch{in: in, table: in.Data.Describe().FirstFile}
	var columns []spec.Key
	for i, head := range heads {
		found := head.endLikeImages()
		if !found && head.mayNameImages(keys[i]) {
			names := head.inOrder()
			found, err = search.findsAny(ctx, names[:min(len(names), probedNames)])
		}
		if err != nil {
			return nil, err
		}
		if found {
			columns = append(columns, keys[i])
		}
	}
	return columns, nil
}

func readHeads(ctx context.Context, in Input, keys []spec.Key) ([]nameSample, error) {
	heads := make([]nameSample, len(keys))
	var mutex sync.Mutex
	end := min(in.Data.Len(), headRecords)
	err := in.Scanner.RunRange(ctx, in.Data, 0, end, func(stream.Scope) (stream.Visitor, error) {
		reader, err := in.Data.NewReader(keys, slices.Repeat([]bool{true}, len(keys)))
		return stream.Visitor{Reader: reader, Visit: func(loaded int, number int64) error {
			values, err := stream.ValuesOf(reader, loaded)
			mutex.Lock()
			defer mutex.Unlock()
			for i := range values {
				heads[i].add(keys[i], int(number), &values[i])
			}
			return err
		}}, err
	})
	return heads, err
}

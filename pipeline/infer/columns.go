package infer

import (
	"context"
	"maps"
	"slices"
	"sync"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// headRecords is how many of a table's first records decide its image columns. Sides of a split depend on it.
const headRecords = 256

// ImageColumns lists the columns of a manifest that name images. It looks only at the first records,
// and at the folders near the table only for names that lack an extension.
func ImageColumns(ctx context.Context, in Input) ([]spec.Key, error) {
	schema := in.Data.Schema()
	if !schema.Table && !schema.NamesFiles {
		return nil, nil
	}
	keys, err := headKeys(ctx, in)
	if err != nil {
		return nil, err
	}
	heads, err := readHeads(ctx, in, keys)
	if err != nil {
		return nil, err
	}
	search := folderSearch{in: in, table: in.Data.Describe().FirstFile}
	var columns []spec.Key
	for i, head := range heads {
		found := head.endLikeImages() || head.Files > 0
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

// headKeys lists the schema's keys, or if it has none those of the first records, by name.
func headKeys(ctx context.Context, in Input) ([]spec.Key, error) {
	keys := in.Data.Schema().Keys()
	if keys != nil {
		return keys, nil
	}
	names := map[string]bool{}
	err := visitHead(ctx, in, nil, func(reader record.Reader, loaded int, _ int64) error {
		for _, name := range record.KeyNames(reader, loaded) {
			names[name] = true
		}
		return nil
	})
	for _, name := range slices.Sorted(maps.Keys(names)) {
		keys = append(keys, spec.Named(name))
	}
	return keys, err
}

func readHeads(ctx context.Context, in Input, keys []spec.Key) ([]nameSample, error) {
	heads := make([]nameSample, len(keys))
	err := visitHead(ctx, in, keys, func(reader record.Reader, loaded int, number int64) error {
		values, err := stream.ValuesOf(reader, loaded)
		for i := range values {
			heads[i].add(keys[i], int(number), &values[i])
		}
		return err
	})
	return heads, err
}

// visitHead visits the first records, one at a time.
func visitHead(
	ctx context.Context, in Input, keys []spec.Key, visit func(reader record.Reader, loaded int, number int64) error,
) error {
	var mutex sync.Mutex
	end := min(in.Data.Len(), headRecords)
	return in.Scanner.RunRange(ctx, in.Data, 0, end, func(stream.Scope) (stream.Visitor, error) {
		reader, err := in.Data.NewReader(keys, slices.Repeat([]bool{true}, len(keys)))
		return stream.Visitor{Reader: reader, Visit: func(loaded int, number int64) error {
			mutex.Lock()
			defer mutex.Unlock()
			return visit(reader, loaded, number)
		}}, err
	})
}

package infer

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

const (
	// headRecords is how many of a table's first records decide its image columns. Sides of a split depend on it.
	headRecords = 256
	longestName = 1024
)

var (
	// Text without an extension may name images under a header like the first. Numbers do only under the second,
	// which says that they are names.
	nameHeader  = regexp.MustCompile(`(?i)image|img|file|path|photo|^id$`)
	imageHeader = regexp.MustCompile(`(?i)^((image|img|photo)[ _.-]?(id|name|file|path)?|file[ _.-]?name)$`)
)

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
	search := newFolderSearch(in, in.Data.Describe().FirstFile)
	var columns []spec.Key
	for i, head := range heads {
		found := head.endLikeImages*2 > head.cells
		if !found && mayNameImages(keys[i], head.names) {
			found, err = search.findsAny(ctx, head.names[:min(len(head.names), probedNames)])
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

// columnHead sums up a column's first cells, leaving out the empty ones.
type columnHead struct {
	cells, endLikeImages int
	// names is kept only under a header that allows names without an extension.
	keepsNames bool
	names      []string
}

func (h *columnHead) add(v *record.Value) {
	name := nameIn(v)
	if name == "" {
		return
	}
	h.cells++
	if finder.IsImageName(name) {
		h.endLikeImages++
	}
	if h.keepsNames {
		h.names = append(h.names, name)
	}
}

func readHeads(ctx context.Context, in Input, keys []spec.Key) ([]columnHead, error) {
	reader, err := in.Data.NewReader(keys, slices.Repeat([]bool{true}, len(keys)))
	if err != nil {
		return nil, err
	}
	heads := make([]columnHead, len(keys))
	for i, key := range keys {
		heads[i].keepsNames = allowsBareNames(key)
	}
	buffers := in.Scanner.Memory.NewArena()
	defer buffers.Close()
	numbers := make([]int64, min(in.Data.Len(), headRecords))
	for i := range numbers {
		numbers[i] = int64(i)
	}
	for chunk := range slices.Chunk(numbers, stream.ChunkSize(in.Data)) {
		if err := reader.Load(ctx, chunk, buffers); err != nil {
			return nil, err
		}
		for loaded := range chunk {
			values, err := reader.Parse(loaded)
			if err != nil && fault.From(err).Skippable {
				continue
			}
			if err != nil {
				return nil, fault.From(err).At(reader.Place(loaded))
			}
			for i := range values {
				heads[i].add(&values[i])
			}
		}
		buffers.Free()
	}
	return heads, nil
}

// nameIn gives a value's first cell if that could be a file's name, and else "".
func nameIn(v *record.Value) string {
	if v.Kind != record.Text || len(v.Bytes) == 0 {
		return ""
	}
	cell := v.Bytes[0]
	if len(cell) > longestName || v.Notation.MissingNumber(cell) {
		return ""
	}
	return string(cell)
}

func allowsBareNames(key spec.Key) bool {
	return nameHeader.MatchString(key.Name) || key == spec.Numbered(0)
}

// mayNameImages reports whether a column with these cells is worth looking up among the files.
func mayNameImages(key spec.Key, names []string) bool {
	switch {
	case len(names) == 0:
		return false
	case most(names, finder.IsImageName):
		return true
	case most(names, isNumber) && !slices.ContainsFunc(names, isZeroPadded):
		return imageHeader.MatchString(key.Name)
	}
	return allowsBareNames(key)
}

func most(names []string, holds func(string) bool) bool {
	count := 0
	for _, name := range names {
		if holds(name) {
			count++
		}
	}
	return count*2 > len(names)
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

func isZeroPadded(text string) bool { return len(text) > 1 && text[0] == '0' && isDigits([]byte(text)) }

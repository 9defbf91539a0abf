package parquet

import (
	"context"
	"sync/atomic"
	"unsafe"

	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

const (
	// version goes up whenever a file would give other values, or a copy other bytes.
	version = 2
	// Row groups are copied together until they have this many bytes.
	sectionSize = 64 << 20
	// maxRows keeps sums of rows from overflowing.
	maxRows = 1 << 40
)

// shard is one version of a Parquet file, as its footer describes it.
type shard struct {
	info storage.Info
	blob storage.Blob
	// digest covers the file's ends and its whole footer. origin names this version of it.
	digest, origin record.Digest
	// dataEnd is where the footer starts.
	dataEnd int64
	schema  *schema
	// first is the record number of the first row.
	first, rows, bytes int64
	sections           []*section
	// checked is when the file was last seen to be unchanged, in Unix nanoseconds.
	checked atomic.Int64
}

// section is consecutive row groups of a file. Each of its columns is copied as one.
type section struct {
	shard *shard
	// firstRow counts within the file.
	firstRow, rows int64
	// columns has one for each leaf of the schema.
	columns []column
}

// chunk is a column chunk: the pages of one column in one row group.
type chunk struct {
	offset, size int64
	rows, values int64
	codec        meta.CompressionCodec
}

func (s *source) openFile(ctx context.Context, info storage.Info) (*shard, error) {
	done, err := s.TakeTurn(ctx, info.Remote())
	if err != nil {
		return nil, err
	}
	defer done()
	// Not all of a file is ever read, so a rewrite that kept its size and time cannot be told to be harmless.
	neverSame := func(context.Context, storage.Info) (bool, error) { return false, nil }
	f := &shard{info: info, blob: storage.Guarded(s.Tree.Blob(info), neverSame)}
	f.origin = format.NewHasher().Add(info.Identity(), 0).Add(Format{}.Name(), version).Sum()
	return f, explain(s.describe(ctx, f), "the Parquet footer")
}

func (s *source) describe(ctx context.Context, f *shard) error {
	scratch := s.Keep.NewAccount()
	defer scratch.Close()
	footer, err := s.readFooter(ctx, f, scratch)
	if err != nil {
		return err
	}
	f.schema, err = s.schemaOf(footer)
	if err != nil {
		return err
	}
	var filled int64
	for _, group := range footer.RowGroups {
		if group.NumRows == 0 {
			continue
		}
		if f.sections == nil || filled >= sectionSize {
			f.addSection()
			filled = 0
		}
		size, err := f.addGroup(&group)
		if err != nil {
			return err
		}
		filled += size
	}
	perColumn := len(f.sections)*int(unsafe.Sizeof(column{})) + len(footer.RowGroups)*int(unsafe.Sizeof(chunk{}))
	return s.memory.Charge("the Parquet files' footers", int64(1024+perColumn*len(f.schema.leaves)))
}

func (f *shard) addSection() {
	added := &section{shard: f, firstRow: f.rows, columns: make([]column, len(f.schema.leaves))}
	for i := range added.columns {
		added.columns[i].section = added
		added.columns[i].leaf = f.schema.leaves[i]
	}
	f.sections = append(f.sections, added)
}

// addGroup adds a row group to the last section, and gives its size in the file.
func (f *shard) addGroup(group *meta.RowGroup) (size int64, err error) {
	last := f.sections[len(f.sections)-1]
	if len(group.Columns) != len(last.columns) || uint64(group.NumRows) > uint64(maxRows-f.rows) {
		return 0, damagef("a row group has %d rows and %d columns, where the schema has %d columns",
			group.NumRows, len(group.Columns), len(last.columns))
	}
	for i := range group.Columns {
		c := &last.columns[i]
		if err := c.addChunk(&group.Columns[i], group.NumRows); err != nil {
			return 0, err
		}
		stated := &group.Columns[i].MetaData
		size += stated.TotalCompressedSize
		f.bytes += min(max(stated.TotalUncompressedSize, stated.NumValues*int64(c.leaf.width), 0), maxRows)
	}
	last.rows += group.NumRows
	f.rows += group.NumRows
	return size, nil
}

func (c *column) addChunk(stored *meta.ColumnChunk, rows int64) error {
	if stored.CryptoMetadata.Value != nil {
		c.encrypted = true
		return nil
	}
	if stored.FilePath != "" {
		return unsupported("the file is a summary whose columns lie in other files")
	}
	stated := &stored.MetaData
	offset := stated.DataPageOffset
	// Some writers put 0 for no dictionary.
	if stated.DictionaryPageOffset > 0 && stated.DictionaryPageOffset < offset {
		offset = stated.DictionaryPageOffset
	}
	size := stated.TotalCompressedSize
	if offset < 0 || size < 0 || size > c.section.shard.dataEnd-offset {
		return damagef("it puts %v outside the file's data", c.leaf)
	}
	if stated.NumValues < rows || stated.NumValues > maxRows {
		return damagef("it gives %v %d values for %d rows", c.leaf, stated.NumValues, rows)
	}
	c.chunks = append(c.chunks, chunk{offset, size, rows, stated.NumValues, stated.Codec})
	c.size += size
	c.hasNulls = c.hasNulls || stated.Statistics.NullCount > 0
	bounds := &stated.Statistics
	c.oversized = c.oversized || c.leaf.overflows(bounds.MinValue) || c.leaf.overflows(bounds.MaxValue)
	return nil
}

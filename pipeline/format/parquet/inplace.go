package parquet

import (
	"context"
	"encoding/binary"
	"slices"

	"batchwell/pipeline/format"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// inPlace is the strings of a load that are read from their files.
type inPlace struct {
	strings []storedString
	// offsets is for parsing cells.
	offsets [][]int
}

type storedString struct {
	reference
	shard *shard
	// data is what was read: the string, or a Snappy stream that holds it.
	data []byte
}

func (p *inPlace) reset() {
	clear(p.strings)
	p.strings = p.strings[:0]
}

// findReferences lists the references in some loaded cells.
func (l *loader) findReferences(wanted *cells) {
	p := &l.strings
	wanted.firstString = slices.Grow(wanted.firstString[:0], len(l.rows))[:len(l.rows)]
	for i, data := range wanted.data {
		c := wanted.columns[l.rows[i].section]
		if len(data) == 0 || c.leaf.width > 0 {
			continue
		}
		wanted.firstString[i] = len(p.strings)
		p.offsets = withLevels(p.offsets, len(c.leaf.lists))
		parser := parseCell(data, p.offsets)
		for range parser.elements {
			if _, found := parser.next(0); found.size > 0 {
				p.strings = append(p.strings, storedString{reference: found, shard: c.section.shard})
			}
		}
	}
}

// fetch reads the strings: local ones in turn, and those of each remote file at once.
func (p *inPlace) fetch(ctx context.Context, s *source, alloc memory.Allocator) error {
	var files []*shard
	remote := map[*shard][]storage.Range{}
	for i := range p.strings {
		stored := &p.strings[i]
		wanted, err := stored.allocate(s, alloc)
		switch f := stored.shard; {
		case err != nil:
		case !f.info.Remote():
			err = f.blob.Read(ctx, wanted)
		case remote[f] == nil:
			files = append(files, f)
			fallthrough
		default:
			remote[f] = append(remote[f], wanted)
		}
		if err != nil {
			return format.InFile(err, stored.shard.info)
		}
	}
	if len(files) == 0 {
		return nil
	}
	return s.each(ctx, len(files), func(i int) error {
		return format.InFile(files[i].blob.Read(ctx, remote[files[i]]...), files[i].info)
	})
}

// allocate gives the range to read. Snappy blocks follow a header, which makes them a stream of their own.
func (s *storedString) allocate(from *source, alloc memory.Allocator) (wanted storage.Range, err error) {
	if err := from.Limits.Record.Check(int64(s.size)); err != nil {
		return wanted, err
	}
	var header []byte
	if s.inflated > 0 {
		header = binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), uint64(s.inflated))
	}
	// The string will take the stream's place.
	buffer, err := alloc.Alloc(max(len(header)+s.stored, s.size))
	if err != nil {
		return wanted, err
	}
	s.data = buffer[:len(header)+s.stored]
	return storage.Range{Offset: int64(s.offset), Dst: s.data[copy(s.data, header):]}, nil
}

// content gives the string, which it inflates the first time.
func (s *storedString) content() ([]byte, error) {
	if s.inflated == 0 {
		return s.data, nil
	}
	blocks := memory.Get(s.inflated)
	defer memory.Put(blocks)
	if !inflateSnappy(blocks, s.data) {
		return nil, explain(damage("it no longer inflates as it did"), "a Parquet page")
	}
	s.data = append(s.data[:0], blocks[s.skip:][:s.size]...)
	s.inflated = 0
	return s.data, nil
}

package tar

import (
	"archive/tar"
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
)

// sampleKey is the name under which a sample gives its members' common name.
const sampleKey = "__key__"

// sampleParser reads a sample's members by extension. As in WebDataset, one
// named like 1.txt.gz is also there inflated, as txt.
type sampleParser struct {
	names      []string
	bound      limit.Limit
	maxMembers limit.Limit
	members    []member
	reader     bytes.Reader
	gzip       gzip.Reader
	alloc      memory.Allocator
}

type member struct {
	extension string
	data      []byte
}

// Assemble implements rowfile.Format.
func (Format) Assemble(_ context.Context, d *rowfile.Dataset) (rowfile.Assembly, error) {
	return rowfile.Assembly{NewParser: func(keys []spec.Key, _ []bool) (rowfile.Parser, error) {
		names, err := format.NamesOf(keys, "tar")
		for i, name := range names {
			names[i] = strings.ToLower(strings.TrimPrefix(name, "."))
		}
		return &sampleParser{names: names, bound: d.Limits.Record, maxMembers: d.Limits.Features}, err
	}}, nil
}

func (p *sampleParser) Use(alloc memory.Allocator) { p.alloc = alloc }

func (p *sampleParser) Parse(rows []rowfile.Row, values []record.Value) error {
	if err := p.split(rows[0].Data); err != nil {
		return err
	}
	for i, name := range p.names {
		if err := p.set(&values[i], name); err != nil {
			return err
		}
	}
	return nil
}

func (p *sampleParser) Entries(rows []rowfile.Row) ([]record.Entry, error) {
	if err := p.split(rows[0].Data); err != nil {
		return nil, err
	}
	entries := make([]record.Entry, len(p.members))
	for i, m := range p.members {
		name := m.extension
		if plain := strings.TrimSuffix(name, ".gz"); p.find(plain) == nil {
			name = plain
		}
		entries[i].Key = spec.Named(name)
		if err := p.set(&entries[i].Value, name); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// split lists the members, after one for the sample's key.
func (p *sampleParser) split(sample []byte) error {
	p.members = p.members[:0]
	for at := int64(0); at < int64(len(sample)); {
		p.reader.Reset(sample[at:])
		header, err := tar.NewReader(&p.reader).Next()
		if err != nil {
			return tarFault(err)
		}
		start := int64(len(sample) - p.reader.Len())
		if header.Typeflag != tar.TypeReg {
			at = roundUp(start)
			continue
		}
		if header.Size > int64(p.reader.Len()) {
			return tarFault(io.ErrUnexpectedEOF)
		}
		end := start + header.Size
		if key, extension, ok := memberName(header); ok {
			if err := p.add(key, member{extension, sample[start:end:end]}); err != nil {
				return err
			}
		}
		at = roundUp(end)
	}
	return nil
}

func (p *sampleParser) add(key string, m member) error {
	if len(p.members) == 0 {
		p.members = append(p.members, member{sampleKey, []byte(key)})
	}
	if err := p.maxMembers.Check(int64(len(p.members))); err != nil {
		return err
	}
	if p.find(m.extension) != nil {
		return fault.Content("duplicate_member", "the sample %s has two members with the extension %s", fault.Quote(key), fault.Quote(m.extension)).
			WithHint("pack the shard again with a name of its own for each sample")
	}
	p.members = append(p.members, m)
	return nil
}

func (p *sampleParser) find(extension string) *member {
	for i := range p.members {
		if p.members[i].extension == extension {
			return &p.members[i]
		}
	}
	return nil
}

func (p *sampleParser) set(v *record.Value, name string) error {
	if m := p.find(name); m != nil {
		setPlainText(v, m.data)
	} else if m := p.find(name + ".gz"); m != nil {
		data, err := p.inflate(m)
		setPlainText(v, data)
		return err
	} else {
		v.Kind = record.Missing
	}
	return nil
}

// inflate measures a member before it allocates for it.
func (p *sampleParser) inflate(m *member) ([]byte, error) {
	var size int64
	err := p.gzip.Reset(bytes.NewReader(m.data))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(&p.gzip, p.bound.Max+1))
	}
	if size > p.bound.Max {
		return nil, p.bound.Exceeded()
	}
	if err != nil {
		return nil, fault.Content("corrupt_record", "the member with the extension %s is not valid gzip data", fault.Quote(m.extension)).
			WithHint(`for its bytes as they are, set "from": %s`, fault.Quote(m.extension)).WithCause(err)
	}
	data, err := p.alloc.Alloc(int(size))
	if err != nil {
		return nil, err
	}
	if err := p.gzip.Reset(bytes.NewReader(m.data)); err != nil {
		return nil, err
	}
	_, err = io.ReadFull(&p.gzip, data)
	return data, err
}

func setPlainText(v *record.Value, text []byte) {
	v.Kind = record.Text
	v.Notation = record.Plain
	v.Bytes = append(v.Bytes[:0], text)
}

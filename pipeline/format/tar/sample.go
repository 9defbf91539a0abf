package tar

import (
	"archive/tar"
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/rowfile"
)

// sampleKey is the name under which a sample gives its members' common name.
const sampleKey = "__key__"

// sampleParser reads a sample's members by extension.
type sampleParser struct {
	sources []source
	naming  *naming
	limits  *limit.Set
	alloc   memory.Allocator

	members []content
	// document holds the member with the extension parsed.
	document jsonvalue.Document
	parsed   string
	reader   bytes.Reader
	gzip     gzip.Reader
}

// content is a member of the sample at hand.
type content struct {
	memberName
	name string
	data []byte
}

func (p *sampleParser) Use(_ context.Context, alloc memory.Allocator) { p.alloc = alloc }

// split lists the members, after one for the sample's key.
func (p *sampleParser) split(rows []rowfile.Row) error {
	p.parsed = ""
	p.members = append(p.members[:0], content{})
	for _, row := range rows {
		if err := p.addMembers(row.Data); err != nil {
			return err
		}
	}
	members := p.members[1:]
	if len(members) == 0 {
		return tarFault(tar.ErrHeader)
	}
	hasPlain := slices.ContainsFunc(members, func(m content) bool { return !m.dotted() })
	isOwn := func(m content) bool { return !p.naming.isWhole(rows[0].File, m.memberName) }
	if !hasPlain && slices.ContainsFunc(members, isOwn) {
		for i := range members {
			members[i].memberName = splitLate(members[i].name)
		}
	}
	p.members[0] = content{memberName: memberName{extension: sampleKey}, data: []byte(members[0].key)}
	for i := range members {
		if m := &members[i]; p.find(m.extension) != m {
			return fault.Content("duplicate_member", "the sample %s has two members with the extension %s",
				fault.Quote(m.key), fault.Quote(m.extension)).
				WithHint("pack the shard again with a name of its own for each sample")
		}
	}
	return nil
}

func (p *sampleParser) addMembers(row []byte) error {
	for at := int64(0); at < int64(len(row)); {
		p.reader.Reset(row[at:])
		header, err := tar.NewReader(&p.reader).Next()
		if err != nil {
			return tarFault(err)
		}
		start := int64(len(row) - p.reader.Len())
		if header.Typeflag != tar.TypeReg {
			at = roundUp(start)
			continue
		}
		if header.Size > int64(p.reader.Len()) {
			return tarFault(io.ErrUnexpectedEOF)
		}
		end := start + header.Size
		if name, ok := nameOf(header); ok && !isMeta(header) {
			if err := p.limits.Features.Check(int64(len(p.members))); err != nil {
				return err
			}
			p.members = append(p.members, content{name, header.Name, row[start:end:end]})
		}
		at = roundUp(end)
	}
	return nil
}

func (p *sampleParser) find(extension string) *content {
	for i := range p.members {
		if p.members[i].extension == extension {
			return &p.members[i]
		}
	}
	return nil
}

// read gives a member's bytes. As in WebDataset, one named like 1.txt.gz is also there inflated, as txt.
func (p *sampleParser) read(extension string) (data []byte, found bool, err error) {
	if m := p.find(extension); m != nil {
		return m.data, true, nil
	}
	if m := p.find(extension + ".gz"); m != nil {
		data, err = p.inflate(m)
		return data, true, err
	}
	return nil, false, nil
}

// inflate measures a member before it allocates for it.
func (p *sampleParser) inflate(m *content) ([]byte, error) {
	var size int64
	err := p.gzip.Reset(bytes.NewReader(m.data))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(&p.gzip, p.limits.Record.Max+1))
	}
	if size > p.limits.Record.Max {
		return nil, p.limits.Record.Exceeded()
	}
	if err != nil {
		return nil, fault.Content("corrupt_record",
			"the member with the extension %s is not valid gzip data", fault.Quote(m.extension)).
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

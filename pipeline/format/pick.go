package format

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// PickLikeLargest sets Files for a format that cannot be told from its content: to those
// that the patterns name, or in a folder to those whose names end as the largest one's does.
func (r *Request) PickLikeLargest() error {
	if !r.Selection.NamesFolder() {
		return r.setFiles(r.Selection.Named())
	}
	found := shards{content: content{format: r.Format}}
	found.files, found.sideFiles = r.likeLargest(slices.Collect(r.Selection.All()))
	if len(found.files) == 0 {
		return r.noRecords(found)
	}
	return r.takeShards(found)
}

func (r *Request) likeLargest(rows []storage.Row) (alike, others []storage.Row) {
	if len(rows) == 0 {
		return nil, nil
	}
	largest := slices.MaxFunc(rows, func(a, b storage.Row) int {
		return cmp.Compare(r.Selection.Size(a), r.Selection.Size(b))
	})
	family := familyOf(r.Selection.Name(largest))
	for _, row := range rows {
		if familyOf(r.Selection.Name(row)) == family {
			alike = append(alike, row)
		} else {
			others = append(others, row)
		}
	}
	return alike, others
}

// PeekUnmarked is PeekFrom for a format whose files may start with any bytes, so that a magic number may be chance.
// The name says whether a file is compressed. One that is evidently something else is refused.
func (r *Request) PeekUnmarked(
	ctx context.Context, name string, blob storage.Blob, head []byte,
) (_ []byte, compression Compression, err error) {
	plain := PlainName(name)
	if len(plain) < len(name) {
		head, compression, err = r.PeekFrom(ctx, blob, head)
	}
	found := r.identify(head[:min(len(head), sniffSize)])
	mayBeChance := path.Ext(plain) == ".bin" && !bytes.HasPrefix(head, []byte(npyMagic))
	if err != nil || !found.sure() || mayBeChance {
		return head, compression, err
	}
	return nil, "", fault.New(fault.BadData, "wrong_format",
		"expected a flat file of %s, but the file is %s", r.Format.Name(), found.What).
		WithHint(`write the values alone, as NumPy's tofile does; if it is flat after all, end its name in ".bin"`)
}

// PlainName is a file's name in lower case, without an end that says how it is compressed.
func PlainName(name string) string {
	name = strings.ToLower(name)
	return strings.TrimSuffix(name, compressionExtension(name))
}

// OpenTables opens some of the selection as a source of its own, in the format that its content tells.
// A table among them has a header, unless the spec says otherwise. The caller closes the source.
func (r *Request) OpenTables(ctx context.Context, rows []storage.Row) (record.Source, error) {
	inner := &Request{Library: r.Library, Build: r.Build, Options: r.Options, Selection: r.Selection, Lister: r.Lister}
	inner.Options.Format = ""
	inner.Options.CSV.Header = cmp.Or(r.Options.CSV.Header, new(true))
	if err := inner.setFiles(rows); err != nil {
		return nil, err
	}
	if err := inner.tellFormat(ctx); err != nil {
		return nil, err
	}
	r.Options.given = r.Options.unusedBy(inner.Format.Name())
	return inner.Format.Open(ctx, inner)
}

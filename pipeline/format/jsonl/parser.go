package jsonl

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// file is what a parser knows of one of the dataset's files.
type file struct {
	*outline
	content storage.Blob
	// images finds what the structs of images name. It is nil if the file has none.
	images *finder.Finder
}

func filesOf(d *rowfile.Dataset) []file {
	files := make([]file, len(d.Files))
	for i, f := range d.Files {
		found, ok := f.Parsed.(*outline)
		files[i] = file{outline: found, content: f.Content}
		if ok && found.MayHoldImages {
			files[i].images = finder.Beside(d.Lister, f.Info.Path)
		}
	}
	return files
}

type parser struct {
	paths    []string
	files    []file
	limits   *limit.Set
	ctx      context.Context
	alloc    memory.Allocator
	document jsonvalue.Document
}

// Use implements rowfile.LoadingParser.
func (p *parser) Use(ctx context.Context, alloc memory.Allocator) {
	p.ctx = ctx
	p.alloc = alloc
}

func check(row []byte, limits *limit.Set) error {
	if err := jsonvalue.Check(row, limits.Nesting); err != nil || row[0] == '{' {
		return err
	}
	return fault.Content("bad_json", "expected a JSON object, and found %s", fault.Quote(row)).
		WithHint(`put the value under a key, as in {"text": ...}, or set "on_error": "skip" to leave such records out`)
}

// take makes a row the document.
func (p *parser) take(row *rowfile.Row) (*file, error) {
	f := &p.files[row.File]
	if f.Flawed {
		if err := check(row.Data, p.limits); err != nil {
			return nil, f.within(row, *fault.From(err))
		}
	}
	return f, p.document.Take(row.Data, p.limits.Record)
}

// within places an error whose line and column count from a row's start. Place gives the first line.
func (f *file) within(row *rowfile.Row, problem fault.Error) error {
	if problem.Line > 1 {
		problem.Line += f.lineAt(f.content, row.Offset) - 1
		return &problem
	}
	problem.Line = 0
	if f.Layout != onLines {
		problem.Column = 0
	}
	return &problem
}

func (p *parser) Parse(rows []rowfile.Row, values []record.Value) error {
	f, err := p.take(&rows[0])
	if err != nil {
		return err
	}
	for i, path := range p.paths {
		if err := p.document.Lookup(path, &values[i], p.alloc); err != nil {
			return err
		}
		if err := p.openImages(f, path, &values[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) Entries(rows []rowfile.Row) ([]record.Entry, error) {
	f, err := p.take(&rows[0])
	if err != nil {
		return nil, err
	}
	paths := p.document.Paths(jsonvalue.MaxPaths, imageKeys)
	entries := make([]record.Entry, len(paths))
	for i, path := range paths {
		entry := &entries[i]
		*entry = record.Entry{Key: spec.Named(path.Name), Depth: path.Depth}
		entry.Problem = p.document.Lookup(path.Name, &entry.Value, p.alloc)
		if entry.Problem != nil {
			entry.Value = record.Value{}
		}
		if err := p.openImages(f, path.Name, &entry.Value); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// Place implements rowfile.Placer.
func (p *parser) Place(at fault.Place, rows []rowfile.Row, _ int) fault.Place {
	f := &p.files[rows[0].File]
	at.Line = f.lineAt(f.content, rows[0].Offset)
	return at
}

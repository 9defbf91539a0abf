package voc

import (
	"context"
	"path"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

type parser struct {
	*dataset
	records []int64
	texts   []detection.Text
	// The record at hand.
	entry      *entry
	annotation annotation
}

func (p *parser) Load(ctx context.Context, records []int64, alloc memory.Allocator) (err error) {
	p.records = records
	row := func(i int) (storage.Row, bool) { return p.entries[records[i]].row, p.entries[records[i]].annotated }
	p.texts, err = detection.ReadTexts(ctx, p.request, p.xml, len(records), row, alloc)
	return err
}

func (p *parser) Parse(i int) (err error) {
	p.entry = &p.entries[p.records[i]]
	p.annotation = annotation{}
	if !p.entry.annotated || p.texts[i].Problem != nil {
		return p.texts[i].Problem
	}
	p.annotation, err = parseXML(p.texts[i].Content)
	return err
}

func (p *parser) Place(n int64) fault.Place {
	e := &p.entries[n]
	if e.annotated {
		return fault.Place{File: p.xml.Path(e.row)}
	}
	return fault.Place{File: e.list, Line: e.line}
}

func (p *parser) Read(ctx context.Context, key string, v *record.Value) error {
	a := &p.annotation
	switch key {
	case detection.Image:
		return p.images.Set(ctx, v, p.imagePaths()...)
	case detection.Path:
		file, err := p.images.Find(ctx, p.imagePaths()...)
		detection.SetText(v, file.Path)
		return err
	case detection.Boxes:
		detection.SetFloats(v, a.boxes, 4)
		v.Frame = a.size
	case detection.Labels:
		ids := make([]int64, len(a.names))
		for i, name := range a.names {
			ids[i] = p.ids[name]
		}
		detection.SetIntegers(v, ids)
	case "name":
		*v = record.Value{Kind: record.Bytes, Offsets: [][]int{{0, len(a.names)}}}
		for _, name := range a.names {
			v.Bytes = append(v.Bytes, []byte(name))
		}
	case "difficult":
		detection.SetIntegers(v, a.difficult)
	case "truncated":
		detection.SetIntegers(v, a.truncated)
	}
	return nil
}

// imagePaths puts the XML file's own name before its <filename>, which is stale once the two are renamed.
func (p *parser) imagePaths() []string {
	dir := p.imageDirs[path.Dir(p.entry.stem)]
	byName := path.Join(dir, path.Base(p.entry.stem))
	if p.annotation.filename == "" {
		return []string{byName}
	}
	stated := path.Join(dir, path.Base(strings.ReplaceAll(p.annotation.filename, `\`, "/")))
	if detection.Stem(stated) == byName {
		return []string{stated, byName}
	}
	return []string{byName, stated}
}

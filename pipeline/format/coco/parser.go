package coco

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// loaded is a record's JSON as its file has it: the image's, and then each annotation's.
type loaded struct {
	file    *file
	entry   entry
	text    []byte
	problem error
}

func (l *loaded) annotations() []annotation { return l.file.Annotations[l.entry.From:l.entry.To] }

type parser struct {
	*dataset
	alloc  memory.Allocator
	loaded []loaded
	// The record at hand, as {"image": {...}, "annotations": [...]} but for the segmentations.
	current       *loaded
	text          []byte
	document      jsonvalue.Document
	segmentations [][]byte
}

func (p *parser) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	p.alloc = alloc
	p.loaded = p.loaded[:0]
	ranges := map[*file][]storage.Range{}
	for _, n := range records {
		var l loaded
		l.file, l.entry = p.locate(n)
		size := int64(l.entry.Size)
		for _, a := range l.annotations() {
			size += int64(a.Size)
		}
		l.problem = detection.Skippable(p.request.Limits.Record.Check(size))
		if l.problem == nil {
			var err error
			l.text, err = alloc.Alloc(int(size))
			if err != nil {
				return err
			}
			ranges[l.file] = l.appendRanges(ranges[l.file])
		}
		p.loaded = append(p.loaded, l)
	}
	for f, wanted := range ranges {
		if err := f.content.Read(ctx, wanted...); err != nil {
			return format.InFile(err, f.info)
		}
	}
	return nil
}

func (l *loaded) appendRanges(ranges []storage.Range) []storage.Range {
	rest := l.text
	add := func(offset int64, size int32) {
		if size > 0 {
			ranges = append(ranges, storage.Range{Offset: offset, Dst: rest[:size]})
			rest = rest[size:]
		}
	}
	add(l.entry.Offset, l.entry.Size)
	for _, a := range l.annotations() {
		add(a.Offset, a.Size)
	}
	return ranges
}

func (p *parser) Parse(i int) error {
	p.current = &p.loaded[i]
	if p.current.problem != nil {
		return p.current.problem
	}
	p.assemble()
	if err := p.document.Parse(p.text, &p.request.Limits); err != nil {
		return detection.Skippable(err)
	}
	if p.current.entry.Size > 0 {
		return nil
	}
	return fault.Content("image_not_found", `%s has the "image_id" %s, which no entry of "images" has`,
		p.nameAnnotation(0), p.shown("annotations.image_id", 0)).
		WithHint(`add the image, remove its annotations, or set "on_error": "skip" to leave them out`)
}

func (p *parser) assemble() {
	l := p.current
	rest := l.text[l.entry.Size:]
	p.text = append(append(p.text[:0], `{"image":`...), l.text[:l.entry.Size]...)
	if l.entry.Size == 0 {
		p.text = append(p.text, "null"...)
	}
	p.text = append(p.text, `,"annotations":[`...)
	p.segmentations = p.segmentations[:0]
	for i, a := range l.annotations() {
		if i > 0 {
			p.text = append(p.text, ',')
		}
		end := a.SegmentationFrom + a.SegmentationSize
		p.segmentations = append(p.segmentations, rest[a.SegmentationFrom:end])
		if a.SegmentationSize > 0 {
			p.text = append(append(p.text, rest[:a.SegmentationFrom]...), "null"...)
		}
		p.text = append(p.text, rest[end:a.Size]...)
		rest = rest[a.Size:]
	}
	p.text = append(p.text, "]}"...)
}

// Place has the offset of the image's entry, or of the first annotation of an image that has none.
func (p *parser) Place(n int64) fault.Place {
	f, e := p.locate(n)
	if e.Size == 0 {
		e.Offset = f.Annotations[e.From].Offset
	}
	return fault.Place{File: f.info.Path, Offset: &e.Offset}
}

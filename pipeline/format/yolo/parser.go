package yolo

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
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
	entry   *entry
	objects objects
}

func (p *parser) Load(ctx context.Context, records []int64, alloc memory.Allocator) (err error) {
	p.records = records
	row := func(i int) (storage.Row, bool) { return p.entries[records[i]].label, p.entries[records[i]].labelled }
	p.texts, err = detection.ReadTexts(ctx, p.request, p.labels, len(records), row, alloc)
	return err
}

func (p *parser) Parse(i int) (err error) {
	p.entry = &p.entries[p.records[i]]
	if p.texts[i].Problem != nil {
		return p.texts[i].Problem
	}
	p.objects, err = parseLabels(string(p.texts[i].Content), &p.settings)
	return err
}

func (p *parser) Place(n int64) fault.Place {
	e := &p.entries[n]
	if e.labelled {
		return fault.Place{File: p.labels.Path(e.label)}
	}
	return fault.Place{File: e.path}
}

func (p *parser) Read(ctx context.Context, key string, v *record.Value) error {
	switch key {
	case detection.Image:
		return format.At(p.images.Set(ctx, v, p.entry.path), fault.Place{File: p.entry.list, Line: p.entry.line})
	case detection.Path:
		detection.SetText(v, p.entry.path)
	case detection.Boxes:
		detection.SetFloats(v, p.objects.boxes, boxNumbers)
	case detection.Labels:
		detection.SetIntegers(v, p.objects.classes)
	case detection.Keypoints:
		detection.SetFloats(v, p.objects.keypoints, p.settings.points, p.settings.pointWidth)
	}
	return nil
}

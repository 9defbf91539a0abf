package coco

import (
	"context"
	"image"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

const nameTheFolder = `give their folder, as in "image": {"from": "file_name", "image": {"dir": "photos"}}`

func (p *parser) Read(ctx context.Context, key string, v *record.Value) error {
	first, _, _ := strings.Cut(key, ".")
	switch {
	case key == detection.Image:
		return p.readImage(ctx, v)
	case key == imageID:
		return p.lookUp("image.id", v)
	case key == detection.Boxes, key == bbox:
		return p.readBoxes(v)
	case key == detection.Labels:
		return p.readLabels(v)
	case key == segmentation:
		*v = record.Value{Kind: record.Bytes, Bytes: p.segmentations, Offsets: [][]int{{0, len(p.segmentations)}}}
		return nil
	case slices.Contains(p.annotationKeys, key), slices.Contains(p.annotationKeys, first):
		return p.lookUp("annotations."+key, v)
	}
	return p.lookUp("image."+key, v)
}

func (p *parser) lookUp(path string, v *record.Value) error {
	return p.document.Lookup(path, v, p.alloc)
}

// valueAt is Missing where lookUp fails.
func (p *parser) valueAt(path string) (v record.Value) {
	if p.lookUp(path, &v) != nil {
		return record.Value{}
	}
	return v
}

// shown is element i at a path, for a message.
func (p *parser) shown(path string, i int) string {
	v := p.valueAt(path)
	switch {
	case i >= v.Len() || len(v.Valid) > 0 && !v.Valid[i]:
		return "none"
	case v.Kind == record.Numbers:
		numbers := v.Tensor()
		return numbers.Show(i)
	}
	return fault.Quote(v.Bytes[i])
}

func (p *parser) nameAnnotation(i int) string {
	return `the annotation with the "id" ` + p.shown("annotations.id", i)
}

// imageName takes LVIS's from the end of its URL.
func (p *parser) imageName() (string, error) {
	if name := p.valueAt("image.file_name"); name.Kind == record.Bytes && name.Len() == 1 {
		return string(name.Bytes[0]), nil
	}
	if url := p.valueAt("image.coco_url"); url.Kind == record.Bytes && url.Len() == 1 {
		dir, name := path.Split(string(url.Bytes[0]))
		return path.Join(path.Base(dir), name), nil
	}
	return "", fault.Content("image_not_found", `the image with the "id" %s has no "file_name"`,
		p.shown("image.id", 0)).
		WithHint(`add it, or set "on_error": "skip" to leave such records out`)
}

func (p *parser) readImage(ctx context.Context, v *record.Value) error {
	name, err := p.imageName()
	if err != nil {
		return err
	}
	dir := p.current.file.imageDir
	if dir == "" {
		return fault.Content("image_not_found", "the image %s is in no folder near the file, or in several",
			fault.Quote(name)).WithHint("put the images beside the file, or %s", nameTheFolder)
	}
	err = p.images.Set(ctx, v, imagePaths(dir, name)...)
	v.Bytes = [][]byte{[]byte(name)}
	return err
}

func (p *parser) readBoxes(v *record.Value) error {
	const coordinates = 4
	if err := p.lookUp("annotations.bbox", v); err != nil {
		return err
	}
	for i := range p.current.annotations() {
		if len(v.Offsets) != 2 || v.Offsets[1][i+1]-v.Offsets[1][i] != coordinates {
			return p.badAnnotation(i, `has no "bbox" of x, y, width and height`)
		}
	}
	if v.Kind == record.Numbers {
		numbers := v.Tensor()
		for i := range p.current.annotations() {
			if min(numbers.Float(i*coordinates+2), numbers.Float(i*coordinates+3)) < 0 {
				return p.badAnnotation(i, `has a "bbox" with a negative width or height`)
			}
		}
	}
	v.Frame = image.Pt(p.side("image.width"), p.side("image.height"))
	return nil
}

func (p *parser) side(path string) int {
	v := p.valueAt(path)
	if v.Kind != record.Numbers || v.Len() != 1 {
		return 0
	}
	numbers := v.Tensor()
	return int(numbers.Float(0))
}

// readLabels also takes ids that are written as 3.0.
func (p *parser) readLabels(v *record.Value) error {
	if err := p.lookUp("annotations.category_id", v); err != nil {
		return err
	}
	if null := slices.Index(v.Valid, false); null >= 0 || v.Kind != record.Numbers || v.Nested() {
		return p.badAnnotation(min(max(null, 0), len(p.segmentations)-1), `has no number as its "category_id"`)
	}
	ids := make([]int64, v.Len())
	written := v.Tensor()
	if bad := tensor.Int64.Cast(tensor.BytesOf(ids), tensor.Int64.Size(), &written); bad >= 0 {
		return p.badAnnotation(bad, `has no whole number as its "category_id"`)
	}
	detection.SetIntegers(v, ids)
	return nil
}

func (p *parser) badAnnotation(i int, problem string) error {
	return fault.Content("bad_annotation", "%s %s", p.nameAnnotation(i), problem).
		WithHint(`repair it, or set "on_error": "skip" to leave such records out`).
		At(fault.Place{Offset: new(p.current.annotations()[i].Offset)})
}

package feature

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"batchwell/imaging/segmentation"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

// holdsOutlines is true for COCO's "segmentation" of each object: as JSON text, or as polygons in nested lists.
func holdsOutlines(v *record.Value) bool {
	return v.Kind == record.Numbers && v.Nested() || v.Kind == record.Bytes &&
		slices.ContainsFunc(v.Bytes, segmentation.IsJSON)
}

// drawOutlines draws each object at its image's own size, and samples that as any other mask.
func (m *mask) drawOutlines(x *Extractor, v *record.Value) error {
	count := v.Len()
	if v.Kind == record.Numbers {
		count = v.Offsets[0][1]
	}
	if err := m.locator.checkCount(0, count); err != nil {
		return err
	}
	dst, err := m.reserve(x, count)
	if err != nil || count == 0 {
		return err
	}
	plan := m.image.plan(x)
	scratch, err := x.buffers.Alloc(segmentation.CanvasBytes(plan.Source().Size))
	if err != nil {
		return err
	}
	// Bytes need no more than the sampling.
	var classes []int32
	if m.DType.Size() > 1 || m.numbers != nil {
		classes, err = m.allocClasses(x)
	}
	canvas := segmentation.NewCanvas(plan.Source().Size, scratch)
	sampler := plan.NewSampler()
	size := len(dst) / count
	for i := 0; i < count && err == nil; i++ {
		if err := drawObject(canvas, v, i); err != nil {
			x.blamedRow = i
			return badOutline(i, err)
		}
		out := dst[i*size:][:size]
		sampler.SampleObject(out[:size/m.DType.Size()], canvas.Object())
		canvas.Clear()
		if classes != nil {
			for at := range classes {
				classes[at] = int32(out[at])
			}
			err = m.put(out, classes)
		}
	}
	return err
}

func drawObject(canvas *segmentation.Canvas, v *record.Value, i int) error {
	switch {
	case v.Kind == record.Numbers:
		return drawPolygons(canvas, v, i)
	case !segmentation.IsJSON(v.Bytes[i]):
		return fmt.Errorf("expected polygons or run lengths, found %s", fault.Quote(v.Bytes[i]))
	}
	return canvas.Draw(v.Bytes[i])
}

// drawPolygons takes an object's polygons, or its only one, from nested lists.
func drawPolygons(canvas *segmentation.Canvas, v *record.Value, object int) error {
	if len(v.Offsets) > 3 || len(v.Valid) > 0 {
		return errors.New("expected polygons, each a list of x and y in turn with no nulls")
	}
	ends := v.Offsets[1][object : object+2]
	if len(v.Offsets) == 3 {
		ends = v.Offsets[2][ends[0] : ends[1]+1]
	}
	numbers := v.Tensor()
	var corners []float64
	for polygon, end := range ends[1:] {
		corners = corners[:0]
		for at := ends[polygon]; at < end; at++ {
			corners = append(corners, numbers.Float(at))
		}
		if err := canvas.Polygon(corners); err != nil {
			return err
		}
	}
	return nil
}

func badOutline(object int, cause error) error {
	problem := fault.Content("bad_mask", "object %d has no mask: %v", object, cause)
	size, ofSize := errors.AsType[segmentation.SizeError](cause)
	if ofSize && size.Runs == image.Pt(size.Image.Y, size.Image.X) {
		return problem.WithHint(`give the image the other "orientation", "upright" or "stored"`)
	}
	return problem.WithHint(`repair the annotation, or set "on_error": "skip" to leave such records out`)
}

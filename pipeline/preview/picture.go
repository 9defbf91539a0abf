package preview

import (
	"image"
	"math"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/spec"
)

const (
	// Pictures are scaled so that a square of them spans about gridSide pixels.
	gridSide = 2048
	maxSide  = 768
	// minListed is how many of a list's images are shown, however many records there are.
	minListed = 4
	maxMasks  = 4
)

// picture is one image of a batch, with all that is drawn on it.
type picture struct {
	feature *feature
	// row is the record's place among the batch's entries.
	row int
	// index is the picture's place in a list or stack of images.
	index  []int
	pixels pixels
	masks  []mask
	boxes  []Box
	points []Point
}

// pictures finds up to most images, record by record.
func (v *Viewer) pictures(b *batch.Batch, entries []entry, most int) (found []picture) {
	if len(v.images) == 0 || len(entries) == 0 {
		return nil
	}
	records := min(len(entries), max(most/len(v.images), 1))
	listed := max(most/records/len(v.images), minListed)
	values := map[*feature][]array{}
	valueOf := func(f *feature, row int) array {
		if values[f] == nil {
			values[f] = v.valuesOf(f, b, entries[:records])
		}
		return values[f][row]
	}
	colors := classColors{}
	for row := range records {
		for _, f := range v.images {
			for _, p := range f.unpack(valueOf(f, row), listed) {
				if len(found) == most {
					return found
				}
				p.row = row
				p.annotate(func(f *feature) array { return valueOf(f, row) }, colors)
				found = append(found, p)
			}
		}
	}
	return found
}

// countImages leaves out those that only pad a list.
func (v *Viewer) countImages(b *batch.Batch, entries []entry) (total int) {
	for _, f := range v.images {
		isList, sources := f.layers()
		if !isList {
			total += sources * len(entries)
			continue
		}
		for _, value := range v.valuesOf(f, b, entries) {
			total += sources * value.shape[0]
		}
	}
	return total
}

// layers says whether a value is a list of images, and how many are stacked in each.
func (f *feature) layers() (isList bool, sources int) {
	if f.Kind() != spec.KindImage {
		return false, 1
	}
	return len(f.Shape) > 0, len(f.From)
}

// unpack gives the first images of one record's value, those that only pad a list included.
func (f *feature) unpack(value array, most int) (found []picture) {
	isList, sources := f.layers()
	count := sources
	if isList {
		count *= value.padded[0]
	}
	for i := range min(count, most) {
		p := picture{feature: f}
		item := value
		if isList {
			item = item.row(i / sources)
			p.index = append(p.index, i/sources)
		}
		if sources > 1 {
			item = item.pick(len(item.shape)-1, i%sources)
			p.index = append(p.index, i%sources)
		}
		p.pixels = newPixels(item, f.Image)
		found = append(found, p)
	}
	return found
}

func (p *picture) annotate(valueOf func(*feature) array, colors classColors) {
	for _, f := range p.feature.masks[:min(len(p.feature.masks), maxMasks)] {
		p.masks = append(p.masks, newMask(valueOf(f), f.Pad))
	}
	for _, f := range p.feature.boxes {
		p.boxes = f.appendBoxes(p.boxes, valueOf, p.pixels.size, colors)
	}
	for _, f := range p.feature.keypoints {
		p.points = f.appendPoints(p.points, valueOf(f), p.pixels.size)
	}
}

// gridColumns keeps a few pictures in one row, and puts more in a square.
func gridColumns(pictures int) int {
	if pictures <= 4 {
		return max(pictures, 1)
	}
	return int(math.Ceil(math.Sqrt(float64(pictures))))
}

// sideFor is the longest side that each of so many pictures may have.
func sideFor(pictures int) int { return min(gridSide/gridColumns(pictures), maxSide) }

// shrinkage is the scale, at most 1, at which a size fits a square.
func shrinkage(size image.Point, side int) float64 {
	return min(float64(side)/float64(longest(size)), 1)
}

func longest(size image.Point) int { return max(size.X, size.Y, 1) }

// scaled lets no side vanish.
func scaled(size image.Point, scale float64) image.Point {
	side := func(n int) int { return max(int(math.Round(float64(n)*scale)), min(n, 1)) }
	return image.Pt(side(size.X), side(size.Y))
}

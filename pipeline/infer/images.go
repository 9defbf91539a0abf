package infer

import (
	"errors"
	"image"
	"maps"
	"path"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// Images describes a sample of a feature's images.
type Images struct {
	Sampled int `json:"sampled"`
	// Height and Width are the least and the most.
	Height [2]int `json:"height"`
	Width  [2]int `json:"width"`
	// Kinds counts by format and colour type, such as "jpeg rgb".
	Kinds map[string]int `json:"kinds"`
	// Rotated counts those whose EXIF orientation turns or mirrors them.
	Rotated int `json:"rotated"`

	// These count those with a palette, those with exact grey levels, and those of 16 bits.
	Palette, Levels, Deep int `json:"-"`
	// Sizes has each one's, by its record's slot in the sample.
	Sizes map[int]image.Point `json:"-"`
}

// add leaves out an image with a bad header, which check will find.
func (s *Images) add(encoded []byte, slot int) {
	info, err := imaging.Probe(encoded)
	if err != nil {
		return
	}
	s.merge(&Images{
		Sampled: 1,
		Height:  [2]int{info.Size.Y, info.Size.Y},
		Width:   [2]int{info.Size.X, info.Size.X},
		Kinds:   map[string]int{info.Format + " " + info.Kind: 1},
		Rotated: oneIf(info.Orientation > 1),
		Palette: oneIf(info.Palette),
		Levels:  oneIf(info.Grey && !info.Palette && info.Format != "jpeg"),
		Deep:    oneIf(info.Depth > 8),
		Sizes:   map[int]image.Point{slot: info.Size},
	})
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (s *Images) merge(other *Images) {
	if other.Sampled == 0 {
		return
	}
	if s.Sampled == 0 {
		*s = Images{Height: other.Height, Width: other.Width, Kinds: map[string]int{}, Sizes: map[int]image.Point{}}
	}
	s.Sampled += other.Sampled
	s.Rotated += other.Rotated
	s.Palette += other.Palette
	s.Levels += other.Levels
	s.Deep += other.Deep
	s.Height = [2]int{min(s.Height[0], other.Height[0]), max(s.Height[1], other.Height[1])}
	s.Width = [2]int{min(s.Width[0], other.Width[0]), max(s.Width[1], other.Width[1])}
	for kind, count := range other.Kinds {
		s.Kinds[kind] += count
	}
	maps.Copy(s.Sizes, other.Sizes)
}

// sameSizes is true if both have images in some sampled records, and there those are of one size.
func (s *Images) sameSizes(other *Images) bool {
	compared := false
	for slot, size := range s.Sizes {
		otherSize, ok := other.Sizes[slot]
		if ok && size != otherSize {
			return false
		}
		compared = compared || ok
	}
	return compared
}

// holdsImages allows for a few broken ones among them.
func (t *tally) holdsImages() bool {
	mostAre := t.ImageCount > 0 && t.ImageCount >= t.NotImages.Count
	isText := !t.Marked.Traits.has(notUTF8) && t.Images.Sampled == 0
	return mostAre && !isText && (t.Counts.Most == 1 || t.NotImages.Count == 0)
}

// sampleFile reads an image file if its record is in the sample, or if it is empty or not named as an image.
func (at *position) sampleFile(file storage.Info, images *Images, notImages *flaws) error {
	doubtful := file.Size == 0 || path.Ext(file.Path) != "" && !listing.IsImageName(file.Path)
	if at.slot == notSampled && !doubtful || file.Size > at.in.Limits.Record.Max {
		return nil
	}
	encoded, err := at.buffers.Alloc(int(file.Size))
	if err != nil {
		return err
	}
	err = at.in.Lister.Tree().Blob(file).Read(at.ctx, storage.Range{Dst: encoded})
	if err == nil && !imaging.IsImage(encoded) {
		err = notAnImage(encoded).At(fault.Place{File: file.Path})
	}
	if err == nil && at.slot != notSampled {
		images.add(encoded, at.slot)
	}
	return at.count(notImages, err)
}

func notAnImage(value []byte) *fault.Error {
	_, err := imaging.Probe(value)
	bad, ok := errors.AsType[*imaging.Error](err)
	if !ok {
		return fault.From(err)
	}
	return fault.Content(bad.Code, "%s", bad.Detail)
}

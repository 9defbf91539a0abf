package feature

import (
	"context"
	"slices"

	"batchwell/pipeline/finder"
)

// Length is replaced by Measure.
func (x *Extractor) Length(ctx context.Context, loaded int, number int64, name string) (uint32, error) {
	if err := x.parse(ctx, loaded, number); err != nil {
		return 0, err
	}
	f := x.set.byName[name]
	if m, ok := f.kind.(*mask); ok {
		f = m.image.feature
	}
	length, err := f.kind.(measurable).length(x)
	if err != nil {
		return 0, x.blame(f, err)
	}
	return length, nil
}

// HasInlineImages is replaced by Extractor.Recalls.
func (s *Set) HasInlineImages() bool { return slices.Contains(s.inlineImage, true) }

func (e Environment) finder(dirs []string) (Finder, error) {
	if e.Finder == nil {
		return finder.NewImageFinder(e.Tree, dirs[0]), nil
	}
	return e.Finder(dirs)
}

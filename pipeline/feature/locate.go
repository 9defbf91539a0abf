package feature

import (
	"bytes"
	"encoding/binary"
	"slices"

	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
)

// locator finds the encoded images that a feature's values hold or name.
type locator struct {
	*feature
	// finder is nil if the values are the images themselves.
	finder Finder
}

func newLocator(s *Set, f *feature) (l locator, err error) {
	s.HasImages = true
	l.feature = f
	if dirs := f.Dir(); dirs != nil {
		l.finder, err = s.env.Finder(dirs)
	}
	return l, err
}

// only returns the first image of the first source, which must have one.
func (l *locator) only(x *Extractor) (picture.Image, error) {
	v := x.field(l.feature, 0)
	if x.lacks(l.feature, v) {
		return picture.Image{}, x.missing(l.feature, 0, v)
	}
	found, err := l.all(x, 0, v)
	if err != nil {
		return picture.Image{}, err
	}
	return found[0], nil
}

// all finds as many images in a value as the feature's shape asks for.
func (l *locator) all(x *Extractor, source int, v *record.Value) ([]picture.Image, error) {
	// A file that also has the name it was found by is looked for again under "dir".
	if v.Kind == record.File && l.finder != nil && len(v.Bytes) == 1 {
		v = &record.Value{Kind: record.Bytes, Bytes: v.Bytes}
	}
	if v.Kind == record.File {
		return []picture.Image{{File: &v.File}}, l.checkCount(source, 1)
	}
	values, err := l.values(x, source, v)
	if err != nil {
		return nil, err
	}
	if err := l.checkCount(source, len(values)); err != nil {
		return nil, err
	}
	found := make([]picture.Image, len(values))
	for i, value := range values {
		if l.finder == nil {
			found[i] = l.inline(x, source, i, value)
			continue
		}
		if l.hasCells(v) {
			x.blamedRow = x.cells.rows[i]
		}
		file, err := l.find(x, value)
		if err != nil {
			return nil, err
		}
		found[i] = picture.Image{File: &file, Replaceable: true}
	}
	x.blamedRow = 0
	return found, nil
}

// values lists a value's images, or their names.
func (l *locator) values(x *Extractor, source int, v *record.Value) ([][]byte, error) {
	if v.Len() == 0 {
		return nil, nil
	}
	if !l.hasCells(v) {
		return v.Bytes, l.checkHoldsBytes(source, v)
	}
	if err := x.gatherStrings(l.feature, source, v, nil); err != nil {
		return nil, err
	}
	if len(l.Shape) > 0 {
		return x.cells.items, nil
	}
	x.part.DType = tensor.Bytes
	return x.cells.items[:1], x.keepAgreed(l.feature, source)
}

func (l *locator) checkCount(source, count int) error {
	if _, err := reshape(nil, l.Shape, count); err != nil {
		return explain(err, "%v has the wrong number of images", l.From[source])
	}
	return nil
}

func (l *locator) inline(x *Extractor, source, position int, encoded []byte) picture.Image {
	file, number := x.data.Origin(x.number)
	identity := binary.AppendVarint(slices.Clone(file[:]), number)
	identity = binary.AppendVarint(identity, int64(position))
	identity = append(identity, l.From[source].Name...)
	return picture.Image{Encoded: encoded, Identity: identity, Omitted: x.recalled && x.set.inlineImage[l.first+source]}
}

// find takes the spaces around a name for padding, unless only a file that has them is there.
func (l *locator) find(x *Extractor, name []byte) (storage.Info, error) {
	trimmed := bytes.TrimSpace(name)
	if len(trimmed) < len(name) {
		if file, err := l.finder.Find(x.ctx, trimmed); err == nil {
			return file, nil
		}
	}
	return l.finder.Find(x.ctx, name)
}

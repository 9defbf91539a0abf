package infer

import (
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"batchwell/imaging"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

const longestName = 1024

var (
	// Text without an extension may name images under a header like the first. Numbers do only under the second,
	// which says that they are names.
	nameHeader  = regexp.MustCompile(`(?i)image|img|file|path|photo|^id$`)
	imageHeader = regexp.MustCompile(`(?i)^((image|img|photo)[ _.-]?(id|name|file|path)?|file[ _.-]?name)$`)
)

// nameSample sums up some of a column's cells as the names of files, leaving out the empty ones.
type nameSample struct {
	// Of the Cells, Extensions end as an image's name does, and Numbers are numbers.
	Cells, Extensions, Numbers int
	ZeroPadded                 bool
	// Files counts the values that the format has found to be files.
	Files int
	// Names has those that may name an image, by their record's place in the sample.
	Names map[int]string
}

func (s *nameSample) add(key spec.Key, slot int, v *record.Value) {
	s.Files += oneIf(v.Kind == record.File)
	cell := nameIn(v)
	if cell == nil {
		return
	}
	name := string(cell)
	_, isNumber := notationOf(v).Float(cell)
	hasExtension := listing.IsImageName(name)
	s.Cells++
	s.Extensions += oneIf(hasExtension)
	s.Numbers += oneIf(isNumber)
	s.ZeroPadded = s.ZeroPadded || isZeroPadded(cell)
	if hasExtension || allowsBareNames(key) {
		s.merge(&nameSample{Names: map[int]string{slot: name}})
	}
}

func (s *nameSample) merge(other *nameSample) {
	s.Files += other.Files
	s.Cells += other.Cells
	s.Extensions += other.Extensions
	s.Numbers += other.Numbers
	s.ZeroPadded = s.ZeroPadded || other.ZeroPadded
	if s.Names == nil {
		s.Names = map[int]string{}
	}
	maps.Copy(s.Names, other.Names)
}

// nameIn gives a value's first cell that is not empty, if that could be a file's name.
func nameIn(v *record.Value) []byte {
	if v.Kind != record.Text && v.Kind != record.Bytes {
		return nil
	}
	first := slices.IndexFunc(v.Bytes, func(cell []byte) bool { return len(cell) > 0 })
	if first < 0 {
		return nil
	}
	name := v.Bytes[first]
	if len(name) > longestName || imaging.IsImage(name) && !utf8.Valid(name) || notationOf(v).MissingNumber(name) {
		return nil
	}
	return name
}

func notationOf(v *record.Value) record.Notation {
	if v.Kind == record.Text {
		return v.Notation
	}
	return record.Plain
}

func allowsBareNames(key spec.Key) bool {
	return key == spec.Numbered(0) || nameHeader.MatchString(key.Name)
}

func (s *nameSample) endLikeImages() bool { return s.Extensions*2 > s.Cells }

// mayNameImages reports whether the names are worth looking up among the files.
func (s *nameSample) mayNameImages(key spec.Key) bool {
	switch {
	case s.Cells == 0:
		return false
	case s.endLikeImages():
		return true
	case s.Numbers*2 > s.Cells && !s.ZeroPadded:
		return imageHeader.MatchString(key.Name)
	}
	return allowsBareNames(key)
}

func (s *nameSample) inOrder() (names []string) {
	for _, slot := range slices.Sorted(maps.Keys(s.Names)) {
		names = append(names, s.Names[slot])
	}
	return names
}

// spread gives up to probedNames of the names, from all over the table.
func (s *nameSample) spread() (names []string) {
	all := s.inOrder()
	count := min(len(all), probedNames)
	for i := range count {
		names = append(names, all[i*len(all)/count])
	}
	return names
}

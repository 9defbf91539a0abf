package feature

import (
	"slices"

	"batchwell/pipeline/record"
	"batchwell/pipeline/source"
)

// HasInlineImages is true if an image's bytes are a part of its record.
func (s *Set) HasInlineImages() bool { return slices.Contains(s.inlineImage, true) }

// Abridge returns the record that was extracted last, without its images' bytes.
// It gives nil if the rest is larger than about most bytes.
func (x *Extractor) Abridge(most int) []byte {
	size := 0
	for i := range x.fields {
		v := &x.fields[i]
		size += v.Len() * intSize
		if !x.set.inlineImage[i] && (v.Kind == record.Bytes || v.Kind == record.Text) {
			for _, text := range v.Bytes {
				size += len(text)
			}
		}
	}
	if size > most {
		return nil
	}
	return x.Reader.(*source.Reader).Abridge(x.set.inlineImage)
}

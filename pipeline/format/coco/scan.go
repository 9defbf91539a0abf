package coco

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// scanner makes an index in one pass, whatever the order of the file's lists.
type scanner struct {
	*tokens
	found  index
	limits limit.Set
	// charge is told of the memory that the scan takes.
	charge func(bytes int64) error
	// groups numbers the ids of images, and imageGroups has the number of each entry's.
	groups                    map[string]int32
	imageGroups               []int32
	imageKeys, annotationKeys keySet
}

// keySet collects keys up to the limit on features.
type keySet struct {
	quoted map[string]bool
	names  []string
}

// progress reports the bytes written to it.
type progress struct {
	build       *keep.Build
	done, total int64
}

func (p *progress) Write(read []byte) (int, error) {
	p.done += int64(len(read))
	p.build.Report(p.done, p.total, "bytes")
	return len(read), nil
}

func scan(ctx context.Context, r *format.Request, content storage.Blob) (found index, err error) {
	account := r.Keep.NewAccount()
	defer account.Close()
	checksum := xxh3.New()
	watchers := io.MultiWriter(checksum, &progress{build: r.Build, total: content.Size()})
	charge := func(bytes int64) error { return account.Charge(indexName, bytes) }
	err = withContent(ctx, content, "", func(src io.Reader) error {
		found, err = readIndex(io.TeeReader(src, watchers), r.Limits, charge)
		return err
	})
	found.Checksum = checksum.Sum128().Bytes()
	return found, err
}

func readIndex(src io.Reader, limits limit.Set, charge func(int64) error) (index, error) {
	s := &scanner{tokens: newTokens(src, limits.Record), limits: limits, charge: charge, groups: map[string]int32{}}
	if err := s.readFile(); err != nil {
		return index{}, s.explain(err)
	}
	s.found.ImageKeys = s.imageKeys.names
	s.found.AnnotationKeys = s.annotationKeys.names
	s.arrange()
	return s.found, nil
}

func (s *scanner) readFile() error {
	if err := s.open('{', `an object with "images" and "annotations"`); err != nil {
		return err
	}
	hasImages := false
	err := s.eachKey(func(key []byte) error {
		s.pending = 0
		switch name := string(key); name {
		case `"images"`:
			hasImages = true
			return s.eachItem(name, s.readImage)
		case `"annotations"`:
			return s.eachItem(name, s.readAnnotation)
		case `"categories"`:
			return s.eachItem(name, s.readCategory)
		}
		return s.SkipValue()
	})
	if err != nil {
		return err
	}
	if !hasImages {
		return s.malformed(`the file has no "images"`)
	}
	_, err = s.ReadToken()
	switch {
	case err == nil:
		return s.malformed("more JSON follows the file's object")
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

func (s *scanner) readImage() error {
	found, err := s.readObject(&s.imageKeys, `"id"`, "image", len(s.found.Entries))
	s.found.Entries = append(s.found.Entries, entry{Offset: found.Offset, Size: found.Size})
	s.imageGroups = append(s.imageGroups, found.group)
	return err
}

func (s *scanner) readAnnotation() error {
	found, err := s.readObject(&s.annotationKeys, `"image_id"`, "annotation", len(s.found.Annotations))
	s.found.Annotations = append(s.found.Annotations, found)
	return err
}

// readObject reads an image or an annotation, whose image is named under idKey.
func (s *scanner) readObject(keys *keySet, idKey, what string, number int) (annotation, error) {
	// This covers a list while it grows or is sorted, and the map of ids.
	const chargedAtOnce, sizeOfEach = 256, 96
	if number%chargedAtOnce == 0 {
		if err := s.charge(chargedAtOnce * sizeOfEach); err != nil {
			return annotation{}, err
		}
	}
	if err := s.open('{', "an object for each image and annotation"); err != nil {
		return annotation{}, err
	}
	found := annotation{Offset: s.offset() - 1, group: -1}
	err := s.eachKey(func(key []byte) error {
		keys.add(key, s.limits.Features)
		isID := string(key) == idKey
		isSegmentation := string(key) == `"segmentation"`
		value, err := s.ReadValue()
		if isID && err == nil {
			found.group, err = s.groupOf(value)
		}
		if isSegmentation {
			found.SegmentationSize = int32(len(value))
			found.SegmentationFrom = int32(s.offset()-found.Offset) - found.SegmentationSize
		}
		return err
	})
	found.Size = int32(s.offset() - found.Offset)
	if err == nil && found.group < 0 {
		err = s.malformed("%s %d, counted from 0, has no %s", what, number, idKey)
	}
	return found, err
}

// groupOf takes 7, 7.0 and "7" for one id.
func (s *scanner) groupOf(value jsontext.Value) (group int32, err error) {
	id := bytes.Trim(bytes.TrimSuffix(value, []byte(".0")), `"`)
	if value.Kind() == '"' && bytes.Contains(id, []byte(`\`)) {
		id, _ = jsontext.AppendUnquote(nil, value) // it replaces what is not UTF-8
	}
	group, known := s.groups[string(id)]
	if !known {
		group = int32(len(s.groups))
		s.groups[string(id)] = group
		err = s.charge(int64(len(id)))
	}
	return group, err
}

func (k *keySet) add(quoted []byte, most limit.Limit) {
	const longest = 1024
	if k.quoted[string(quoted)] || int64(len(k.quoted)) >= most.Max || len(quoted) > longest {
		return
	}
	if k.quoted == nil {
		k.quoted = map[string]bool{}
	}
	k.quoted[string(quoted)] = true
	name, _ := jsontext.AppendUnquote(nil, quoted) // it replaces what is not UTF-8
	if !slices.Contains(k.names, string(name)) {
		k.names = append(k.names, string(name))
	}
}

func (s *scanner) readCategory() error {
	value, err := s.ReadValue()
	if err != nil {
		return err
	}
	var found category
	if json.Unmarshal(value, &found, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return s.malformed(`expected a whole number as the "id" and text as the "name" of category %d, counted from 0`,
			len(s.found.Categories))
	}
	s.found.Categories = append(s.found.Categories, found)
	if err := s.charge(int64(len(value))); err != nil {
		return err
	}
	return s.limits.Vocabulary.Check(int64(len(s.found.Categories)))
}

// Package folder reads folders of images.
package folder

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unsafe"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// Format makes a record of each image file.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "folder" }

// Recognize implements format.Format.
func (Format) Recognize(head []byte) format.Match {
	if imaging.IsImage(head) && !format.IsText(head) {
		return format.Match{Certainty: format.Marked, What: "an image"}
	}
	return format.Match{}
}

// Claim implements format.Layout.
func (Format) Claim(files *listing.Selection) (count int) {
	for info := range files.All() {
		if finder.IsImageName(info.Path) {
			count++
		}
	}
	return count
}

// Open implements format.Format.
func (Format) Open(_ context.Context, r *format.Request) (record.Source, error) {
	s := &source{tree: r.Tree}
	var strays []storage.Info
	var size int
	for info := range r.Selection.All() {
		if finder.IsImageName(info.Path) {
			s.infos = append(s.infos, info)
		} else {
			strays = append(strays, info)
		}
		size += int(unsafe.Sizeof(info)) + len(info.Path) + len(info.Version)
	}
	if len(s.infos) == 0 && !slices.ContainsFunc(strays, hasExtension) {
		s.infos, strays = strays, nil
	}
	if len(s.infos) == 0 {
		return nil, noImages(r.Selection.Patterns(), strays)
	}
	if err := s.leaveOut(strays, r.Selection.Named()); err != nil {
		return nil, err
	}
	s.identify()
	return s, r.Build.Charge("the dataset's list of files", int64(size))
}

func hasExtension(info storage.Info) bool { return path.Ext(info.Path) != "" }

// leaveOut reports an image folder's stray files. If the patterns themselves
// matched as many of those as there are images, the user meant something else.
func (s *source) leaveOut(strays, matched []storage.Info) error {
	named := slices.DeleteFunc(slices.Clone(matched), func(info storage.Info) bool {
		return finder.IsImageName(info.Path) || listing.IsHidden(path.Base(info.Path))
	})
	if len(strays) > 0 && len(named) >= len(s.infos) {
		return format.MixedFormats(named[0].Path, "not an image", s.infos[0].Path, "an image")
	}
	if len(strays) > 0 {
		s.description.Warnings = []string{
			fmt.Sprintf("files whose names are not those of images are no records: %s", fault.List(pathsOf(strays))),
		}
	}
	return nil
}

func noImages(patterns []string, strays []storage.Info) error {
	return fault.New(fault.BadData, "no_images", "expected images (%s) in %s, and found only these files: %s",
		strings.Join(finder.ImageExtensions, ", "), fault.List(patterns), fault.List(pathsOf(strays))).
		WithHint(`check the path in "files", or remove "format"`)
}

func pathsOf(infos []storage.Info) []string {
	paths := make([]string, len(infos))
	for i, info := range infos {
		paths[i] = info.Path
	}
	return paths
}

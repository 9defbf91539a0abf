package infer

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// maxRounds bounds how often names that were not found lead to more folders, and so to another pass.
const maxRounds = 4

// imageFiles is what a column names in some folders.
type imageFiles struct {
	Images    Images
	NotImages flaws
	// Lost has a few of the names that were not found, by a hash of their record's number.
	Lost map[uint64]string
}

func (f *imageFiles) merge(other *imageFiles) {
	f.Images.merge(&other.Images)
	f.NotImages.merge(other.NotImages)
	for hash, name := range other.Lost {
		f.lose(hash, name)
	}
}

// lose keeps the names with the least hashes, which are a fair sample in whatever order they come.
func (f *imageFiles) lose(hash uint64, name string) {
	if f.Lost == nil {
		f.Lost = map[uint64]string{}
	}
	f.Lost[hash] = name
	if len(f.Lost) > probedNames {
		delete(f.Lost, slices.Max(slices.Collect(maps.Keys(f.Lost))))
	}
}

// findImages looks near the table for the folders in which a column names images.
func (p *proposal) findImages(ctx context.Context, in Input, search *folderSearch) error {
	names := p.Names.spread()
	chosen, err := chooseForAllTables(ctx, in, search, p.key(), names)
	if err != nil || chosen.dirs == nil {
		p.doubt = chosen.doubt
		return err
	}
	var found *imageFiles
	for round := 1; ; round++ {
		found, err = imageFilesOf(ctx, in, p.key(), chosen)
		if err != nil {
			return err
		}
		if len(found.Lost) == 0 || round == maxRounds {
			break
		}
		// The images may be spread over more folders than the first names showed.
		names = append(names, slices.Sorted(maps.Values(found.Lost))...)
		wider, err := search.choose(ctx, p.key(), names)
		if err != nil {
			return err
		}
		if len(wider.dirs) <= len(chosen.dirs) {
			break
		}
		chosen = wider
	}
	// A few bad names are a manifest's flaws. Many mean that it may be no manifest.
	if found.NotImages.Count > max(p.Present/10, 1) {
		p.whyText = fmt.Sprintf("%d of its %d values name no image in %s",
			found.NotImages.Count, p.Present, fault.List(chosen.dirs))
		return nil
	}
	p.dirs = chosen.dirs
	p.Images = found.Images
	p.NotImages = found.NotImages
	return nil
}

// chooseForAllTables doubts the first table's folders if the last table has others, since one name may be in both.
func chooseForAllTables(
	ctx context.Context, in Input, search *folderSearch, key spec.Key, names []string,
) (choice, error) {
	first, err := search.choose(ctx, key, names)
	if err != nil || in.Data.Describe().Files == 1 {
		return first, err
	}
	table, err := lastFile(ctx, in)
	if err != nil {
		return first, err
	}
	nearLast := folderSearch{in: in, table: table}
	last, err := nearLast.choose(ctx, key, names)
	if first.dirs == nil || last.dirs == nil || slices.Equal(first.dirs, last.dirs) {
		return first, err
	}
	dirs := slices.Concat(first.dirs, last.dirs)
	return choice{doubt: ambiguousDirs(key, dirs, "are in other folders for each table, such as %s")}, err
}

func lastFile(ctx context.Context, in Input) (file string, err error) {
	end := in.Data.Len()
	err = in.Scanner.RunRange(ctx, in.Data, end-1, end, func(stream.Scope) (stream.Visitor, error) {
		reader, err := in.Data.NewReader(nil, nil)
		return stream.Visitor{Reader: reader, Visit: func(loaded int, _ int64) error {
			file = reader.Place(loaded).File
			return nil
		}}, err
	})
	return file, err
}

// imageFilesOf finds every named image, and reads a sample of them. The result is kept
// while the images that chose the folders stay the same, and so do the folders around them.
func imageFilesOf(ctx context.Context, in Input, key spec.Key, chosen choice) (*imageFiles, error) {
	var versions [][]byte
	folders := slices.Clone(chosen.dirs)
	for _, file := range chosen.files {
		versions = append(versions, []byte(file.Version))
		if file.Path != "" {
			folders = append(folders, path.Dir(file.Path))
		}
	}
	slices.Sort(folders)
	for _, dir := range slices.Compact(folders) {
		folder, err := in.Lister.Tree().Stat(ctx, dir)
		if err != nil {
			return nil, err
		}
		versions = append(versions, []byte(folder.Version))
	}
	return stored(in, "image files", []any{key, chosen.dirs, versions}, func() (*imageFiles, error) {
		return visitImageFiles(ctx, in, key, chosen.dirs)
	})
}

func visitImageFiles(ctx context.Context, in Input, key spec.Key, dirs []string) (*imageFiles, error) {
	images := finder.New(in.Lister, dirs)
	var parts []*imageFiles
	err := in.Scanner.Run(ctx, in.Data, func(scope stream.Scope) (stream.Visitor, error) {
		reader, err := in.Data.NewReader([]spec.Key{key}, []bool{true})
		at := newPosition(ctx, in, scope, reader)
		part := &imageFiles{}
		parts = append(parts, part)
		return stream.Visitor{Reader: reader, Waits: true, Visit: func(loaded int, number int64) error {
			at.move(loaded, number)
			return part.add(images, at)
		}}, err
	})
	all := &imageFiles{}
	for _, part := range parts {
		all.merge(part)
	}
	return all, err
}

func (f *imageFiles) add(images *finder.Finder, at *position) error {
	values, err := at.reader.Parse(at.loaded)
	if err != nil || values[0].Kind != record.Text && values[0].Kind != record.Bytes {
		return nil //nolint:nilerr // The survey has counted unreadable records.
	}
	for i, name := range values[0].Bytes {
		if len(name) == 0 || i > 0 && string(name) == string(values[0].Bytes[i-1]) {
			continue
		}
		file, err := images.Find(at.ctx, name)
		if err != nil {
			f.lose(mix(at.number, 0), string(name[:min(len(name), longestName)]))
			return at.count(&f.NotImages, err)
		}
		if err := at.sampleFile(file, &f.Images, &f.NotImages); err != nil {
			return err
		}
		at.slot = notSampled
	}
	return nil
}

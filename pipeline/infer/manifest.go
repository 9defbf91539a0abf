package infer

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

const (
	maxName = 1024
	// A folder is tried with triedNames of a column's values, and at most oldFolders are.
	triedNames = 8
	oldFolders = 64
)

var oldHeader = regexp.MustCompile(`(?i)image|img|file|path|photo|^id$`)

// namesImages reports whether most sampled cells end like an image's name.
func (t *tally) namesImages() bool {
	count := 0
	for _, name := range t.names {
		if finder.IsImageName(name) {
			count++
		}
	}
	return count*2 > len(t.names)
}

// mayNameImages takes names without an extension only from a column that looks the part.
func (t *tally) mayNameImages() bool {
	if len(t.names) == 0 || t.has(fractions) && t.notNumbers.count == 0 {
		return false
	}
	return t.namesImages() || oldHeader.MatchString(t.key.Name) || t.key == spec.Numbered(0)
}

// findImageFiles looks near the table for the folder in which this column names images.
func (t *tally) findImageFiles(ctx context.Context, in Input) error {
	if !t.mayNameImages() {
		return nil
	}
	var tried []string
	for i, record := range slices.Sorted(maps.Keys(t.names)) {
		if i%max(len(t.names)/triedNames, 1) == 0 {
			tried = append(tried, t.names[record])
		}
	}
	folders := bestFolders(ctx, in, tried)
	if len(folders) > 1 {
		t.whyText = "its images may be in any of " + fault.List(folders)
	}
	if len(folders) != 1 {
		return nil
	}
	t.dir = &folders[0]
	err := t.visitImageFiles(ctx, in)
	// A few bad names are a manifest's flaws. Many mean that it may be no manifest.
	if bad := t.notImages.count; bad > max(t.present/10, 1) {
		t.dir, t.whyText = nil, fmt.Sprintf("%d of its %d values name no image in %s", bad, t.present, fault.Quote(folders[0]))
	}
	return err
}

// bestFolders lists the folders that hold the most of the names, and more than half.
// One named like the table, as train/ is like train.csv, wins a tie.
func bestFolders(ctx context.Context, in Input, names []string) (best []string) {
	most, seen := len(names)/2+1, map[string]bool{}
	for _, dir := range foldersNear(ctx, in) {
		found := findAll(ctx, finder.NewImageFinder(in.Tree, dir), names)
		if len(found) < most || seen[found[0]] {
			continue
		}
		if seen[found[0]] = true; len(found) > most {
			most, best = len(found), nil
		}
		best = append(best, dir)
	}
	stem, _, _ := strings.Cut(path.Base(in.Data.Describe().FirstFile), ".")
	named := slices.DeleteFunc(slices.Clone(best), func(dir string) bool {
		return !strings.HasPrefix(path.Base(dir), stem) && !strings.HasPrefix(stem, path.Base(dir))
	})
	if len(named) == 1 {
		return named
	}
	return best
}

// findAll gives up once half of the names have been missed.
func findAll(ctx context.Context, images *finder.ImageFinder, names []string) (paths []string) {
	for i, name := range names {
		if file, err := images.Find(ctx, []byte(name)); err == nil && finder.IsImageName(file.Path) {
			paths = append(paths, file.Path)
		} else if i+1-len(paths) > len(names)/2 {
			break
		}
	}
	return paths
}

// foldersNear lists the table's folder and those up to two levels beneath it, and then the top.
func foldersNear(ctx context.Context, in Input) []string {
	folders := []string{path.Dir(in.Data.Describe().FirstFile)}
	for level, next := 0, 0; level < 2; level++ {
		for end := len(folders); next < end && len(folders) < oldFolders; next++ {
			children, _ := in.Tree.List(ctx, folders[next]) // A folder that cannot be listed is no candidate.
			for _, child := range children {
				if child.Dir && len(folders) < oldFolders {
					folders = append(folders, child.Path)
				}
			}
		}
	}
	return append(folders, ".")
}

// visitImageFiles finds every named image, and reads a sample of them.
func (t *tally) visitImageFiles(ctx context.Context, in Input) error {
	images := finder.NewImageFinder(in.Tree, *t.dir)
	var mu sync.Mutex
	return in.Scanner.Run(ctx, in.Data, func(lane stream.Scope) (stream.Visitor, error) {
		reader, err := in.Data.NewReader([]spec.Key{t.key}, []bool{true})
		return stream.Visitor{Reader: reader, Waits: true, Visit: func(loaded int, record int64) error {
			values, unreadable := reader.Parse(loaded)
			if unreadable != nil || values[0].Len() == 0 || len(values[0].Bytes[0]) == 0 {
				return nil //nolint:nilerr // The survey has counted unreadable records.
			}
			var sample Images
			file, err := images.Find(ctx, values[0].Bytes[0])
			if _, sampled := t.names[record]; err == nil && (sampled || file.Size == 0) {
				err = sample.addFile(ctx, in, file, lane.Temporary)
			}
			mu.Lock()
			defer mu.Unlock()
			t.images.merge(sample)
			if err != nil && fault.From(err).Skippable {
				t.notImages.add(record, func() *fault.Error { return fault.From(err).At(reader.Place(loaded)) })
				return nil
			}
			return err
		}}, err
	})
}

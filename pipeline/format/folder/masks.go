package folder

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

const (
	// Masks are not looked for beside more folders than this.
	mostFolders = 8
	pairsStep   = `a folder's masks are no longer records of their own, but each image's source "mask": ` +
		`start the epoch again, or keep the records as they were by listing both folders in "files"`
)

var (
	// imageFolder matches a path up to its last part such as images or train_imgs.
	imageFolder = regexp.MustCompile(`^((?:.*[/_-])?)([iI]mages?|[iI]mgs?)(/.*)?$`)
	maskFolders = []string{"masks", "mask", "labels", "annotations", "segmentations"}
	// A mask is named as its image is, with one of these before the extension.
	maskSuffixes = []string{"", "_mask", "_seg", "_segmentation", "_label", "_gt"}
)

// masks has the mask of each image that has one.
type masks struct {
	files *listing.Selection
	of    map[storage.Row]storage.Row
}

// maskFoldersFor lists where the masks of a folder's images would be.
func maskFoldersFor(dir string) (folders []string) {
	parts := imageFolder.FindStringSubmatch(dir)
	if parts == nil {
		return nil
	}
	for _, name := range maskFolders {
		if parts[2][0] == 'I' {
			name = strings.ToUpper(name[:1]) + name[1:]
		}
		folders = append(folders, parts[1]+name+parts[3])
	}
	return folders
}

// findMasks gives nil if none of the images has a mask. folderOf gives the folder that a run's paths start from.
func findMasks(
	ctx context.Context, r *format.Request, runs []listing.Run, folderOf func(listing.Run) string,
) (*masks, error) {
	beside := map[string][]string{}
	count := 0
	for _, run := range runs {
		beside[folderOf(run)] = maskFoldersFor(folderOf(run))
		count += len(run.Rows)
		if len(beside) > mostFolders {
			return nil, nil
		}
	}
	var patterns []string
	for _, dir := range slices.Sorted(maps.Keys(beside)) {
		for _, folder := range beside[dir] {
			patterns = append(patterns, storage.EscapePattern(folder))
		}
	}
	files, err := r.Beside(ctx, patterns...)
	if files == nil {
		return nil, err
	}
	const pairSize, entrySize = 24, 32
	if err := r.Build.Charge("the list of masks", int64(pairSize*count+entrySize*files.Len())); err != nil {
		return nil, err
	}
	defer r.Build.Refund(int64(entrySize * files.Len()))
	found := &masks{files: files, of: map[storage.Row]storage.Row{}}
	byStem := indexMasks(files)
	for _, run := range runs {
		dir := folderOf(run)
		for _, row := range run.Rows {
			found.pair(row, strings.TrimPrefix(r.Selection.Path(row), dir), beside[dir], byStem)
		}
	}
	if len(found.of) == 0 {
		return nil, nil
	}
	return found, nil
}

// indexMasks prefers a PNG to another file of its stem, which may be a lossy picture of it.
func indexMasks(files *listing.Selection) map[uint64]storage.Row {
	byStem := map[uint64]storage.Row{}
	for row := range files.All() {
		name := files.Path(row)
		_, taken := byStem[stemHash(name)]
		if listing.IsImageName(name) && (!taken || strings.EqualFold(path.Ext(name), ".png")) {
			byStem[stemHash(name)] = row
		}
	}
	return byStem
}

func (m *masks) pair(image storage.Row, below string, folders []string, byStem map[uint64]storage.Row) {
	stem := strings.TrimSuffix(below, path.Ext(below))
	for _, suffix := range maskSuffixes {
		for _, folder := range folders {
			if mask, ok := byStem[stemHash(folder+stem+suffix+".png")]; ok {
				m.of[image] = mask
				return
			}
		}
	}
}

func namedFolder(run listing.Run) string { return run.Root }

func childFolder(run listing.Run) string { return listing.Join(run.Root, run.Child) }

// imagesBesideMasks gives the runs of a folder such as images, if what would be another class is named as its masks.
func imagesBesideMasks(runs []listing.Run) []listing.Run {
	classes := map[string]bool{}
	for _, run := range runs {
		if run.AllChildren {
			classes[childFolder(run)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(run listing.Run) bool {
		return !run.AllChildren || !imageFolder.MatchString(run.Child) ||
			!slices.ContainsFunc(maskFoldersFor(childFolder(run)), func(folder string) bool { return classes[folder] })
	})
}

// openPairs gives nil unless the named folder holds one of images and one of their masks.
func openPairs(ctx context.Context, r *format.Request, all []listing.Run) (*source, error) {
	runs := imagesBesideMasks(all)
	found, err := findMasks(ctx, r, runs, childFolder)
	if found == nil {
		return nil, err
	}
	files := r.Selection
	m := &images{inUse: map[string]bool{}}
	for _, run := range runs {
		m.add(run.Child, run.Rows)
	}
	m.classes = slices.Sorted(maps.Keys(m.inUse))
	if err := refuseSplitPairs(files, runs); err != nil {
		return nil, err
	}
	if others := found.unpaired(files, all, m.rows); others != nil {
		m.warn("images outside %q that are no masks of those in it are left out: %s",
			childFolder(runs[0]), files.Show(others))
	}
	s := newSource(files, m)
	s.description.Misread = pairsStep
	s.setMasks(found)
	s.onlyPairs = true
	return s, nil
}

// refuseSplitPairs looks at the folders in the one of images, and at the names of several such.
func refuseSplitPairs(files *listing.Selection, runs []listing.Run) error {
	var inner []string
	for _, run := range runs {
		if format.SplitOf(run.Child) != format.SplitOf(runs[0].Child) {
			return splitFolders(run.Root, []string{runs[0].Child, run.Child})
		}
		for _, row := range run.Rows {
			folder, _, nested := strings.Cut(strings.TrimPrefix(files.Path(row), childFolder(run)+"/"), "/")
			if nested && (inner == nil || inner[len(inner)-1] != folder) {
				inner = append(inner, folder)
			}
		}
	}
	inner = sortedSet(inner)
	if len(inner) < 2 {
		return nil
	}
	return refuseSplitFolders(childFolder(runs[0]), inner)
}

// unpaired lists the images of some runs that are neither records nor the masks of any.
func (m *masks) unpaired(files *listing.Selection, runs []listing.Run, records []storage.Row) (others []storage.Row) {
	used := map[uint64]bool{}
	for _, row := range records {
		used[stemHash(files.Path(row))] = true
		if mask, ok := m.of[row]; ok {
			used[stemHash(m.files.Path(mask))] = true
		}
	}
	for _, run := range runs {
		for _, row := range run.Rows {
			if !used[stemHash(files.Path(row))] {
				others = append(others, row)
			}
		}
	}
	return others
}

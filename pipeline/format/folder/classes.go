package folder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
)

// numberClasses gives ids to the classes in use, and to the empty class folders beside them.
func (m *images) numberClasses(files *listing.Selection, runs []listing.Run) error {
	inUseUnder := map[string][]string{}
	for _, run := range runs {
		if run.AllChildren {
			inUseUnder[run.Root] = append(inUseUnder[run.Root], run.Child)
		}
	}
	classes := slices.Collect(maps.Keys(m.inUse))
	for _, path := range slices.Sorted(maps.Keys(inUseUnder)) {
		inUse := sortedSet(inUseUnder[path])
		if err := refuseSplitFolders(path, inUse); err != nil {
			return err
		}
		classes = append(classes, m.classesOf(path, files.Root(path), inUse)...)
	}
	m.classes = sortedSet(append(classes, m.classesOfSplits(files, runs)...))
	return nil
}

// classesOfSplits gives the training split's classes where class folders of a split are named one by one.
// Those of the training split itself take them too, or the same folders of two splits would be numbered apart.
func (m *images) classesOfSplits(files *listing.Selection, runs []listing.Run) (classes []string) {
	// One folder alone, such as "train/images", is no choice of classes.
	if len(m.inUse) == 1 {
		return nil
	}
	namedIn := map[string][]string{}
	for _, run := range runs {
		class := cmp.Or(run.Child, listing.BaseName(run.Root))
		if split := run.Split(); split != "" && !run.AllChildren && m.inUse[class] {
			namedIn[split] = append(namedIn[split], class)
		}
	}
	for _, split := range slices.Sorted(maps.Keys(namedIn)) {
		named := sortedSet(namedIn[split])
		root := files.Root(split)
		if !listing.IsTrainingName(listing.BaseName(split)) {
			root.Folders = named
			classes = append(classes, m.classesOf(split, root, named)...)
		} else if len(named) < len(root.Folders) {
			m.warn(`%d of the %d classes of %s are named, and keep their ids; a "vocabulary" numbers them otherwise`,
				len(named), len(root.Folders), fault.Quote(split))
			classes = append(classes, root.Folders...)
		}
	}
	return classes
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// classesOf gives a named folder's own class folders, or those of the training split if that has all in use.
func (m *images) classesOf(path string, root listing.Root, inUse []string) []string {
	if root.TrainingDenied {
		m.warn(`%s cannot be read, so %s may number its classes otherwise; give both one "vocabulary"`,
			fault.Quote(root.Training), fault.Quote(path))
	}
	if len(root.TrainingFolders) == 0 || slices.Equal(root.Folders, root.TrainingFolders) {
		return root.Folders
	}
	unknown := slices.DeleteFunc(slices.Clone(inUse), func(class string) bool {
		_, known := slices.BinarySearch(root.TrainingFolders, class)
		return known
	})
	if len(unknown) > 0 {
		m.warn(`%s has classes that %s lacks (%s), so their ids differ; give both one "vocabulary"`,
			fault.Quote(path), fault.Quote(root.Training), fault.List(unknown))
		return root.Folders
	}
	m.warn("%s has %d of the %d classes of %s, and takes its ids from there",
		fault.Quote(path), len(inUse), len(root.TrainingFolders), fault.Quote(root.Training))
	return root.TrainingFolders
}

// refuseSplitFolders lets one split's name among other classes pass: "train" is also a vehicle.
func refuseSplitFolders(root string, classes []string) error {
	splits := slices.DeleteFunc(slices.Clone(classes), func(class string) bool { return !listing.IsSplitName(class) })
	if len(splits) < min(2, len(classes)) {
		return nil
	}
	return splitFolders(root, splits)
}

func splitFolders(root string, splits []string) error {
	trains := func(name string) bool { return strings.HasPrefix(format.SplitOf(name), "train") }
	usual := splits[max(slices.IndexFunc(splits, trains), 0)]
	return fault.New(fault.BadData, "split_folders", "expected class folders in %s, and found the splits %s",
		fault.Quote(cmp.Or(root, ".")), fault.List(splits)).
		WithHint(`name one split, as in "files": %q, or list those that you want together`, listing.Join(root, usual)).
		At(fault.Place{File: root})
}

package listing

import (
	"slices"
	"strings"
)

// Placement says where a file lies with respect to the folder that its pattern names.
type Placement struct {
	// Root is the named folder, and Child the one directly beneath it on the file's path.
	// A file in Root itself has none.
	Root, Child string
	// AllChildren is true if the pattern takes in every folder in Root, and not only some.
	AllChildren bool
}

// Split is the split's folder that holds the file's class folder, or "" if that lies in none.
func (p Placement) Split() string {
	holder := p.Root
	if p.Child == "" {
		holder = p.Root[:max(strings.LastIndexByte(p.Root, '/'), 0)]
	}
	if !IsSplitName(BaseName(holder)) {
		return ""
	}
	return holder
}

// place gives the placement of the files in dir, which a pattern reached through a group.
// A pattern names the folder before its last run of * or **, as "train/*/*.jpg" does "train".
// Without such a run, a folder that it matches is the named one.
func place(pattern string, g group, dir string) Placement {
	folders := splitPath(dir)
	parts := splitPath(pattern)
	matchedDepth := len(folders) + 1
	if g.isFolder {
		matchedDepth = len(splitPath(g.folder))
	}
	endsBare := len(parts) > 0 && isBare(parts[len(parts)-1])
	if g.isFolder && !endsBare && len(folders) > matchedDepth {
		return placeAt(folders, matchedDepth, true)
	}
	folderParts := parts
	if !g.isFolder && len(parts) > 0 && parts[len(parts)-1] != "**" {
		folderParts = parts[:len(parts)-1]
	}
	part := childPart(folderParts)
	depth := depthOfPart(parts, part, matchedDepth)
	if depth < 0 || depth >= len(folders) {
		return Placement{Root: dir}
	}
	return placeAt(folders, depth, isBare(parts[part]))
}

func placeAt(folders []string, depth int, allChildren bool) Placement {
	return Placement{Root: strings.Join(folders[:depth], "/"), Child: folders[depth], AllChildren: allChildren}
}

// childPart gives the first of the last run of bare parts, or else the last part with a wildcard, or -1.
func childPart(parts []string) int {
	wild := -1
	for i, part := range slices.Backward(parts) {
		if isBare(part) && (i == 0 || !isBare(parts[i-1])) {
			return i
		}
		if wild < 0 && strings.ContainsAny(part, "*?[") {
			wild = i
		}
	}
	return wild
}

// depthOfPart says which part of a matched path a part of the pattern starts at, or -1 if that is not known.
func depthOfPart(parts []string, part, matchedDepth int) int {
	switch {
	case part < 0:
		return -1
	case !slices.ContainsFunc(parts[:part], spansFolders):
		return part
	case !slices.ContainsFunc(parts[part:], spansFolders):
		return matchedDepth - (len(parts) - part)
	}
	return -1
}

// spansFolders is true for ** and for a piece of braces that hold a slash.
func spansFolders(part string) bool {
	return part == "**" || strings.Count(part, "{") != strings.Count(part, "}")
}

func isBare(part string) bool { return part == "*" || part == "**" }

func splitPath(name string) []string {
	if name == "" {
		return nil
	}
	return strings.Split(name, "/")
}

// BaseName is the last part of a path in the tree, and empty for the top.
func BaseName(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }

// Join does not clean the path, which would spoil an s3:// one.
func Join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

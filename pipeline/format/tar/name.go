package tar

import (
	"archive/tar"
	"path"
	"regexp"
	"strings"
)

// metaName matches what WebDataset skips as metadata, and also such a name with an extension.
var metaName = regexp.MustCompile(`^(\./)?__([^/]*__(/|$)|[^/.]*__\.[^/]*$)`)

// memberName is a member's name in two parts. The extension is in lower case.
type memberName struct{ key, extension string }

// nameOf splits at the first dot of the last element. It is false for a name that is no sample's.
func nameOf(header *tar.Header) (memberName, bool) {
	folder, base := path.Split(header.Name)
	stem, extension, ok := strings.Cut(base, ".")
	if !ok || stem == "" || !isFile(header) || strings.HasPrefix(header.Name, "__MACOSX/") {
		return memberName{}, false
	}
	return memberName{header.Name[:len(folder)+len(stem)], strings.ToLower(extension)}, true
}

// splitLate splits a name at its last dot, or the one before if that is of .gz.
func splitLate(name string) memberName {
	at := strings.LastIndexByte(name, '.')
	if before := strings.LastIndexAny(name[:at], "./"); strings.EqualFold(name[at:], ".gz") && before >= 0 {
		if name[before] == '.' {
			at = before
		}
	}
	return memberName{name[:at], strings.ToLower(name[at+1:])}
}

// dotted is true if splitLate would give another key.
func (n memberName) dotted() bool {
	return strings.Contains(strings.TrimSuffix(n.extension, ".gz"), ".")
}

func isFile(header *tar.Header) bool {
	return header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader
}

func isMeta(header *tar.Header) bool {
	return strings.Contains(header.Name, "__") && metaName.MatchString(header.Name)
}

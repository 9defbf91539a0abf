package infer

import (
	"slices"
	"strings"

	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// imageRole gives what precedes the extension in a key such as jpg or left.png.
func imageRole(key spec.Key) (role string, ok bool) {
	end := strings.LastIndexByte(key.Name, '.') + 1
	extension := key.Name[end:]
	return key.Name[:end], len(extension) <= len("jpeg") && listing.IsImageName("."+extension)
}

// hasOtherExtension reports whether an entry is one of several images of its role.
func hasOtherExtension(entries []record.Entry, which int) bool {
	role, ok := imageRole(entries[which].Key)
	return ok && slices.ContainsFunc(entries, func(other record.Entry) bool {
		otherRole, ok := imageRole(other.Key)
		return ok && otherRole == role && other.Key != entries[which].Key
	})
}

// joinExtensions makes one tally, such as jpg;png, of images that stand in for each other.
func joinExtensions(tallies []*tally) (joined []*tally) {
	byRole := map[string]*tally{}
	for _, t := range tallies {
		role, ok := imageRole(t.Reading.Key)
		if !ok || !t.holdsImages() || t.Traits.has(besideImage) {
			joined = append(joined, t)
			continue
		}
		first := byRole[role]
		if first == nil {
			byRole[role] = t
			joined = append(joined, t)
			continue
		}
		first.merge(t)
		first.Reading.Key = spec.Named(first.Reading.Key.Name + ";" + t.Reading.Key.Name)
	}
	return joined
}

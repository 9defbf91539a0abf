package tar

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/rowfile"
)

// An extension starts at a name's first dot, as in WebDataset, so 1.seg.png has seg.png. But where all of
// a key's extensions have dots and most are found under no other key, the dots are the names' own, as in
// a_jpg.rf.12ab.jpg. Such names are split at their last dot.

// dots is what a shard shows of its keys that have only dotted extensions.
type dots struct {
	// Split is true if the names of some were split late.
	Split bool
	// Extensions has the hashed extensions of the others.
	Extensions []uint64
	// Alone is the first member's name if such a key is the shard's only one, so that other shards must tell.
	Alone string
	// Several is true if splitting late would make several samples of that key.
	Several bool
}

func (m *member) dotted() bool { return m.name != m.late }

// settleDots renames the members whose dots are their own.
func (s *shard) settleDots() (found dots) {
	if !slices.ContainsFunc(s.members, func(m member) bool { return m.dotted() }) {
		return found
	}
	keys := countExtensions(s.members)
	extensions := map[uint64]bool{}
	for i := range s.members {
		m := &s.members[i]
		switch count := keys[m.name.key]; {
		case count.plain > 0:
		case len(keys) > 1 && count.unshared > count.shared:
			m.name = m.late
			found.Split = true
		default:
			extensions[m.name.extension] = true
		}
	}
	found.Extensions = slices.Sorted(maps.Keys(extensions))
	if len(keys) == 1 && len(extensions) > 0 {
		found.Alone = s.firstName
		found.Several = slices.ContainsFunc(s.members, func(m member) bool {
			return m.late.key != s.members[0].late.key
		})
	}
	return found
}

// extensionCount counts a key's members by their extensions: without dots, or found under other keys or not.
type extensionCount struct{ plain, shared, unshared int32 }

func countExtensions(members []member) map[uint64]extensionCount {
	firstKey := map[uint64]uint64{}
	shared := map[uint64]bool{}
	for _, m := range members {
		key, seen := firstKey[m.name.extension]
		if !seen {
			firstKey[m.name.extension] = m.name.key
		} else if key != m.name.key {
			shared[m.name.extension] = true
		}
	}
	keys := map[uint64]extensionCount{}
	for _, m := range members {
		count := keys[m.name.key]
		switch {
		case !m.dotted():
			count.plain++
		case shared[m.name.extension]:
			count.shared++
		default:
			count.unshared++
		}
		keys[m.name.key] = count
	}
	return keys
}

// naming says how a dataset's samples that have only dotted extensions are read.
type naming struct {
	// extensions has, for each file, those that are whole. A sample with any other is split late.
	extensions [][]uint64
	reading    string
}

func (n *naming) isWhole(file int, name memberName) bool {
	_, found := slices.BinarySearch(n.extensions[file], name.hashed().extension)
	return found
}

// agreeOnDots settles the shards with one key by the others.
func agreeOnDots(files []*rowfile.File, layouts []layout) (*naming, error) {
	shardsWith := map[uint64]int{}
	split := false
	for _, l := range layouts {
		split = split || l.Dots.Split
		for _, extension := range l.Dots.Extensions {
			shardsWith[extension]++
		}
	}
	n := &naming{extensions: make([][]uint64, len(layouts))}
	var overruled []int
	for i, l := range layouts {
		n.extensions[i] = l.Dots.Extensions
		shared := slices.ContainsFunc(l.Dots.Extensions, func(extension uint64) bool {
			return shardsWith[extension] > 1
		})
		switch {
		case l.Dots.Alone == "" || shared:
		case l.Dots.Several && (split || isNumbered(l.Dots.Alone)):
			return nil, unclearDots(files[i], l.Dots.Alone)
		case split || len(layouts) > 1 && isNumbered(l.Dots.Alone):
			n.extensions[i] = nil
			overruled = append(overruled, i)
		}
	}
	n.reading = fmt.Sprint(overruled)
	return n, nil
}

// isNumbered is true if there are digits between a name's first dot and its last.
func isNumbered(name string) bool {
	_, between, _ := strings.Cut(path.Base(splitLate(name).key), ".")
	return strings.ContainsAny(between, "0123456789")
}

func unclearDots(f *rowfile.File, name string) error {
	return fault.New(fault.BadData, "dots_in_names",
		"all members' names agree up to their first dot, as in %s, so the shard may be one sample or several",
		fault.Quote(name)).
		WithHint(`a sample's key ends at the first dot: pack the shard again with "_" for the dots in keys`).
		At(fault.Place{File: f.Info.Path})
}

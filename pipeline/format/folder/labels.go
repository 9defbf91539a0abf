package folder

import (
	"fmt"
	"path"
	"sort"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// images is the records of a source. Each has as its class the folder directly beneath
// the named one. A named folder that has images and no class folders is their class.
type images struct {
	rows []storage.Row
	// spans is sorted by end.
	spans []labelSpan
	// classes is sorted. It has the empty class folders too.
	classes []string
	// inUse has the classes that have images.
	inUse map[string]bool
	// strays lie beside class folders, and are no records.
	strays   []storage.Row
	warnings []string
}

// A labelSpan gives the label of the rows from the end of the one before.
type labelSpan struct {
	end   int
	label string
}

func (m *images) labelOf(n int64) string {
	at := sort.Search(len(m.spans), func(i int) bool { return int64(m.spans[i].end) > n })
	return m.spans[at].label
}

func (m *images) warn(format string, args ...any) {
	const most = 20
	if len(m.warnings) < most {
		m.warnings = append(m.warnings, fmt.Sprintf(format, args...))
	}
}

func label(files *listing.Selection, runs []listing.Run, count int) (*images, error) {
	type patternRoot struct {
		pattern int
		root    string
	}
	hasClasses := map[patternRoot]bool{}
	for _, run := range runs {
		if run.Child != "" {
			hasClasses[patternRoot{run.Pattern, run.Root}] = true
		}
	}
	m := &images{rows: make([]storage.Row, 0, count), inUse: map[string]bool{}}
	for _, run := range runs {
		switch {
		case run.Child != "":
			m.add(run.Child, run.Rows)
		case hasClasses[patternRoot{run.Pattern, run.Root}]:
			m.strays = append(m.strays, run.Rows...)
		default:
			m.add(listing.BaseName(run.Root), run.Rows)
		}
	}
	if err := m.numberClasses(files, runs); err != nil {
		return nil, err
	}
	if len(m.inUse) == 1 {
		m.warn(`every image has the label %s: a class is a folder directly beneath the one that "files" names`,
			fault.Quote(m.spans[0].label))
	}
	return m, m.reportStrays(files)
}

func (m *images) add(label string, rows []storage.Row) {
	m.rows = append(m.rows, rows...)
	m.spans = append(m.spans, labelSpan{len(m.rows), label})
	m.inUse[label] = true
}

// reportStrays refuses to leave out most of the images: the folders beside them may then be no classes.
func (m *images) reportStrays(files *listing.Selection) error {
	if len(m.strays) == 0 {
		return nil
	}
	if len(m.strays) <= len(m.rows) {
		m.warn("images beside the class folders have no class, and are no records: %s", files.Show(m.strays))
		return nil
	}
	root, first := files.Split(m.strays[0])
	root = storage.EscapePattern(root)
	return fault.New(fault.BadData, "ambiguous_classes", "%d images lie in class folders, but %d lie beside them: %s",
		len(m.rows), len(m.strays), files.Show(m.strays)).
		WithHint(`write "files": %q for those in class folders, %q for the others, or a list of both`,
			listing.Join(root, "*/**"), listing.Join(root, "*"+path.Ext(first))).
		At(fault.Place{File: files.Path(m.strays[0])})
}

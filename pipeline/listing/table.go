package listing

import (
	"encoding/binary"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"batchwell/imaging"
	"batchwell/pipeline/storage"
)

// fewImages are each checked at every opening, as other files are. More are checked as they come up.
const fewImages = 1024

type digest = [16]byte

// fileTable is the result of a listing. It does not change once it has its digest.
type fileTable struct {
	*storage.Table
	tree   *storage.Tree
	meter  *meter
	digest digest

	// A list of names has the rows of some folders.
	rows []storage.Row
	dirs []string

	// A selection has the rest.
	runs        []Run
	named       []storage.Row
	namesFolder bool
	roots       map[string]Root
	// checked are the files that every opening looks at, and versions is a digest of theirs.
	checked  []storage.Row
	versions digest
}

// IsImageName reports whether a name ends as an image file's does.
func IsImageName(name string) bool {
	return slices.Contains(imaging.Extensions, strings.ToLower(path.Ext(name)))
}

// chooseChecked leaves out many images, and the files beside them that have the same stem.
func (t *fileTable) chooseChecked() {
	images := 0
	for _, run := range t.runs {
		for rows := run.Rows; len(rows) > 0; {
			count, hasImage := t.sameStem(rows)
			if hasImage {
				images++
			} else {
				t.checked = append(t.checked, rows[:count]...)
			}
			rows = rows[count:]
		}
	}
	if images <= fewImages {
		t.checked = nil
		for _, run := range t.runs {
			t.checked = append(t.checked, run.Rows...)
		}
	}
	t.versions = t.currentVersions()
}

// sameStem counts the first rows whose paths differ only in the extension.
func (t *fileTable) sameStem(rows []storage.Row) (count int, hasImage bool) {
	firstDir, first := t.Split(rows[0])
	stem := strings.TrimSuffix(first, path.Ext(first))
	for _, row := range rows {
		dir, name := t.Split(row)
		if dir != firstDir || strings.TrimSuffix(name, path.Ext(name)) != stem {
			break
		}
		hasImage = hasImage || IsImageName(name)
		count++
	}
	return count, hasImage
}

// hasChangedFile looks for what folders' times do not show: a file rewritten in place.
func (t *fileTable) hasChangedFile() bool { return t.currentVersions() != t.versions }

func (t *fileTable) currentVersions() digest {
	if len(t.checked) == 0 {
		return digest{}
	}
	var h hasher
	for _, row := range t.checked {
		info, _ := t.Stat(row) // a file that has gone has an identity of its own
		h.add(0, info.Identity())
	}
	return h.sum()
}

// takeDigest covers all that a reader of the table can see. It is the same after a restart.
func (t *fileTable) takeDigest(request string) {
	var h hasher
	h.add(0, "listing 1", request, string(t.versions[:]))
	h.add(uint64(len(t.dirs)), t.dirs...)
	h.addRows(t.Table, t.rows)
	for _, run := range t.runs {
		h.add(uint64(run.Pattern), run.Root, run.Child)
		h.addRows(t.Table, run.Rows)
	}
	for _, name := range slices.Sorted(maps.Keys(t.roots)) {
		root := t.roots[name]
		h.add(uint64(len(root.Folders)), root.Folders...)
		h.add(0, name, root.Training)
		h.add(uint64(len(root.TrainingFolders)), root.TrainingFolders...)
	}
	t.digest = h.sum()
}

type hasher struct {
	state xxh3.Hasher
	line  []byte
}

func (h *hasher) add(number uint64, texts ...string) {
	h.line = binary.AppendUvarint(h.line[:0], number)
	for _, text := range texts {
		h.line = binary.AppendUvarint(h.line, uint64(len(text)))
		h.line = append(h.line, text...)
	}
	_, _ = h.state.Write(h.line) // a hash takes everything
}

func (h *hasher) addRows(table *storage.Table, rows []storage.Row) {
	h.add(uint64(len(rows)))
	for _, row := range rows {
		dir, name := table.Split(row)
		h.add(uint64(table.Size(row)), dir, name, table.Version(row))
		h.add(table.Target(row))
	}
}

func (h *hasher) sum() digest { return h.state.Sum128().Bytes() }

// Package state is the folder where the server keeps what it derives: specs,
// indexes and inflated copies. Several processes may share one, and killing
// any of them at any moment leaves it usable.
package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// The folder and its files are private: copies hold the user's data.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

// Past the quota, indexes and columns that are not in use make way for new ones.
const (
	indexQuota    = 8 << 30
	indexOverhead = 16 << 10
)

// Dir is a state folder. It is safe for concurrent use.
type Dir struct {
	// Copies holds other forms of data files, and Indexes all that is known about them.
	Copies, Indexes *Shelf

	path string
	pool *storage.Pool
	pins pins
}

// Open uses the folder at path, which is made on the first write, and clears
// what dead processes left in it. If it cannot be written, writes will say so.
func Open(path string, inflated limit.Limit) *Dir {
	d := &Dir{path: path, pool: storage.NewPool()}
	d.Copies = &Shelf{dir: d, folder: "copies", quota: inflated}
	d.Indexes = &Shelf{dir: d, folder: "index", quota: limit.Limit{Max: indexQuota}, lenient: true,
		overhead: indexOverhead}
	d.pins = pins{dir: d, byName: map[Name]*pin{}}
	d.clearAbandoned()
	return d
}

// Close closes idle files now rather than in a few seconds.
func (d *Dir) Close() { d.pool.Close() }

// Open reads a stored file. If there is none, the error is fs.ErrNotExist.
func (d *Dir) Open(name string) (storage.Blob, error) {
	path, err := d.pathOf(name)
	if err != nil {
		return nil, readFault(name, err)
	}
	blob, err := d.pool.Open(path, name+" in the state folder")
	return blob, readFault(name, err)
}

// ReadFile reads a stored file whole. If there is none, the error is fs.ErrNotExist.
func (d *Dir) ReadFile(name string) ([]byte, error) {
	path, err := d.pathOf(name)
	if err != nil {
		return nil, readFault(name, err)
	}
	content, err := os.ReadFile(path)
	return content, readFault(name, err)
}

// List gives the sorted names, without the folder, of the files stored in it.
func (d *Dir) List(folder string) ([]string, error) {
	path, err := d.pathOf(folder)
	var entries []fs.DirEntry
	if err == nil {
		entries, err = os.ReadDir(path)
	}
	if isMissing(err) {
		return nil, nil
	}
	var names []string
	for _, e := range entries {
		if !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names, readFault(folder, err)
}

// Remove deletes a stored file, if there is one.
func (d *Dir) Remove(name string) error {
	path, err := d.pathOf(name)
	if err == nil {
		err = os.Remove(path)
	}
	if err == nil {
		err = syncFolder(filepath.Dir(path))
	}
	if isMissing(err) {
		return nil
	}
	return writeFault(err)
}

// pathOf refuses a name that would leave the folder.
func (d *Dir) pathOf(name string) (string, error) {
	if d.path == "" || !filepath.IsLocal(name) {
		return "", errors.Join(errNoPath, fs.ErrNotExist)
	}
	return filepath.Join(d.path, name), nil
}

package state

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Files in the work folder are locked by the process that uses them. The lock
// dies with it, so one that can be locked is abandoned.
const (
	workFolder  = "batchwell-work"
	draftSuffix = ".draft" // a stored file being written
	partSuffix  = ".part"  // a shelf's file being made
	pinsSuffix  = ".pins"  // the shelves' files that one process uses
)

var errClaimed = errors.New("the file is in use")

// claim opens and locks a file of the work folder, making it if need be.
func (d *Dir) claim(name string) (*os.File, error) {
	file, err := d.create(filepath.Join(workFolder, name))
	if err != nil {
		return nil, err
	}
	if err := lockInPlace(file); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// claimNew claims a file with a new name. Another process's clearing can take
// it between its making and its locking.
func (d *Dir) claimNew(suffix string) (*os.File, error) {
	for {
		file, err := d.claim(rand.Text() + suffix)
		if !errors.Is(err, errClaimed) {
			return file, err
		}
	}
}

func (d *Dir) create(name string) (*os.File, error) {
	path, err := d.pathOf(name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, fileMode)
}

// lockInPlace also fails if the last holder moved or removed the file.
func lockInPlace(file *os.File) error {
	err := flock(file, unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errClaimed
	}
	if err != nil {
		return err
	}
	if !inPlace(file) {
		return errClaimed
	}
	return nil
}

func inPlace(file *os.File) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(file.Name())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func flock(file *os.File, how int) error {
	for {
		if err := unix.Flock(int(file.Fd()), how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// discard removes a claimed file, unless it was moved into place, and unlocks it.
func discard(file *os.File) {
	if inPlace(file) {
		os.Remove(file.Name())
	}
	file.Close()
}

// workFiles gives the paths of the work files with this suffix.
func (d *Dir) workFiles(suffix string) ([]string, error) {
	names, err := d.List(workFolder)
	var paths []string
	for _, name := range names {
		if strings.HasSuffix(name, suffix) {
			paths = append(paths, filepath.Join(d.path, workFolder, name))
		}
	}
	return paths, err
}

func (d *Dir) clearAbandoned() {
	paths, _ := d.workFiles("")
	for _, path := range paths {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			continue
		}
		if lockInPlace(file) == nil {
			os.Remove(path)
		}
		file.Close()
	}
}

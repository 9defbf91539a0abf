package storage

import (
	"errors"
	"os"
	"path"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// maxLinks is how many symlinks one name may go through, as on Linux.
const maxLinks = 40

// O_NONBLOCK keeps a pipe that took a file's place from blocking the open.
const readFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_NOFOLLOW | unix.O_CLOEXEC

// disk is all the local data folders, between which symlinks may lead.
type disk struct {
	tops []string // absolute, with no symlinks
	pool *Pool
	// timeless says of each device whether its folders' times fail to show new files.
	timeless sync.Map
}

// topOf finds the data folder that holds a location.
func (d *disk) topOf(location string) (top, rest string, ok bool) {
	for _, top := range d.tops {
		rest, ok := beneath(top, location)
		if ok {
			return top, rest, true
		}
	}
	return "", "", false
}

// stat describes name under the location dir, and gives its own location.
func (d *disk) stat(dir, name string, st *unix.Stat_t) (string, error) {
	location := join(dir, name)
	fd, err := openDirect(location, statFlags)
	if err == nil {
		err = fstat(fd, st)
		unix.Close(fd)
	}
	switch {
	case err == nil:
		return location, nil
	case errors.Is(err, unix.ELOOP) || errors.Is(err, errors.ErrUnsupported):
		return d.resolve(dir, name, st)
	}
	return "", systemFault(err)
}

// resolve follows the symlinks in name. Each must end inside a data folder,
// and one that does not gives the same error whatever is at its end.
func (d *disk) resolve(location, name string, st *unix.Stat_t) (string, error) {
	for part := range strings.SplitSeq(name, "/") {
		w := linkWalk{disk: d, at: location}
		err := w.step(part, st)
		_, _, inside := d.topOf(w.at)
		if !inside {
			return "", errLinkOutside
		}
		if err != nil {
			return "", w.explain(err)
		}
		location = w.at
	}
	return location, nil
}

// A linkWalk moves through the file system as the kernel would, remembering
// where it stopped. It opens nothing.
type linkWalk struct {
	disk  *disk
	at    string
	links int
}

func (w *linkWalk) step(part string, st *unix.Stat_t) error {
	next := path.Join(w.at, part)
	if err := lstat(next, st); err != nil {
		return err
	}
	if st.Mode&unix.S_IFMT != unix.S_IFLNK {
		w.at = next
		return nil
	}
	w.links++
	if w.links > maxLinks {
		return unix.ELOOP
	}
	target, err := os.Readlink(next)
	if err != nil {
		return err
	}
	top, rest, inside := w.disk.topOf(target)
	if inside {
		w.at = top
		target = rest
	} else if path.IsAbs(target) {
		w.at = "/"
	}
	for part := range strings.SplitSeq(target, "/") {
		if err := w.step(part, st); err != nil {
			return err
		}
	}
	return nil
}

func (w *linkWalk) explain(err error) error {
	if errors.Is(err, unix.ELOOP) {
		return errLinkLoop
	}
	err = systemFault(err)
	if w.links > 0 && errors.Is(err, errAbsent) {
		return errBrokenLink
	}
	return err
}

// open opens a location for reading. Even if a part of it has become a symlink
// since it was resolved, the file lies inside a data folder.
func (d *disk) open(location string) (int, error) {
	fd, err := openDirect(location, readFlags)
	if errors.Is(err, errors.ErrUnsupported) {
		return d.openInRoot(location)
	}
	return fd, err
}

func (d *disk) openInRoot(location string) (int, error) {
	top, rest, _ := d.topOf(location)
	root, err := os.OpenRoot(top)
	if err != nil {
		return -1, err
	}
	defer root.Close()
	file, err := root.OpenFile(path.Clean(rest), os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return -1, err
	}
	defer file.Close()
	return unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

// again repeats a call that a signal interrupted, as happens on network mounts.
func again(call func() error) error {
	for {
		err := call()
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func lstat(location string, st *unix.Stat_t) error {
	return again(func() error { return unix.Lstat(location, st) })
}

func fstat(fd int, st *unix.Stat_t) error {
	return again(func() error { return unix.Fstat(fd, st) })
}

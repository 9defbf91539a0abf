package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// retryAfter is the pause after a failed write, or a failed try for the lock.
const retryAfter = 10 * time.Second

// folder holds a cache's files. The process with the lock writes and deletes
// them. Any other reads what that one has written, and takes over when it ends.
type folder struct {
	path string
	lock *os.File
	// joining is held by the one goroutine that tries the lock and indexes the files.
	joining sync.Mutex
}

func openFolder(path string) (*folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the cache folder: %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(path, "batchwell-cache.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write in the cache folder: %w", err)
	}
	return &folder{path: path, lock: lock}, nil
}

func (f *folder) close() error {
	f.joining.Lock()
	defer f.joining.Unlock()
	return f.lock.Close()
}

func (f *folder) tryLock() (locked bool, err error) {
	err = unix.Flock(int(f.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// remove says whether the file is gone.
func (f *folder) remove(name string) bool {
	err := os.Remove(filepath.Join(f.path, name))
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// list returns the segments' files by name.
func (f *folder) list() map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	listed, _ := os.ReadDir(f.path) // What cannot be listed is not cached.
	for _, item := range listed {
		if !item.Type().IsRegular() || slotsIn(item.Name()) == 0 {
			continue
		}
		info, err := item.Info()
		if err == nil {
			files[item.Name()] = info
		}
	}
	return files
}

// canWrite now and then tries to take the folder over. Meanwhile other goroutines go on without writing.
func (c *Cache) canWrite() bool {
	owner, paused := c.standing()
	if !owner && !paused && c.folder.joining.TryLock() {
		defer c.folder.joining.Unlock()
		owner, paused = c.standing()
		if !owner && !paused {
			_ = c.joinFolder() // A lock that cannot be tried is not had.
			owner, paused = c.standing()
		}
	}
	return owner && !paused
}

func (c *Cache) standing() (owner, paused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.owner, c.closed || c.now().Before(c.pausedUntil)
}

// joinFolder tries the lock, and brings the index up to date with the files.
func (c *Cache) joinFolder() error {
	locked, err := c.folder.tryLock()
	files := c.folder.list()
	c.keepUnchanged(files)
	// Until its dataset comes back, a segment counts as used just now.
	earlierRun := &View{lastUsed: c.now()}
	for name, info := range files {
		s := &segment{cache: c, filled: info.Size(), users: []*user{{view: earlierRun}}}
		s.segmentFile = segmentFile{name: name, slots: slotsIn(name), modified: info.ModTime()}
		unwanted := c.adopt(s, c.folder.readSlots(s))
		if unwanted && locked {
			c.folder.remove(name)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owner = locked
	if !locked {
		c.pausedUntil = c.now().Add(retryAfter)
	}
	return err
}

// keepUnchanged takes out of files those that are indexed as they are, and forgets the other segments.
func (c *Cache) keepUnchanged(files map[string]fs.FileInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for s := range c.segments {
		info := files[s.name]
		if info != nil && info.Size() == s.filled && info.ModTime().Equal(s.modified) {
			delete(files, s.name)
		} else {
			c.forget(s)
		}
	}
}

// adopt indexes a segment's entries. Its file is unwanted if it has none, or they do not fit.
func (c *Cache) adopt(s *segment, entries []*Entry) (unwanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cost := roundUp(s.filled, smallPage)
	switch {
	case c.closed:
		return false
	case len(entries) == 0, c.stats.Bytes+cost > c.size, int64(len(c.entries)+len(entries)) > c.maxEntries:
		return true
	}
	s.entries = make([]*Entry, entries[len(entries)-1].spot.slot+1)
	for _, entry := range entries {
		c.insert(entry)
	}
	s.charge(cost)
	c.segments[s] = struct{}{}
	return false
}

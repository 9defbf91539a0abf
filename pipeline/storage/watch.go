package storage

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/fault"
)

const (
	// maxWatchedFiles are watched one by one. The times of their folders stand for any more.
	maxWatchedFiles = 1024
	// A second change within one tick of a file system's clock may leave a folder's times as they are.
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second
	// watchOverhead is about what a map takes for one name, beyond its text.
	watchOverhead = 96
)

// Watch remembers what was looked at in a tree, to say later whether looking again could give
// another result. It goes by folders' times, which do not show a file rewritten in place.
type Watch struct {
	stopped atomic.Bool

	mu      sync.Mutex
	stats   map[storeName]string
	folders map[string]version
	disk    *disk
	// buckets has each one's count of changes when it was first looked at.
	buckets map[*bucket]int64
	others  map[*Watch]bool
	// timeless is set by a folder whose times say nothing, and unsettled by one whose times are too new to.
	timeless, unsettled bool
	size                int64
}

type storeName struct {
	store *directory
	name  string
}

// Watch gives a view of the tree, and a Watch of all that is looked at through the view.
func (t *Tree) Watch() (*Tree, *Watch) {
	view := *t
	view.watch = &Watch{
		stats: map[storeName]string{}, folders: map[string]version{}, disk: t.disk, buckets: map[*bucket]int64{},
		others: map[*Watch]bool{},
	}
	return &view, view.watch
}

// Rely has the view's Watch take in all that another, which has stopped, has looked at.
func (t *Tree) Rely(other *Watch) {
	t.watch.update(func() { t.watch.others[other] = true })
}

// Stop ends the taking in. The view stays usable.
func (w *Watch) Stop() { w.stopped.Store(true) }

// Size is about the memory that the Watch holds.
func (w *Watch) Size() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	size := w.size
	for other := range w.others {
		size += other.Size() + watchOverhead
	}
	return size
}

// Blind is true if Changed can miss a new file: object stores and their mounts keep no times of folders.
func (w *Watch) Blind() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for other := range w.others {
		if other.Blind() {
			return true
		}
	}
	return w.timeless || len(w.buckets) > 0
}

// Changed reports whether anything that was looked at may have changed. It must follow Stop.
func (w *Watch) Changed(ctx context.Context) bool {
	// Nothing is added once stopped is set and the lock has been free.
	w.mu.Lock()
	unsettled := w.unsettled
	w.mu.Unlock()
	if unsettled {
		return true
	}
	for other := range w.others {
		if other.Changed(ctx) {
			return true
		}
	}
	for b, changes := range w.buckets {
		if b.changes.Load() != changes {
			return true
		}
	}
	for at, outcome := range w.stats {
		if outcomeOf(at.store.stat(ctx, at.name)) != outcome {
			return true
		}
	}
	for location, v := range w.folders {
		if !w.disk.hasVersion(location, v) {
			return true
		}
	}
	return false
}

// hasVersion opens the folder, since only that makes NFS ask its server.
func (d *disk) hasVersion(location string, v version) bool {
	fd, err := d.open(location)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	return fstat(fd, &st) == nil && versionOf(&st) == v
}

func outcomeOf(info Info, err error) string {
	switch {
	case errors.Is(err, errAbsent):
		return ""
	case err != nil:
		return fault.From(err).Detail
	}
	return info.location + info.Version
}

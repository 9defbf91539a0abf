package listing

import (
	"context"
	"path"
	"strings"
	"sync"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

const (
	// A listing answers for objects for this long after it began.
	objectsLife = 2 * time.Second
	// A folder is listed once it has had this many look-ups in that time, and one for each namesPerLookUp of its names.
	leastLookUps   = 16
	namesPerLookUp = 4
	// A folder too large or slow to list in that time is left alone for this long.
	pauseAfterFailure = time.Minute
	maxBusyFolders    = 4096
)

// Objects spares a manifest a request to an object store for each image's size and
// version, by listing its busy folders in the background. No look-up waits for a listing.
type Objects struct {
	lister *Lister

	mu      sync.Mutex
	folders map[string]*busyFolder
}

type busyFolder struct {
	lookUps     int
	countedFrom time.Time
	// size is that of the last listing.
	size int
	// listed is true from asking for a listing until it is too old.
	listed      bool
	pausedUntil time.Time
}

// NewObjects makes an Objects.
func (l *Lister) NewObjects() *Objects { return &Objects{lister: l, folders: map[string]*busyFolder{}} }

// Stat describes a file, if a listing of its folder is at hand that is no older than
// objectsLife or the latest Select. It then gives an Info with no Path if there is no such file.
func (o *Objects) Stat(name string) (info storage.Info, known bool) {
	dir, base := path.Split(name)
	if !o.wantsListing(dir) {
		return storage.Info{}, false
	}
	// A deadline in the past starts the listing, and waits for nothing.
	ctx, cancel := context.WithDeadline(context.Background(), time.Time{})
	defer cancel()
	hold, err := o.lister.kept.get(ctx, objectsRequest(dir), false)
	if err != nil {
		if fault.From(err).Code != "indexing" {
			o.endListing(dir, 0, pauseAfterFailure)
		}
		return storage.Info{}, false
	}
	l := hold.Value
	if time.Since(l.began) > objectsLife || l.began.Before(o.lister.kept.opened.get()) || l.watch.Changed(ctx) {
		o.endListing(dir, len(l.table.rows), 0)
		hold.Discard()
		return storage.Info{}, false
	}
	defer hold.Release()
	o.lister.tree.Rely(l.watch)
	rows := l.names().Named(base)
	if len(rows) == 0 {
		return storage.Info{}, true
	}
	info, err = l.table.Stat(rows[0])
	return info, err == nil && !info.Dir
}

func objectsRequest(dir string) request {
	return request{"objects " + dir, func(ctx context.Context, table *fileTable) error {
		ctx, cancel := context.WithTimeout(ctx, objectsLife)
		defer cancel()
		return table.listIfPresent(ctx, dir)
	}}
}

// wantsListing counts a look-up.
func (o *Objects) wantsListing(dir string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	f := o.folder(dir)
	now := time.Now()
	if now.Sub(f.countedFrom) > 2*objectsLife {
		f.lookUps = 0
		f.countedFrom = now
	}
	f.lookUps++
	if !f.listed && f.lookUps >= max(leastLookUps, f.size/namesPerLookUp) && now.After(f.pausedUntil) {
		*f = busyFolder{countedFrom: now, size: f.size, listed: true}
	}
	return f.listed
}

func (o *Objects) endListing(dir string, size int, pause time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f := o.folder(dir)
	f.listed = false
	f.size = size
	f.pausedUntil = time.Now().Add(pause)
}

func (o *Objects) folder(dir string) *busyFolder {
	if o.folders[dir] == nil {
		if len(o.folders) >= maxBusyFolders {
			clear(o.folders)
		}
		o.folders[strings.Clone(dir)] = &busyFolder{}
	}
	return o.folders[dir]
}

package storage

import (
	"context"
	"time"

	"golang.org/x/sys/unix"
)

func (w *Watch) active() bool { return w != nil && !w.stopped.Load() }

// update runs a change unless the Watch is nil or stopped.
func (w *Watch) update(change func()) {
	if !w.active() {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.active() {
		change()
	}
}

func (w *Watch) noteBucket(b *bucket) {
	w.update(func() {
		_, known := w.buckets[b]
		if !known {
			w.buckets[b] = b.changes.Load()
		}
	})
}

func (w *Watch) noteStat(s store, name string, info Info, err error) {
	local, isLocal := s.(*directory)
	if !isLocal {
		w.noteBucket(s.(*bucket))
		return
	}
	tooMany := false
	w.update(func() {
		tooMany = len(w.stats) >= maxWatchedFiles && !info.Dir
		if !tooMany {
			w.addStat(storeName{local, name}, outcomeOf(info, err))
		}
	})
	if tooMany {
		dir, _ := splitPath(name)
		w.noteFolderNamed(s, dir)
	}
}

// addStat keeps the first outcome, on which some result may rest.
func (w *Watch) addStat(at storeName, outcome string) {
	_, known := w.stats[at]
	if !known {
		w.stats[at] = outcome
		w.size += int64(len(at.name) + len(outcome) + watchOverhead)
	}
}

func (w *Watch) noteFolderNamed(s store, name string) {
	local, isLocal := s.(*directory)
	if !isLocal {
		w.noteBucket(s.(*bucket))
		return
	}
	at := storeName{local, name}
	known := true
	w.update(func() { _, known = w.folders[w.stats[at]] })
	if known {
		return
	}
	info, err := local.stat(context.Background(), name)
	w.update(func() { w.addStat(at, outcomeOf(info, err)) })
	if !info.Dir {
		return
	}
	fd, err := local.disk.open(info.location)
	if err == nil {
		w.noteFolder(local.disk, info.location, fd)
		unix.Close(fd)
	}
}

// noteFolder comes before the folder is read, so that any change which the reading misses moves its times.
func (w *Watch) noteFolder(d *disk, location string, fd int) {
	if !w.active() {
		return
	}
	var st unix.Stat_t
	settled := fstat(fd, &st) == nil && settle(time.Unix(st.Ctim.Unix()))
	timeless := d.isTimeless(fd, &st)
	w.update(func() {
		w.timeless = w.timeless || timeless
		w.unsettled = w.unsettled || !settled && !timeless
		_, known := w.folders[location]
		if !known {
			w.folders[location] = versionOf(&st)
			w.size += int64(len(location) + watchOverhead)
		}
	})
}

// settle waits out the tick in which a folder last changed, and reports false if that would take long.
func settle(changed time.Time) bool {
	tick := fineTick
	if changed.Nanosecond() == 0 {
		tick = coarseTick
	}
	left := time.Until(changed.Add(tick))
	if left > fineTick {
		return false
	}
	time.Sleep(left)
	return true
}

func (d *disk) isTimeless(fd int, st *unix.Stat_t) bool {
	timeless, known := d.timeless.Load(st.Dev)
	if !known {
		timeless = isFUSE(fd)
		d.timeless.Store(st.Dev, timeless)
	}
	return timeless.(bool)
}

package memory

import (
	"runtime"
	"slices"
	"sync"
)

// spareList pools large buffers. Their sizes often vary, as those of padded images do, and a sync.Pool for each
// class would hold some of every size for every processor. Like one, it drops what is idle for two collections.
type spareList struct {
	mu sync.Mutex
	// idle has the smallest first, and of equal ones the newest.
	idle        []spare
	collections int
}

type spare struct {
	buffer []byte
	// since is the number of collections before it was put.
	since int
}

var spares spareList

func init() { spares.awaitCollection() }

func (l *spareList) search(size int) int {
	i, _ := slices.BinarySearchFunc(l.idle, size, func(s spare, size int) int { return cap(s.buffer) - size })
	return i
}

// get gives the smallest buffer of least to most bytes, or nil.
func (l *spareList) get(least, most int) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := l.search(least)
	if i < len(l.idle) && cap(l.idle[i].buffer) <= most {
		buffer := l.idle[i].buffer
		l.idle = slices.Delete(l.idle, i, i+1)
		return buffer
	}
	// The buffer that is made next will do the work of this one too.
	if i > 0 && most > least && 2*cap(l.idle[i-1].buffer) >= least {
		l.idle = slices.Delete(l.idle, i-1, i)
	}
	return nil
}

func (l *spareList) put(buffer []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = slices.Insert(l.idle, l.search(cap(buffer)), spare{buffer, l.collections})
}

func (l *spareList) awaitCollection() {
	// An object with a pointer is never allocated together with others.
	runtime.AddCleanup(new(*byte), (*spareList).age, l)
}

func (l *spareList) age() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = slices.DeleteFunc(l.idle, func(s spare) bool { return s.since < l.collections })
	l.collections++
	l.awaitCollection()
}

// DropSpares leaves the idle large buffers to the next collection.
func DropSpares() {
	spares.mu.Lock()
	defer spares.mu.Unlock()
	spares.idle = nil
}

package storage

import (
	"context"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A kept file is closed after one to two sweeps without a read.
const sweepEvery = 1500 * time.Millisecond

// Pool keeps recently read files open, within a share of the process's limit.
type Pool struct {
	// reads has a slot for each read under way. As many files may be kept.
	reads slots

	mu      sync.Mutex
	kept    map[fileKey]*keptFile
	sweeper *time.Timer // set while any file is kept
}

type fileKey struct{ location, version string }

type keptFile struct {
	fd      int
	readers int
	recent  bool
}

// A handle is an open file on loan.
type handle struct {
	fd   int
	kept *keptFile // nil if it is closed on release
}

// NewPool makes an empty pool.
func NewPool() *Pool {
	return &Pool{reads: make(slots, descriptorShare()), kept: map[fileKey]*keptFile{}}
}

// Open gives the Blob of a file of the server's own, which may be replaced but
// is never rewritten in place. Errors from reading it call it shown.
func (p *Pool) Open(path, shown string) (Blob, error) {
	location, err := filepath.Abs(path)
	if err == nil {
		location, err = filepath.EvalSymlinks(location)
	}
	if err != nil {
		return nil, err
	}
	var st unix.Stat_t
	if err := lstat(location, &st); err != nil {
		return nil, err
	}
	info, err := new(directory).describe(location, &st)
	if err != nil || info.Dir {
		return nil, fs.ErrNotExist
	}
	info.Path = shown
	return &localFile{info: info, disk: &disk{tops: []string{filepath.Dir(location)}, pool: p}}, nil
}

// Close closes the files that are not being read; the others follow when idle.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, k := range p.kept {
		p.closeIfUnused(key, k)
	}
}

func (p *Pool) acquire(ctx context.Context, f *localFile, keep bool) (handle, error) {
	if err := p.reads.take(ctx); err != nil {
		return handle{}, err
	}
	key := fileKey{f.info.location, f.info.Version}
	if keep {
		k := p.borrow(key)
		if k != nil {
			return handle{k.fd, k}, nil
		}
	}
	fd, err := f.open()
	// Others will trust a kept descriptor to be this version of the file.
	if err == nil && keep {
		_, err = f.check(fd)
		if err == nil {
			return handle{fd, p.keep(key, fd)}, nil
		}
		unix.Close(fd)
	}
	if err != nil {
		p.reads.give()
	}
	return handle{fd: fd}, err
}

func (p *Pool) release(h handle) {
	if h.kept == nil {
		unix.Close(h.fd)
	} else {
		p.mu.Lock()
		h.kept.readers--
		h.kept.recent = true
		p.mu.Unlock()
	}
	p.reads.give()
}

func (p *Pool) borrow(key fileKey) *keptFile {
	p.mu.Lock()
	defer p.mu.Unlock()
	k := p.kept[key]
	if k != nil {
		k.readers++
	}
	return k
}

// keep returns nil if another reader has just opened the same file. It makes
// room at random: under a shuffle, the last use says nothing of the next.
func (p *Pool) keep(key fileKey, fd int) *keptFile {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kept[key] != nil {
		return nil
	}
	for other, k := range p.kept {
		if len(p.kept) < cap(p.reads) {
			break
		}
		p.closeIfUnused(other, k)
	}
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(sweepEvery, p.sweep)
	}
	p.kept[key] = &keptFile{fd: fd, readers: 1}
	return p.kept[key]
}

func (p *Pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, k := range p.kept {
		if !k.recent {
			p.closeIfUnused(key, k)
		}
		k.recent = false
	}
	if len(p.kept) == 0 {
		p.sweeper = nil
		return
	}
	p.sweeper.Reset(sweepEvery)
}

func (p *Pool) closeIfUnused(key fileKey, k *keptFile) {
	if k.readers == 0 {
		unix.Close(k.fd)
		delete(p.kept, key)
	}
}

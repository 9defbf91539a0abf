package state

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// claimPoll is how often a process looks in on a file that another is making.
const claimPoll = 20 * time.Millisecond

// Name names a file on a shelf.
type Name [16]byte

func (n Name) String() string { return hex.EncodeToString(n[:]) }

// Shelf is a folder of files that can be made again. Past its quota, those that have gone unused longest are
// removed. Nothing on it is synced, so after a crash a file may hold anything: its reader must check it.
type Shelf struct {
	dir    *Dir
	folder string
	quota  limit.Limit
	// lenient lets the files in use exceed the quota.
	lenient bool
	// overhead is counted for each file beside its bytes, so that the quota also bounds their number.
	overhead int64
	// ledgerMu queues this process's users of the ledger without a descriptor each.
	ledgerMu sync.Mutex
}

func (s *Shelf) stored(name Name) string { return s.folder + "/" + name.String() }

func (s *Shelf) pathOf(name Name) string { return filepath.Join(s.dir.path, s.stored(name)) }

// Pin keeps any process from evicting the file with this name, until unpin is called.
func (s *Shelf) Pin(name Name) (unpin func()) {
	s.dir.pins.add(name)
	// An eviction that began before the pin was written must end first. If the
	// folder cannot be written there is no ledger, but its files still serve.
	_ = s.withLedger(func(*int64) error { return nil })
	return sync.OnceFunc(func() {
		s.touch(name)
		s.dir.pins.drop(name)
	})
}

func (s *Shelf) touch(name Name) { _ = os.Chtimes(s.pathOf(name), time.Now(), time.Time{}) }

// ReadFile reads a file whole, and counts that as a use.
func (s *Shelf) ReadFile(name Name) ([]byte, error) {
	content, err := s.dir.ReadFile(s.stored(name))
	if err == nil {
		s.touch(name)
	}
	return content, err
}

// Open opens a file. If there is none, fill makes it, once however many goroutines and processes ask.
// Writes past the quota fail with fault.NoSpace. An error of fill's own passes through.
func (s *Shelf) Open(ctx context.Context, name Name, fill func(io.Writer) error) (storage.Blob, error) {
	for {
		blob, err := s.dir.Open(s.stored(name))
		if !errors.Is(err, fs.ErrNotExist) {
			return blob, err
		}
		err = s.Add(ctx, name, fill)
		if err == nil {
			return s.dir.Open(s.stored(name))
		}
		if !errors.Is(err, errClaimed) {
			return nil, err
		}
		select {
		case <-time.After(claimPoll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Remove deletes a file, if there is one. Its bytes stay on the ledger until the next count.
func (s *Shelf) Remove(name Name) error {
	path, err := s.dir.pathOf(s.stored(name))
	if err == nil {
		err = os.Remove(path)
	}
	if isMissing(err) {
		return nil
	}
	return writeFault(err)
}

// Add stores what fill writes, unless the file is there. It fails at once if another is making it.
func (s *Shelf) Add(ctx context.Context, name Name, fill func(io.Writer) error) error {
	part, err := s.dir.claim(name.String() + s.partSuffix())
	if errors.Is(err, errClaimed) {
		return err
	}
	if err != nil {
		return writeFault(err)
	}
	defer discard(part)
	if _, err := os.Stat(s.pathOf(name)); err == nil {
		return nil
	}
	if err := s.fillPart(ctx, part, fill); err != nil {
		return err
	}
	// Under the ledger's lock, so that a count sees it in one folder or the other.
	return writeFault(s.withLedger(func(*int64) error { return moveIntoPlace(part, s.pathOf(name)) }))
}

func (s *Shelf) partSuffix() string { return "." + s.folder + partSuffix }

func (s *Shelf) fillPart(ctx context.Context, part *os.File, fill func(io.Writer) error) error {
	if err := part.Truncate(0); err != nil { // a dead process may have begun it
		return writeFault(err)
	}
	var size int64
	return pour(fill, func(p []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.grow(part, size, int64(len(p))); err != nil {
			return writeFault(err)
		}
		size += int64(len(p))
		return s.dir.writeAll(part, p)
	})
}

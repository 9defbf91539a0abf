package state

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/storage"
)

type pinnedCopy struct {
	storage.Blob
	Release func()
}

func nameOf(key string) Name {
	sum := sha256.Sum256([]byte(key))
	return Name(sum[:16])
}

func (d *Dir) copy(ctx context.Context, key string, fill func(io.Writer) error) (*pinnedCopy, error) {
	unpin := d.Copies.Pin(nameOf(key))
	blob, err := d.Copies.Open(ctx, nameOf(key), fill)
	if err != nil {
		unpin()
	}
	return &pinnedCopy{blob, unpin}, err
}

// Two Dirs on one path share nothing but files and locks, as two processes do.

func TestACopyIsMadeOnce(t *testing.T) {
	path := t.TempDir()
	dirs := []*Dir{openDir(t, path, 100), openDir(t, path, 100)}
	var fills atomic.Int64
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			c := must(dirs[i%2].copy(t.Context(), "key", func(w io.Writer) error {
				fills.Add(1)
				time.Sleep(claimPoll)
				return text("content")(w)
			}))
			defer c.Release()
			if got := readWhole(t, c); got != "content" {
				t.Errorf("read %q", got)
			}
		})
	}
	group.Wait()
	if fills.Load() != 1 {
		t.Errorf("made %d times", fills.Load())
	}
	wantFiles(t, dirs[0], workFolder, 0)
}

func TestTheLongestUnusedCopyGoesAndOneInUseNever(t *testing.T) {
	d := openDir(t, t.TempDir(), 30)
	other, ten := openDir(t, d.path, 30), text("0123456789")
	held := must(other.copy(t.Context(), "held", ten))
	twice := must(other.copy(t.Context(), "held", ten))
	twice.Release()
	twice.Release()
	for _, key := range []string{"reused", "stale", "reused", "new"} {
		must(d.copy(t.Context(), key, ten)).Release()
	}
	for key, want := range map[string]bool{"held": true, "reused": true, "stale": false, "new": true} {
		if _, err := d.Open(d.Copies.stored(nameOf(key))); (err == nil) != want {
			t.Errorf("%s: %v", key, err)
		}
	}
	_, err := d.copy(t.Context(), "large", text(strings.Repeat("x", 21)))
	wantNoSpace(t, d, err, "10 B is in use")
	wantFiles(t, d, d.Copies.folder, 3)
	if readWhole(t, held) != "0123456789" {
		t.Error("the copy in use changed")
	}
	held.Release()
	must(d.copy(t.Context(), "large", text(strings.Repeat("x", 30)))).Release()
}

func TestABombStopsAtTheQuota(t *testing.T) {
	const quota = 4 * writeBuffer
	d := openDir(t, t.TempDir(), quota)
	written := 0
	_, err := d.copy(t.Context(), "bomb", func(w io.Writer) error {
		for ; written < 100*quota; written += 1024 {
			if _, err := w.Write(make([]byte, 1024)); err != nil {
				return errors.New("the cause is lost")
			}
		}
		return nil
	})
	wantNoSpace(t, d, err, "--max-inflated")
	if written > quota+writeBuffer {
		t.Errorf("took %d bytes", written)
	}
	wantFiles(t, d, workFolder, 0)
	must(d.copy(t.Context(), "fits", text(strings.Repeat("x", quota)))).Release()
}

func TestAWaiterMayLeaveOrTakeOver(t *testing.T) {
	d, failure := openDir(t, t.TempDir(), 100), errors.New("failure")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := d.copy(t.Context(), "key", func(io.Writer) error {
		for _, waiter := range []*Dir{d, openDir(t, d.path, 100)} {
			if _, err := waiter.copy(ended, "key", text("x")); !errors.Is(err, context.Canceled) {
				t.Errorf("the waiter got %v", err)
			}
		}
		return failure
	})
	if !errors.Is(err, failure) || readWhole(t, must(d.copy(t.Context(), "key", text("second")))) != "second" {
		t.Errorf("got %v", err)
	}
}

func TestProcessesChurnWithinOneQuota(t *testing.T) {
	const size, quota = 10, 60
	path := t.TempDir()
	var group sync.WaitGroup
	for process := range 4 {
		d := openDir(t, path, quota)
		group.Go(func() {
			for i := range 50 {
				key := fmt.Sprintf("%0*d", size, (i*7+process)%13)
				c := must(d.copy(t.Context(), key, text(key)))
				check(d.Copies.withLedger(func(*int64) error {
					if stored := len(must(d.List(d.Copies.folder))) * size; stored > quota {
						t.Errorf("%d bytes are stored", stored)
					}
					return nil
				}))
				if got := readWhole(t, c); got != key {
					t.Errorf("%s read %s", key, got)
				}
				c.Release()
			}
		})
	}
	group.Wait()
}

func TestADamagedLedgerIsCountedAgain(t *testing.T) {
	d := openDir(t, t.TempDir(), 10)
	for _, damage := range []string{"", "abc", "\xff\xff\xff\xff\xff\xff\xff\xff", "whatever text"} {
		check(os.WriteFile(filepath.Join(d.path, d.Copies.folder+ledgerSuffix), []byte(damage), fileMode))
		must(d.copy(t.Context(), damage, text("0123456789"))).Release()
		wantFiles(t, d, d.Copies.folder, 1)
	}
}

func TestMoreCopiesInUseThanDescriptors(t *testing.T) {
	path := t.TempDir()
	var before unix.Rlimit
	check(unix.Getrlimit(unix.RLIMIT_NOFILE, &before))
	check(unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 100, Max: before.Max}))
	defer func() { check(unix.Setrlimit(unix.RLIMIT_NOFILE, &before)) }()
	d := openDir(t, path, 1<<20)
	copies := make([]*pinnedCopy, 300)
	for i := range copies {
		copies[i] = must(d.copy(t.Context(), fmt.Sprint(i), text(fmt.Sprint(i))))
	}
	for i, c := range copies {
		if got := readWhole(t, c); got != fmt.Sprint(i) {
			t.Errorf("copy %d read %s", i, got)
		}
		c.Release()
	}
}

func TestIndexesInUseMayExceedTheirQuota(t *testing.T) {
	d := openDir(t, t.TempDir(), 0)
	d.Indexes.quota.Max = 15
	ten := text("0123456789")
	check(d.Indexes.Add(t.Context(), nameOf("unused"), ten))
	for _, key := range []string{"first", "second"} {
		defer d.Indexes.Pin(nameOf(key))()
		check(d.Indexes.Add(t.Context(), nameOf(key), ten))
	}
	for key, want := range map[string]bool{"unused": false, "first": true, "second": true} {
		if _, err := d.Indexes.ReadFile(nameOf(key)); (err == nil) != want {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestTheQuotaBoundsTheNumberOfSmallIndexes(t *testing.T) {
	d := openDir(t, t.TempDir(), 0)
	d.Indexes.quota.Max = 5 * indexOverhead
	for i := range 20 {
		check(d.Indexes.Add(t.Context(), nameOf(fmt.Sprint(i)), text("x")))
	}
	if count := len(must(d.List(d.Indexes.folder))); count < 4 || count > 6 {
		t.Errorf("%d files are kept", count)
	}
}

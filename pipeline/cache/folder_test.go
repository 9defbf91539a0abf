package cache

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/memory"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func segmentFiles(t *testing.T, dir string) (paths []string, bytes int64) {
	for name, info := range (&folder{path: dir}).list() {
		paths = append(paths, filepath.Join(dir, name))
		bytes = bytes + info.Size()
	}
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	return paths, bytes
}

func TestARestartKeepsEntriesAndOtherFiles(t *testing.T) {
	dir := t.TempDir()
	foreign := filepath.Join(dir, "batchwell-v1-notes-1.cache")
	must(t, os.WriteFile(foreign, []byte("mine"), 0o600))
	for _, run := range []struct{ room, least, most int }{{200, 0, 0}, {200, 100, 100}, {50, 25, 50}} {
		c, _ := open(t, int64(run.room*imageSize), dir)
		hits := epoch(t, c.View("test", 1), 0, 100, 0)
		if _, bytes := segmentFiles(t, dir); hits < run.least || hits > run.most || bytes > c.size {
			t.Errorf("%+v: %d hits, %d bytes", run, hits, bytes)
		}
		must(t, c.Close())
	}
	_, err := os.Stat(foreign)
	must(t, err)
}

func TestDamageIsAMissAndHeals(t *testing.T) {
	flip := func(at func(size int) int) func(string) error {
		return func(path string) error {
			content, _ := os.ReadFile(path)
			content[at(len(content))] ^= 1
			return os.WriteFile(path, content, 0o600)
		}
	}
	for name, damage := range map[string]func(string) error{
		"pixels": flip(func(size int) int { return size - 1 }), "meta": flip(func(int) int { return 20 }),
		"cut": func(path string) error { return os.Truncate(path, 5000) }, "deleted": os.Remove,
	} {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/restart=", restart), func(t *testing.T) {
				dir := t.TempDir()
				c, _ := open(t, 120*imageSize, dir)
				epoch(t, c.View("test", 1), 0, 100, 0)
				paths, _ := segmentFiles(t, dir)
				for _, path := range paths {
					must(t, damage(path))
				}
				if restart {
					c.Close()
					c, _ = open(t, c.size, dir)
				}
				v := c.View("test", 1)
				// A running cache has the slots in memory.
				if hits := epoch(t, v, 0, 100, 1); hits == 100 && (restart || name != "meta") {
					t.Error("the damage went unnoticed")
				}
				if hits := epoch(t, v, 0, 100, 2); hits != 100 {
					t.Errorf("%d hits afterwards", hits)
				}
			})
		}
	}
}

func TestASecondCacheReadsThenTakesOver(t *testing.T) {
	dir := t.TempDir()
	first, _ := open(t, 100*imageSize, dir)
	second, wait := open(t, 100*imageSize, dir)
	v := second.View("test", 1)
	epoch(t, first.View("test", 1), 0, 50, 0)
	_, written := segmentFiles(t, dir)
	wait(2 * idleAfter)
	epoch(t, v, 1000, 100, 0)
	if _, bytes := segmentFiles(t, dir); epoch(t, v, 0, 50, 0) != 50 || bytes != written {
		t.Error("the second cache wrote, or did not read")
	}
	first.Close()
	wait(retryAfter)
	if epoch(t, v, 0, 80, 0) != 50 || epoch(t, v, 0, 80, 0) != 80 {
		t.Error("the second cache did not take over")
	}
}

func TestAFullDiskOnlyPausesTheCache(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	dir := t.TempDir()
	c, wait := open(t, 1<<30, dir)
	v := c.View("test", 1)
	epoch(t, v, 0, 10, 0)
	path := filepath.Join(dir, v.open.name)
	must(t, os.Rename(path, path+".aside"))
	must(t, os.Symlink("/dev/full", path))
	epoch(t, v, 10, 40, 0)
	must(t, os.Rename(path+".aside", path))
	wait(retryAfter)
	before := epoch(t, v, 0, 50, 0)
	after := epoch(t, v, 0, 50, 0)
	if before != 10 || after != 50 {
		t.Errorf("%d hits, then %d", before, after)
	}
}

func TestAKilledWriterLeavesTheFolderUsable(t *testing.T) {
	const variable, size, entries = "CACHE_TEST_WRITER", 1 << 30, 2000
	if dir := os.Getenv(variable); dir != "" {
		c, _ := open(t, size, dir)
		v := c.View("test", 1)
		for id := range entries {
			get(t, v, id)
			fmt.Println(id)
		}
		return
	}
	dir := t.TempDir()
	for _, written := range []int{50, 300, 700} {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), variable+"="+dir)
		output, err := writer.StdoutPipe()
		must(t, err)
		must(t, writer.Start())
		lines := bufio.NewScanner(output)
		for range written {
			lines.Scan()
		}
		must(t, writer.Process.Kill())
		_ = writer.Wait()
		c, _ := open(t, size, dir)
		if hits := epoch(t, c.View("test", 1), 0, written+20, 0); hits < written || !c.owner {
			t.Errorf("%d hits of %d written", hits, written)
		}
		c.Close()
	}
}

// Opening a named pipe waits for its other end, as a stalled disk would.
func TestAStalledFileHoldsUpNobodyElse(t *testing.T) {
	dir := t.TempDir()
	c, _ := open(t, 1<<30, dir)
	stalled := c.View("test", 1)
	other := c.View("test", 1)
	get(t, stalled, 1)
	get(t, other, 2)
	pipe := filepath.Join(dir, stalled.open.name)
	must(t, os.Remove(pipe))
	must(t, unix.Mkfifo(pipe, 0o600))
	meet := func(flag int) {
		end, err := os.OpenFile(pipe, flag, 0)
		must(t, err)
		must(t, end.Close())
	}
	missed := make(chan *Claim)
	go func() {
		_, claim, _ := stalled.Fetch(t.Context(), keyOf(1), memory.Heap{})
		missed <- claim
	}()
	meet(os.O_WRONLY) // The read fails, and erasing the entry then stalls.
	hit := make(chan bool, 1)
	go func() {
		for c.Stats().Damaged == 0 {
			time.Sleep(time.Millisecond)
		}
		hit <- get(t, other, 2)
	}()
	select {
	case served := <-hit:
		if !served {
			t.Error("another file's entry was lost")
		}
	case <-time.After(20 * time.Second):
		t.Error("the cache is locked while it writes")
	}
	meet(os.O_RDONLY)
	(<-missed).Abandon()
}

package storage

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"batchwell/pipeline/fault"
)

func fileBlob(t testing.TB, content []byte) (blob Blob, path string) {
	dir := makeFolder(t)
	check(os.WriteFile(dir+"/f", content, 0o644))
	tree := openTree(t, dir)
	sameContent := func(_ context.Context, now Info) (bool, error) {
		return readWhole(t, tree.Blob(now)) == string(content), nil
	}
	return Guarded(blobOf(t, tree, "f"), sameContent), dir + "/f"
}

// testReads holds for any Blob of content.
func testReads(t *testing.T, blob Blob, content []byte) {
	rapid.Check(t, func(t *rapid.T) {
		var ranges []Range
		shared := make([]byte, 0, 8*3000)
		offset := 0
		for range rapid.IntRange(0, 8).Draw(t, "ranges") {
			if rapid.Bool().Draw(t, "jump") {
				offset = rapid.IntRange(0, len(content)).Draw(t, "offset")
			}
			n := rapid.IntRange(0, min(3000, len(content)-offset)).Draw(t, "length")
			dst := make([]byte, n)
			if rapid.Bool().Draw(t, "shared") {
				dst = shared[:n]
				shared = shared[n:n]
			}
			ranges = append(ranges, Range{int64(offset), dst})
			offset += n
		}
		check(blob.Read(t.Context(), ranges...))
		for _, r := range ranges {
			if !bytes.Equal(r.Dst, content[r.Offset:][:len(r.Dst)]) {
				t.Fatalf("wrong bytes at %d", r.Offset)
			}
		}
	})
	reader := must(blob.Sequential(t.Context()))
	defer reader.Close()
	if !bytes.Equal(must(io.ReadAll(reader)), content) {
		t.Error("wrong bytes in sequence")
	}
	for _, offset := range []int64{-1, blob.Size(), 1<<63 - 1} {
		wantFault(t, blob.Read(t.Context(), Range{offset, make([]byte, 1)}), fault.BadData)
	}
}

func TestFileReads(t *testing.T) {
	for _, size := range []int{0, 5000, 300_000} {
		blob, _ := fileBlob(t, noise(size))
		testReads(t, blob, noise(size))
	}
	blob, _ := fileBlob(t, noise(100))
	check(iotest.TestReader(must(blob.Sequential(t.Context())), noise(100)))
}

// untilTimeMoves repeats a change, since some clocks tick slowly.
func untilTimeMoves(path string, change func() error) error {
	var before, after unix.Stat_t
	check(unix.Stat(path, &before))
	for {
		check(change())
		err := unix.Stat(path, &after)
		if err != nil || after.Ctim != before.Ctim {
			return err
		}
	}
}

// rewrite changes the bytes in place and sets the modification time back.
func rewrite(path string) error {
	before := must(os.Stat(path))
	check(untilTimeMoves(path, func() error { return os.WriteFile(path, make([]byte, before.Size()), 0) }))
	return os.Chtimes(path, time.Time{}, before.ModTime())
}

func TestChangesAreNoticed(t *testing.T) {
	replace := func(path string) error {
		check(os.WriteFile(path+".new", noise(100), 0o644))
		return os.Rename(path+".new", path)
	}
	for name, change := range map[string]func(string) error{
		"truncated": func(path string) error { return os.Truncate(path, 50) },
		"grown":     func(path string) error { return os.Truncate(path, 150) },
		"deleted":   os.Remove,
		"rewritten": rewrite,
		"replaced":  replace,
		"replaced, with a hard link left": func(path string) error {
			check(os.Link(path, path+".link"))
			check(os.Link(path, path+".link2"))
			return replace(path)
		},
	} {
		for _, alreadyOpen := range []bool{false, true} {
			t.Run(fmt.Sprint(name, alreadyOpen), func(t *testing.T) {
				blob, path := fileBlob(t, noise(100))
				reader := must(blob.Sequential(t.Context()))
				if alreadyOpen {
					must(reader.Read(make([]byte, 10)))
				}
				check(change(path))
				wantFault(t, blob.Read(t.Context(), Range{0, make([]byte, 10)}), fault.Changed, `"f"`)
				wantFault(t, blob.Read(t.Context(), Range{0, make([]byte, 100)}), fault.Changed)
				wantFault(t, blob.Read(t.Context()), fault.Changed)
				wantFault(t, errorOf(io.ReadAll(reader)), fault.Changed)
			})
		}
	}
}

func TestChmodAndHardLinksAreNoChange(t *testing.T) {
	blob, path := fileBlob(t, noise(100))
	read := func() error { return blob.Read(t.Context(), Range{0, make([]byte, 10)}) }
	for _, harmless := range []func() error{
		func() error { return os.Chmod(path, 0o600) },
		func() error { return untilTimeMoves(path, func() error { return os.Chmod(path, 0o600) }) },
		func() error {
			return untilTimeMoves(path, func() error { return os.Chown(path, os.Getuid(), os.Getgid()) })
		},
		func() error { return os.Link(path, path+".link") },
		func() error { return os.Remove(path + ".link") },
	} {
		check(read())
		check(harmless())
		check(read())
	}
	check(rewrite(path))
	wantFault(t, read(), fault.Changed)
}

func TestMoreFilesThanDescriptors(t *testing.T) {
	names := make([]string, 1000)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	dir := makeFolder(t, names...)
	var before unix.Rlimit
	check(unix.Getrlimit(unix.RLIMIT_NOFILE, &before))
	check(unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 100, Max: before.Max}))
	defer func() { check(unix.Setrlimit(unix.RLIMIT_NOFILE, &before)) }()
	tree := openTree(t, dir)
	var group errgroup.Group
	for _, info := range must(tree.Glob(t.Context(), "*")) {
		reader := must(tree.Blob(info).Sequential(t.Context()))
		group.Go(func() error { return iotest.TestReader(reader, []byte(dir+"/"+info.Path)) })
	}
	check(group.Wait())
}

func TestIdleFilesAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		descriptors := func() int { return len(must(os.ReadDir("/dev/fd"))) }
		blob, _ := fileBlob(t, noise(100))
		before := descriptors()
		check(blob.Read(t.Context(), Range{0, make([]byte, 10)}))
		if descriptors() != before+1 {
			t.Error("the file was not kept open")
		}
		time.Sleep(3 * sweepEvery)
		if descriptors() != before {
			t.Error("the file was not closed")
		}
	})
}

func BenchmarkStatAndReadSmallFile(b *testing.B) {
	tree := openTree(b, makeFolder(b, "train/cat/1.jpg", "train/cat/2.jpg -> 1.jpg"))
	ranges := make([]Range, 1)
	for _, name := range []string{"train/cat/1.jpg", "train/cat/2.jpg"} {
		b.Run(name, func(b *testing.B) {
			ranges[0].Dst = make([]byte, blobOf(b, tree, name).Size())
			for b.Loop() {
				check(blobOf(b, tree, name).Read(b.Context(), ranges...))
			}
		})
	}
}

func BenchmarkRead256Ranges(b *testing.B) {
	blob, _ := fileBlob(b, noise(256*65536))
	for name, offset := range map[string]func(int) int{
		"adjacent":  func(i int) int { return i * 400 },
		"scattered": func(i int) int { return i * 77 % 256 * 65536 },
	} {
		ranges := make([]Range, 256)
		buffer := make([]byte, 256*400)
		for i := range ranges {
			ranges[i] = Range{int64(offset(i)), buffer[i*400:][:400]}
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(blob.Read(b.Context(), ranges...))
			}
		})
	}
}

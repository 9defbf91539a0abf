package state

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func openDir(t *testing.T, path string, quota int64) *Dir {
	inflated := limit.Defaults().Inflated
	inflated.Max = quota
	d := Open(path, inflated)
	t.Cleanup(d.Close)
	return d
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func readWhole(t *testing.T, blob storage.Blob) string {
	return string(must(io.ReadAll(must(blob.Sequential(t.Context())))))
}

func wantNoSpace(t *testing.T, d *Dir, err error, says string) {
	t.Helper()
	if e := fault.From(err); e.Kind != fault.NoSpace || !strings.Contains(e.Error(), says) ||
		strings.Contains(e.Error(), d.path) {
		t.Errorf("got %v, want no space, saying %q and no path", err, says)
	}
}

func wantFiles(t *testing.T, d *Dir, folder string, n int) {
	t.Helper()
	if names := must(d.List(folder)); len(names) != n {
		t.Errorf("%s holds %q, want %d files", folder, names, n)
	}
}

func TestStoredFiles(t *testing.T) {
	d := openDir(t, filepath.Join(t.TempDir(), "not", "yet"), 0)
	wantFiles(t, d, "specs", 0)
	check(d.Write("specs/b", text("old")))
	check(d.Write("specs/b", text("new")))
	check(d.Write("specs/a", text("")))
	if names := must(d.List("specs")); !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("listed %q", names)
	}
	if string(must(d.ReadFile("specs/b"))) != "new" || readWhole(t, must(d.Open("specs/b"))) != "new" {
		t.Error("wrong content")
	}
	check(d.Remove("specs/b"))
	check(d.Remove("specs/b"))
	check(os.WriteFile(filepath.Join(d.path, "..", "outside"), nil, fileMode))
	for _, name := range []string{"specs/b", "specs/a/x", "../outside"} {
		_, openErr := d.Open(name)
		if _, err := d.ReadFile(name); !errors.Is(err, fs.ErrNotExist) || !errors.Is(openErr, fs.ErrNotExist) {
			t.Errorf("%s: %v, %v", name, err, openErr)
		}
	}
}

func TestARelativeFolderUnderASymlink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	check(os.Symlink(t.TempDir(), link))
	t.Chdir(link)
	d := openDir(t, "state", 0)
	check(d.Write("f", text("content")))
	if got := readWhole(t, must(d.Open("f"))); got != "content" {
		t.Errorf("read %q", got)
	}
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	d, failure := openDir(t, t.TempDir(), 0), errors.New("failure")
	check(d.Write("f", text("old")))
	err := d.Write("f", func(w io.Writer) error {
		must(w.Write(make([]byte, 2*writeBuffer)))
		return failure
	})
	if !errors.Is(err, failure) || string(must(d.ReadFile("f"))) != "old" {
		t.Errorf("got %v", err)
	}
	wantFiles(t, d, workFolder, 0)
}

func TestAddingAFileAgainDisturbsNoReader(t *testing.T) {
	d, name := openDir(t, t.TempDir(), 0), nameOf("index")
	blob := must(d.Indexes.Open(t.Context(), name, text("same")))
	check(openDir(t, d.path, 0).Indexes.Add(t.Context(), name, text("same")))
	check(blob.Read(t.Context()))
	check(d.Indexes.Remove(name))
	check(d.Indexes.Add(t.Context(), name, text("else")))
	if e := fault.From(blob.Read(t.Context())); e.Kind != fault.Changed || strings.Contains(e.Error(), d.path) {
		t.Errorf("got %v", e)
	}
}

func TestAFolderThatCannotBeWritten(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "file")
	check(os.WriteFile(blocker, nil, fileMode))
	d := openDir(t, filepath.Join(blocker, "state"), 100)
	wantNoSpace(t, d, d.Write("f", text("x")), "--state-dir")
	_, err := d.copy(t.Context(), "key", text("x"))
	wantNoSpace(t, d, err, "--state-dir")
	wantFiles(t, d, "specs", 0)
	wantNoSpace(t, d, writeFault(&fs.PathError{Op: "write", Path: d.path, Err: syscall.ENOSPC}), "full")
}

func TestAKilledProcessLeavesTheFolderUsable(t *testing.T) {
	const variable = "BATCHWELL_TEST_DIE_IN"
	if path := os.Getenv(variable); path != "" {
		hangMidWrite(t, openDir(t, path, 4*writeBuffer))
	}
	d := openDir(t, t.TempDir(), 4*writeBuffer)
	check(d.Write("f", text("old")))
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+d.path)
	stdout := must(child.StdoutPipe())
	must(child.StdinPipe())
	check(child.Start())
	must(bufio.NewReader(stdout).ReadString('\n'))

	wantFiles(t, openDir(t, d.path, 0), workFolder, 3)
	large := text(strings.Repeat("x", 4*writeBuffer))
	_, err := d.copy(t.Context(), "large", large)
	wantNoSpace(t, d, err, "in use")

	check(child.Process.Kill())
	_ = child.Wait()
	half := must(d.copy(t.Context(), "half", text("whole")))
	if readWhole(t, half) != "whole" || string(must(d.ReadFile("f"))) != "old" {
		t.Error("a half-written file shows")
	}
	half.Release()
	must(d.copy(t.Context(), "large", large)).Release()
	wantFiles(t, openDir(t, d.path, 0), workFolder, 0)
}

// hangMidWrite stops with a copy pinned, another half made, and a file half written.
func hangMidWrite(t *testing.T, d *Dir) {
	must(d.copy(t.Context(), "pinned", text("x")))
	must(d.copy(t.Context(), "half", func(w io.Writer) error {
		must(w.Write(make([]byte, 2*writeBuffer)))
		return d.Write("f", func(w io.Writer) error {
			must(w.Write(make([]byte, 2*writeBuffer)))
			fmt.Println("hanging")
			_, err := os.Stdin.Read(make([]byte, 1))
			return err
		})
	}))
}

package state

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"sync"
)

const writeBuffer = 256 << 10

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, writeBuffer) }}

// Write stores what fill writes under a name such as "datasets/abc". Readers see
// the old file or the new one, whole, whenever the process or the machine dies.
// An error of fill's own passes through.
func (d *Dir) Write(name string, fill func(io.Writer) error) error {
	path, err := d.pathOf(name)
	if err != nil {
		return writeFault(err)
	}
	draft, err := d.claimNew(draftSuffix)
	if err != nil {
		return writeFault(err)
	}
	defer discard(draft)
	if err := pour(fill, func(p []byte) error { return d.writeAll(draft, p) }); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return writeFault(err)
	}
	if err := moveIntoPlace(draft, path); err != nil {
		return writeFault(err)
	}
	return writeFault(syncFolder(filepath.Dir(path)))
}

// pour runs fill into write, buffered. If write fails, that is the error,
// whatever fill makes of it.
func pour(fill func(io.Writer) error, write func([]byte) error) error {
	out := &sink{write: write}
	buffered := writeBuffers.Get().(*bufio.Writer)
	defer writeBuffers.Put(buffered)
	buffered.Reset(out)
	err := fill(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if out.err != nil {
		return out.err
	}
	return err
}

type sink struct {
	write func([]byte) error
	err   error
}

func (s *sink) Write(p []byte) (int, error) {
	s.err = s.write(p)
	if s.err != nil {
		return 0, s.err
	}
	return len(p), nil
}

// writeAll gives up unused files for room if the disk fills before the quota.
func (d *Dir) writeAll(file *os.File, p []byte) error {
	for {
		n, err := file.Write(p)
		p = p[n:]
		if !isFull(err) || !d.Copies.freeDisk(int64(len(p))) && !d.Indexes.freeDisk(int64(len(p))) {
			return writeFault(err)
		}
	}
}

func moveIntoPlace(file *os.File, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

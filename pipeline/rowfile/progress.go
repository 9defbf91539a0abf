package rowfile

import (
	"sync/atomic"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/storage"
)

// meter adds up how many bytes of a dataset's files have been indexed.
type meter struct {
	build *keep.Build
	files []fileProgress
	done  atomic.Int64
	total int64
}

// fileProgress belongs to the goroutine that is reading its file. The zero value reports nothing.
type fileProgress struct {
	meter      *meter
	done, size int64
}

func newMeter(build *keep.Build, infos []storage.Info) *meter {
	m := &meter{build: build, files: make([]fileProgress, len(infos))}
	for i, info := range infos {
		m.files[i] = fileProgress{meter: m, size: info.Size}
		m.total += info.Size
	}
	build.Report(0, m.total, "bytes")
	return m
}

func (m *meter) of(file int) *fileProgress { return &m.files[file] }

func (p *fileProgress) reach(offset int64) {
	more := min(offset, p.size) - p.done
	if more > 0 {
		p.done += more
		p.meter.build.Report(p.meter.done.Add(more), p.meter.total, "bytes")
	}
}

// Write counts bytes as read.
func (p *fileProgress) Write(read []byte) (int, error) {
	p.reach(p.done + int64(len(read)))
	return len(read), nil
}

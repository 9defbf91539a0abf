package storage

import (
	"cmp"
	"context"
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// Copying a gap this long costs about as much as another system call.
var localMerge = merging{gap: 2 << 10, length: 128 << 10}

// localFile is the Blob of a file on disk.
type localFile struct {
	info Info
	disk *disk
	// guard is nil for a file whose change time is not looked at.
	guard *guard
	// lastAtName is the latest version, but for info's, that was seen to have the file's name.
	lastAtName atomicVersion
}

func (f *localFile) Size() int64 { return f.info.Size }

func (f *localFile) Remote() bool { return false }

func (f *localFile) Read(ctx context.Context, ranges ...Range) error {
	if err := f.info.checkRanges(ranges); err != nil {
		return about(f.info.Path, err)
	}
	seen, err := f.read(ctx, ranges)
	if err == nil && f.guard != nil {
		err = f.guard.admit(ctx, f, seen)
	}
	return about(f.info.Path, err)
}

// read gives the version that the file had once the ranges were read.
func (f *localFile) read(ctx context.Context, ranges []Range) (version, error) {
	// A file that is read whole, such as an image, is seldom wanted again soon.
	keep := len(ranges) > 1 || len(ranges) == 1 && int64(len(ranges[0].Dst)) < f.info.Size
	h, err := f.disk.pool.acquire(ctx, f, keep)
	if err != nil {
		return version{}, err
	}
	defer f.disk.pool.release(h)
	readErr := readRanges(h.fd, ranges)
	seen, err := f.check(h.fd)
	return seen, cmp.Or(err, readErr)
}

func (f *localFile) open() (int, error) {
	fd, err := f.disk.open(f.info.location)
	if err == nil {
		return fd, nil
	}
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENXIO) {
		return -1, changed("replaced")
	}
	err = systemFault(err)
	if errors.Is(err, errAbsent) {
		return -1, changed("deleted")
	}
	return -1, err
}

// check comes after the reads: a write moves the file's times before its bytes.
func (f *localFile) check(fd int) (version, error) {
	var st unix.Stat_t
	if err := fstat(fd, &st); err != nil {
		return version{}, systemFault(err)
	}
	seen := versionOf(&st)
	if err := f.info.compare(st.Size, seen); err != nil {
		return seen, err
	}
	if st.Nlink > 0 && (string(seen[:]) == f.info.Version || f.lastAtName.is(seen)) {
		return seen, nil
	}
	// An open file keeps its content when another takes its name.
	now, err := f.statByName()
	if err == nil && st.Nlink > 0 {
		f.lastAtName.set(versionIn(now))
	}
	return seen, err
}

// statByName describes the file as it is now, and fails if it is plainly another.
func (f *localFile) statByName() (Info, error) {
	fd, err := f.open()
	if err != nil {
		return Info{}, err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := fstat(fd, &st); err != nil {
		return Info{}, systemFault(err)
	}
	v := versionOf(&st)
	now := f.info
	now.Version = string(v[:])
	now.attributes = attributesOf(&st)
	return now, f.info.compare(st.Size, v)
}

func readRanges(fd int, ranges []Range) error {
	if len(ranges) == 1 {
		return readAt(fd, ranges[0].Dst, ranges[0].Offset)
	}
	sorted := sortRanges(ranges)
	defer sorted.free()
	for rest := sorted.ranges; len(rest) > 0; {
		next := localMerge.first(rest)
		rest = rest[len(next.ranges):]
		err := next.fill(func(dst []byte) error { return readAt(fd, dst, next.offset) })
		if err != nil {
			return err
		}
	}
	return nil
}

func readAt(fd int, dst []byte, offset int64) error {
	for len(dst) > 0 {
		n, err := unix.Pread(fd, dst, offset)
		switch {
		case err == nil && n > 0:
			dst = dst[n:]
			offset += int64(n)
		case err == nil:
			return changed("truncated")
		case !errors.Is(err, unix.EINTR):
			return systemFault(err)
		}
	}
	return nil
}

func (f *localFile) Sequential(ctx context.Context) (io.ReadCloser, error) {
	if err := f.Read(ctx); err != nil {
		return nil, err
	}
	return io.NopCloser(&fileReader{ctx: ctx, file: f}), nil
}

// A fileReader holds no descriptor, so any number can be open.
type fileReader struct {
	ctx    context.Context
	file   *localFile
	offset int64
}

func (r *fileReader) Read(p []byte) (int, error) {
	n := min(int64(len(p)), r.file.Size()-r.offset)
	if err := r.file.Read(r.ctx, Range{r.offset, p[:n]}); err != nil {
		return 0, err
	}
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	r.offset += n
	return int(n), nil
}

package storage

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// O_PATH needs no read permission and does not wake a device.
const statFlags = unix.O_PATH | unix.O_CLOEXEC

// Old kernels and some sandboxes lack openat2.
var hasOpenat2 = sync.OnceValue(func() bool {
	fd, err := openat2("/", statFlags)
	return err == nil && unix.Close(fd) == nil
})

// openDirect opens a path in one system call, where os.Root takes two for each
// part. It gives ELOOP if any part is a symlink, so the text of a clean path
// says where the file is.
func openDirect(location string, flags uint64) (int, error) {
	if !hasOpenat2() {
		return -1, errors.ErrUnsupported
	}
	return openat2(location, flags)
}

func openat2(location string, flags uint64) (fd int, err error) {
	how := unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_NO_SYMLINKS}
	err = again(func() error {
		fd, err = unix.Openat2(unix.AT_FDCWD, location, &how)
		return err
	})
	return fd, err
}

// isFUSE is true for a file system that a program serves, as mounts of object stores are.
func isFUSE(fd int) bool {
	var system unix.Statfs_t
	return unix.Fstatfs(fd, &system) == nil && system.Type == unix.FUSE_SUPER_MAGIC
}

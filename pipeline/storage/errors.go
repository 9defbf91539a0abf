package storage

import (
	"errors"
	"io"
	"syscall"

	"batchwell/pipeline/fault"
)

var (
	errAbsent = errors.New("no such name")

	errOutside = fault.New(fault.Forbidden, "outside_data", "the path is outside the data folders").
			WithHint("name a file inside a data folder, or start the server with its folder as another --data")
	errLinkOutside = fault.New(fault.Forbidden, "outside_data",
		"a symlink on this path leads outside the data folders").
		WithHint("start the server with the folder that the symlink points to as another --data")
	errBrokenLink = fault.New(fault.NotFound, "file_not_found", "a symlink on this path points to nothing").
			WithHint("restore the symlink's target, or remove the symlink")
	errLinkLoop = fault.New(fault.NotFound, "file_not_found", "the symlinks on this path form a loop").
			WithHint("point the symlink at a file or folder, or remove it")
	errSpecial = fault.New(fault.BadData, "not_a_file", "expected a file or folder, found a pipe, socket or device").
			WithHint("save the data in an ordinary file")
	errIsFolder = fault.New(fault.BadData, "not_a_file", "expected a file, found a folder").
			WithHint("name a file inside it")
	errNotFolder = fault.New(fault.BadData, "not_a_folder", "expected a folder, found a file").
			WithHint("name the folder that holds it")
	errDenied = fault.New(fault.Forbidden, "permission_denied", "the server has no permission to read this path").
			WithHint("let the server's user read the file and enter its folders")
	errPastEnd = fault.New(fault.BadData, "past_end", "a read reaches past the end of the file").
			WithHint("the file is cut short or corrupt: copy it again").WithCause(io.ErrUnexpectedEOF)
)

func changed(how string) error {
	return fault.New(fault.Changed, "data_changed", "the file was %s while it was in use", how).
		WithHint("start a new stream to read the data as it is now, and do not change files that are being served")
}

func notFound(name string) *fault.Error {
	return fault.New(fault.NotFound, "file_not_found", "no file or folder %s in the data folders", fault.Quote(name)).
		WithHint("paths start at the top of a data folder, or with NAME/ for --data NAME=DIR")
}

// about says which file of the tree a fault concerns. Other errors, such as a
// context's, pass through.
func about(name string, err error) error {
	if errors.Is(err, errAbsent) {
		err = notFound(name)
	}
	e, ok := errors.AsType[*fault.Error](err)
	if ok {
		return e.At(fault.Place{File: name})
	}
	return err
}

// systemFault words a failed system call without the path it was given.
func systemFault(err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return fault.From(err)
	}
	switch errno {
	case syscall.ENOENT, syscall.ENOTDIR, syscall.ENAMETOOLONG, syscall.EINVAL:
		return errAbsent
	case syscall.EACCES, syscall.EPERM:
		return errDenied
	case syscall.ESTALE:
		return changed("replaced")
	case syscall.EMFILE, syscall.ENFILE:
		return fault.New(fault.Overloaded, "too_many_open_files", "the server cannot open another file").
			WithHint("try again, or raise the server's limit on open files (ulimit -n)").WithCause(err)
	}
	return fault.New(fault.Unavailable, "read_failed", "the file cannot be read: %s", errno.Error()).
		WithHint("try again, and check the disk or the mount").WithCause(err)
}

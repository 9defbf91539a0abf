package state

import (
	"errors"
	"io/fs"
	"syscall"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

var errNoPath = errors.New("no state folder is set, or the name is not inside it")

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// reason is a failure's cause without the path that it happened to.
func reason(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if errors.Is(err, errNoPath) {
		return errNoPath.Error()
	}
	return "an unexpected failure"
}

func readFault(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case isMissing(err):
		return fault.New(fault.NotFound, "state_missing", "the state folder holds no %s", fault.Quote(name)).
			WithHint("try again, so that it is made anew").WithCause(fs.ErrNotExist)
	}
	return fault.New(fault.Unavailable, "state_unreadable",
		"%s in the state folder cannot be read: %s", fault.Quote(name), reason(err)).
		WithHint("let the server's user read the folder given as --state-dir").WithCause(err)
}

func writeFault(err error) error {
	_, worded := errors.AsType[*fault.Error](err)
	if worded || err == nil {
		return err
	}
	if isFull(err) {
		return fault.New(fault.NoSpace, "state_full", "the state folder's disk is full").
			WithHint("free some space, or start the server with --state-dir on a larger disk").WithCause(err)
	}
	return fault.New(fault.NoSpace, "state_unwritable", "the state folder cannot be written: %s", reason(err)).
		WithHint("start the server with --state-dir set to a folder that its user can write").WithCause(err)
}

func overQuota(quota limit.Limit, inUse int64) error {
	problem := fault.New(fault.NoSpace, "state_quota",
		"the file's inflated copy does not fit in the limit of %s for such copies", quota.Format(quota.Max))
	if inUse > 0 {
		problem.Detail += ", of which " + quota.Format(inUse) + " is in use"
	}
	return problem.WithHint("store the file uncompressed, or start the server with a higher --%s", quota.Flag)
}

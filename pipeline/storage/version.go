package storage

import (
	"encoding/binary"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A version is a local file's inode, modification time and change time.
type version [24]byte

const (
	inodeEnd    = 8
	modifiedEnd = 16
)

func versionOf(st *unix.Stat_t) (v version) {
	binary.BigEndian.PutUint64(v[:], st.Ino)
	binary.BigEndian.PutUint64(v[inodeEnd:], uint64(st.Mtim.Nano()))
	binary.BigEndian.PutUint64(v[modifiedEnd:], uint64(st.Ctim.Nano()))
	return v
}

// attributesOf hashes what moves a file's change time without touching its
// content: its permissions, owner and number of hard links.
func attributesOf(st *unix.Stat_t) uint32 {
	const prime = 16777619
	hash := uint32(st.Mode)*prime + st.Uid //nolint:unconvert // the types differ by system
	hash = hash*prime + st.Gid
	return hash*prime + uint32(st.Nlink) //nolint:unconvert
}

// compare fails if a file of this size and version is plainly not the one that
// i describes. The change time is left to a guard.
func (i *Info) compare(size int64, v version) error {
	switch {
	case string(v[:inodeEnd]) != i.Version[:inodeEnd]:
		return changed("replaced")
	case size < i.Size:
		return changed("truncated")
	case size > i.Size || string(v[:modifiedEnd]) != i.Version[:modifiedEnd]:
		return changed("modified")
	}
	return nil
}

func versionIn(local Info) version { return version([]byte(local.Version)) }

// atomicVersion is a version that goroutines share. Its zero value is no version.
type atomicVersion struct{ pointer atomic.Pointer[version] }

func (a *atomicVersion) set(v version) { a.pointer.Store(&v) }

func (a *atomicVersion) is(v version) bool {
	held := a.pointer.Load()
	return held != nil && *held == v
}

package storage

import (
	"context"
	"encoding/binary"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"
)

// directory is the store of one local data folder.
type directory struct {
	disk *disk
	top  string
}

func (d *directory) address() string { return "" }

func (d *directory) close() {}

func (d *directory) blob(info Info) Blob { return &localFile{info: info, disk: d.disk} }

func (d *directory) locate(name string) string { return join(d.top, name) }

// tag leaves out the change time, which chmod moves.
func (d *directory) tag(info Info) string {
	var tag [8]byte
	binary.LittleEndian.PutUint64(tag[:], xxh3.HashString(info.Version[:modifiedEnd]))
	return string(tag[:])
}

func (d *directory) restore(location string, r rowFields) (Info, error) {
	if r.linked {
		top, name, _ := d.disk.topOf(location)
		return d.statUnder(top, name)
	}
	var st unix.Stat_t
	if err := lstat(location, &st); err != nil {
		return Info{}, systemFault(err)
	}
	return d.describe(location, &st)
}

func (d *directory) stat(_ context.Context, name string) (Info, error) {
	return d.statUnder(d.top, name)
}

func (d *directory) statUnder(dir, name string) (Info, error) {
	var st unix.Stat_t
	location, err := d.disk.stat(dir, name, &st)
	if err != nil {
		return Info{}, err
	}
	return d.describe(location, &st)
}

func (d *directory) describe(location string, st *unix.Stat_t) (Info, error) {
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return Info{Dir: true, location: location, store: d}, nil
	case unix.S_IFREG:
		v := versionOf(st)
		return Info{
			Size: st.Size, Version: string(v[:]), attributes: attributesOf(st), location: location, store: d,
		}, nil
	}
	return Info{}, errSpecial
}

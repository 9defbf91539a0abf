package state

import (
	"cmp"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/sys/unix"
)

// A shelf's ledger holds a number no less than the bytes of its files, made or in the making. It spares
// a count of the folder until the quota seems reached, and its lock orders the processes.
const (
	ledgerSuffix = ".ledger"
	uncounted    = math.MaxInt64
)

var shelvedName = regexp.MustCompile(`^[0-9a-f]{32}(-[0-9a-f]{32})?$`)

func (s *Shelf) withLedger(change func(charged *int64) error) error {
	s.ledgerMu.Lock()
	defer s.ledgerMu.Unlock()
	ledger, err := s.dir.create(s.folder + ledgerSuffix)
	if err != nil {
		return err
	}
	defer ledger.Close()
	if err := flock(ledger, unix.LOCK_EX); err != nil {
		return err
	}
	var before int64
	if binary.Read(ledger, binary.LittleEndian, &before) != nil || before < 0 {
		before = uncounted
	}
	charged := before
	err = change(&charged)
	if charged == before {
		return err
	}
	_, writeErr := ledger.WriteAt(binary.LittleEndian.AppendUint64(nil, uint64(charged)), 0)
	return cmp.Or(err, writeErr)
}

// grow charges n more bytes of a file in the making to the quota. It extends
// the file at once, so that a count includes them.
func (s *Shelf) grow(part *os.File, size, n int64) error {
	if !s.lenient && n > s.quota.Max-size {
		return overQuota(s.quota, 0)
	}
	return s.withLedger(func(charged *int64) (err error) {
		if *charged > s.quota.Max-n {
			*charged, err = s.makeRoom(size, n)
			if err != nil {
				return err
			}
		}
		*charged += n
		if size == 0 {
			*charged += s.overhead
		}
		return part.Truncate(size + n)
	})
}

// makeRoom evicts files so that one of this size can grow by n bytes, and returns the ledger's new number.
func (s *Shelf) makeRoom(size, n int64) (int64, error) {
	u, err := s.count()
	if err != nil {
		return uncounted, err
	}
	room := s.quota.Max - n
	inUse := u.total - u.evictable
	if inUse > room && !s.lenient {
		return u.total, overQuota(s.quota, inUse-size)
	}
	// A little more than is needed, or each small file would cost a count.
	slack := s.quota.Max / 32
	u.evict(u.total-room, slack)
	switch {
	case u.total <= room:
		return u.total, nil
	case s.lenient:
		return room - slack, nil
	}
	return u.total, overQuota(s.quota, u.total-size)
}

// freeDisk evicts about n bytes of unused files, and says whether there were any.
func (s *Shelf) freeDisk(n int64) (freed bool) {
	_ = s.withLedger(func(*int64) error {
		u, err := s.count()
		if err == nil {
			before := u.total
			u.evict(n, u.total/32)
			freed = u.total < before
		}
		return err
	})
	s.dir.pool.Close() // an open file keeps its blocks
	return freed
}

// usage is a count of a shelf, valid while its ledger is locked.
type usage struct {
	total, evictable int64
	unused           []unusedFile // longest unused first
}

type unusedFile struct {
	path          string
	size, lastUse int64
}

func (s *Shelf) count() (*usage, error) {
	d := s.dir
	d.clearAbandoned()
	pinned, pinsErr := d.pins.everywhere()
	parts, partsErr := d.workFiles(s.partSuffix())
	names, namesErr := d.List(s.folder)
	if err := cmp.Or(pinsErr, partsErr, namesErr); err != nil {
		return nil, err
	}
	u := &usage{}
	for _, path := range parts {
		u.add(path, s.overhead, false)
	}
	for _, name := range names {
		if shelvedName.MatchString(name) {
			u.add(filepath.Join(d.path, s.folder, name), s.overhead, !pinned[name])
		}
	}
	slices.SortFunc(u.unused, func(a, b unusedFile) int { return cmp.Compare(a.lastUse, b.lastUse) })
	return u, nil
}

func (u *usage) add(path string, overhead int64, evictable bool) {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return
	}
	size := st.Size + overhead
	u.total += size
	if evictable {
		u.evictable += size
		u.unused = append(u.unused, unusedFile{path, size, st.Atim.Nano()})
	}
}

// evict removes files until it has freed need bytes, and then as many as fit in extra.
func (u *usage) evict(need, extra int64) {
	for _, c := range u.unused {
		if need <= 0 && c.size > need+extra {
			return
		}
		if os.Remove(c.path) == nil {
			need -= c.size
			u.total -= c.size
		}
	}
}

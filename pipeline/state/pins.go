package state

import (
	"os"
	"slices"
	"sync"
)

// pins are the files that this process uses. Other processes read them from
// one locked file, a table of names, so any number takes a single descriptor.
type pins struct {
	dir *Dir

	mu     sync.Mutex
	byName map[Name]*pin
	table  *os.File // nil while nothing is pinned, or if it cannot be made
	free   []int    // emptied slots of the table
}

type pin struct{ slot, users int }

func (s *pins) add(name Name) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.byName[name]
	if p == nil {
		p = &pin{slot: len(s.byName)}
		if last := len(s.free) - 1; last >= 0 {
			p.slot = s.free[last]
			s.free = s.free[:last]
		}
		s.byName[name] = p
		s.publish(name)
	}
	p.users++
}

func (s *pins) drop(name Name) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.byName[name]
	p.users--
	if p.users > 0 {
		return
	}
	delete(s.byName, name)
	s.free = append(s.free, p.slot)
	s.writeSlot(p.slot, Name{})
	if len(s.byName) == 0 && s.table != nil {
		discard(s.table)
		s.table = nil
		s.free = nil
	}
}

// publish does its best: in a folder that cannot be written, another process may evict a pinned file.
func (s *pins) publish(name Name) {
	if s.table != nil {
		s.writeSlot(s.byName[name].slot, name)
		return
	}
	table, err := s.dir.claimNew(pinsSuffix)
	if err != nil {
		return
	}
	s.table = table
	for name, p := range s.byName {
		s.writeSlot(p.slot, name)
	}
}

func (s *pins) writeSlot(slot int, name Name) {
	if s.table != nil {
		_, _ = s.table.WriteAt(name[:], int64(slot*len(name)))
	}
}

// everywhere gives the file names of the files that any process has pinned.
func (s *pins) everywhere() (map[string]bool, error) {
	pinned := map[string]bool{}
	s.mu.Lock()
	for name := range s.byName {
		pinned[name.String()] = true
	}
	s.mu.Unlock()
	tables, err := s.dir.workFiles(pinsSuffix)
	if err != nil {
		return nil, err
	}
	for _, path := range tables {
		table, err := os.ReadFile(path)
		if err != nil && !isMissing(err) {
			return nil, err
		}
		for slot := range slices.Chunk(table, len(Name{})) {
			if len(slot) == len(Name{}) {
				pinned[Name(slot).String()] = true
			}
		}
	}
	return pinned, nil
}

package cache

import (
	"slices"
	"time"
)

// holding counts entries and their bytes.
type holding struct{ entries, bytes int64 }

func (h *holding) add(entries, bytes int64) {
	h.entries += entries
	h.bytes += bytes
}

// user is one view's use of one segment. Everything in this file runs under the cache's lock.
type user struct {
	view *View
	// met has a bit for each slot whose entry the view has made or fetched, and held counts those.
	met  []uint64
	held holding
}

func (u *user) has(slot int) bool { return slot/64 < len(u.met) && u.met[slot/64]>>(slot%64)&1 == 1 }

// mark sets whether an entry counts as held for the view.
func (u *user) mark(e *Entry, held bool) {
	slot := e.spot.slot
	if u.has(slot) == held {
		return
	}
	for len(u.met) <= slot/64 {
		u.met = append(u.met, 0)
	}
	u.met[slot/64] ^= 1 << (slot % 64)
	sign := int64(1)
	if !held {
		sign = -1
	}
	u.held.add(sign, sign*e.length)
	u.view.held.add(sign, sign*e.length)
}

func (u *user) leave() { u.view.held.add(-u.held.entries, -u.held.bytes) }

func (s *segment) userOf(v *View) *user {
	for _, u := range s.users {
		if u.view == v {
			return u
		}
	}
	return nil
}

// usedBy returns a view's use of the segment. A newcomer displaces the idle ones, so that they do not pile up.
func (s *segment) usedBy(v *View) *user {
	found := s.userOf(v)
	if found != nil {
		return found
	}
	s.users = slices.DeleteFunc(s.users, func(u *user) bool {
		idle := v.lastUsed.Sub(u.view.lastUsed) > idleAfter
		if idle {
			u.leave()
		}
		return idle
	})
	found = &user{view: v}
	s.users = append(s.users, found)
	return found
}

func (s *segment) lastUsed() (last time.Time) {
	for _, u := range s.users {
		if u.view.lastUsed.After(last) {
			last = u.view.lastUsed
		}
	}
	return last
}

// Package derived keeps what is computed from data files in the state folder: indexes, copies and columns.
// All of it is checksummed, and what is damaged or gone is made again.
package derived

import (
	"context"
	"io"

	"batchwell/pipeline/state"
)

// Store is safe for concurrent use, by several processes too. It holds nothing but the folder.
type Store struct{ dir *state.Dir }

// New uses a state folder.
func New(dir *state.Dir) *Store { return &Store{dir} }

// Load returns what was saved under key. It is false if that is absent or damaged.
func (s *Store) Load(key Key) ([]byte, bool) {
	stored, err := s.dir.Indexes.ReadFile(state.Name(key))
	if err != nil {
		return nil, false
	}
	size, err := contentSize(int64(len(stored)))
	if err == nil {
		err = unpack(key, stored[:size], 0, stored)
	}
	if err != nil {
		return nil, false
	}
	return stored[:size], true
}

// Save stores the parts, end to end, in place of what key had. If it fails, a later Load misses.
func (s *Store) Save(key Key, parts ...[]byte) {
	fill := paged(key, func(dst io.Writer) error {
		for _, part := range parts {
			if _, err := dst.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
	if s.dir.Indexes.Remove(state.Name(key)) == nil {
		_ = s.dir.Indexes.Add(context.Background(), state.Name(key), fill)
	}
}

// Copy opens another form of a data file. Copies count towards --max-inflated.
func (s *Store) Copy(ctx context.Context, key Key, write WriteFunc) (*File, error) {
	return open(ctx, s.dir.Copies, key, write)
}

// Index opens an index or a column that may be too large to Load.
func (s *Store) Index(ctx context.Context, key Key, write WriteFunc) (*File, error) {
	return open(ctx, s.dir.Indexes, key, write)
}

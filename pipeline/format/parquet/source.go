package parquet

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/record"
)

// A copy holds the version of a file that was opened, so a late check never serves wrong bytes.
const (
	localCheckEvery  = 250 * time.Millisecond
	remoteCheckEvery = 5 * time.Second
)

// source is the record.Source of some Parquet files.
type source struct {
	*format.Request
	memory    *keep.Account
	room      *room
	copiers   *semaphore.Weighted
	copies    *keep.Map[*column, *columnCopy]
	preparing *keep.Map[string, struct{}]

	files    []*shard
	sections []*section
	// starts has the number of each section's first record, then the count of records.
	starts      []int64
	description record.Description
	digest      record.Digest
	// models has the first file of each schema. Files without rows count only if all are.
	models []*shard
	fields []record.Field

	mutex   sync.Mutex
	schemas map[record.Digest]*schema
	holds   []*keep.Hold[*columnCopy]
	closed  bool
}

func newSource(r *format.Request) *source {
	account := r.Keep.NewAccount()
	return &source{
		Request:   r,
		memory:    account,
		room:      newRoom(account, r.Keep.Size()/4),
		copiers:   semaphore.NewWeighted(allCopiers),
		copies:    keep.NewMap[*column, *columnCopy](r.Keep),
		preparing: keep.NewMap[string, struct{}](r.Keep),
		schemas:   map[record.Digest]*schema{},
	}
}

// join numbers the files' rows.
func (s *source) join(files []*shard) {
	s.files = files
	s.starts = []int64{0}
	s.description = record.Description{Files: len(files), FirstFile: files[0].info.Path}
	digest := format.NewHasher()
	for _, f := range files {
		f.first = s.Len()
		for _, section := range f.sections {
			s.sections = append(s.sections, section)
			s.starts = append(s.starts, s.Len()+section.rows)
		}
		s.description.Bytes += f.bytes
		s.description.Remote = s.description.Remote || f.info.Remote()
		digest.Add(string(f.digest[:]), f.info.Size)
	}
	s.digest = digest.Sum()
	s.listFields()
}

// Len implements record.Source.
func (s *source) Len() int64 { return s.starts[len(s.starts)-1] }

// Schema implements record.Source.
func (s *source) Schema() record.Schema { return record.Schema{Fields: s.fields, NamesFiles: true} }

// Describe implements record.Source.
func (s *source) Describe() record.Description { return s.description }

// Fingerprint implements record.Source.
func (s *source) Fingerprint() record.Digest {
	fingerprint := format.NewHasher().Add(string(s.digest[:]), s.Len())
	for _, f := range s.files {
		fingerprint.Add(f.info.Path, f.info.Size)
	}
	return fingerprint.Sum()
}

// Checksum implements record.Source. It covers the footers, with each chunk's size and statistics, and no copy.
func (s *source) Checksum() record.Digest { return s.digest }

// Parts implements record.Source.
func (s *source) Parts() []record.Part {
	parts := make([]record.Part, len(s.files))
	for i, f := range s.files {
		parts[i] = record.Part{Version: f.origin, Records: f.rows}
	}
	return parts
}

// Origin implements record.Source.
func (s *source) Origin(n int64) (file record.Digest, position int64) {
	f := s.sections[s.sectionOf(n)].shard
	return f.origin, n - f.first
}

// Verify implements record.Source.
func (s *source) Verify(ctx context.Context, n int64) error {
	return s.sections[s.sectionOf(n)].shard.verify(ctx, time.Now(), 0)
}

// verify fails if the file has changed, unless it was checked within age. It asks a store only now and then.
func (f *shard) verify(ctx context.Context, now time.Time, age time.Duration) error {
	if f.info.Remote() {
		age = remoteCheckEvery
	}
	if since := now.UnixNano() - f.checked.Load(); since >= 0 && since < int64(age) {
		return nil
	}
	if err := f.blob.Read(ctx); err != nil {
		return format.InFile(err, f.info)
	}
	f.checked.Store(now.UnixNano())
	return nil
}

// Close implements record.Source.
func (s *source) Close() {
	s.mutex.Lock()
	holds := s.holds
	s.holds = nil
	s.closed = true
	s.mutex.Unlock()
	for _, hold := range holds {
		hold.Discard()
	}
	s.memory.Close()
}

// sectionOf gives the position of the section that holds a record.
func (s *source) sectionOf(n int64) int {
	after, _ := slices.BinarySearch(s.starts, n+1)
	return after - 1
}

// Package listing finds the files that a spec names, and keeps each list until its folders change.
package listing

import (
	"context"
	"sync/atomic"
	"time"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// Lister lists files once for all who ask. It is safe for concurrent use.
type Lister struct {
	// tree is the one of kept, or a watched view of it.
	tree *storage.Tree
	kept *kept
}

// kept is what a Lister shares with its watched views.
type kept struct {
	tree  *storage.Tree
	files limit.Limit

	listings *keep.Map[string, *listing]
	// tables lets a listing that finds what the last one did share its memory.
	tables *keep.Map[digest, *fileTable]
	// opened is when files were last selected, as every stream begins by doing.
	opened moment
}

// New makes a Lister whose lists are charged to store, and have at most files names.
func New(tree *storage.Tree, store *keep.Store, files limit.Limit) *Lister {
	return &Lister{tree: tree, kept: &kept{
		tree: tree, files: files,
		listings: keep.NewMap[string, *listing](store),
		tables:   keep.NewMap[digest, *fileTable](store),
	}}
}

// Tree is the data folders, as watched if the Lister is.
func (l *Lister) Tree() *storage.Tree { return l.tree }

// Watch gives a view of the Lister, and a Watch of the folders and files that are looked at through it.
func (l *Lister) Watch() (*Lister, *storage.Watch) {
	view, watch := l.kept.tree.Watch()
	return &Lister{tree: view, kept: l.kept}, watch
}

// A request is one kind of listing of some paths.
type request struct {
	key  string
	fill func(context.Context, *fileTable) error
}

// get holds the kept listing, however old, or else makes one.
func (k *kept) get(ctx context.Context, r request, isRetry bool) (*keep.Hold[*listing], error) {
	return k.listings.Get(ctx, r.key, func(ctx context.Context, b *keep.Build) (*listing, error) {
		return k.list(ctx, b, r, isRetry)
	})
}

// current holds a listing that shows the files as they are now. Where only listing again could tell, it is one
// that began no earlier than keep.AsOf. One runs at a time, so all who come during it share the next.
func (k *kept) current(ctx context.Context, r request) (*keep.Hold[*listing], error) {
	came := time.Now()
	ctx, cancel := withLeastWait(ctx)
	defer cancel()
	isRetry := false
	for {
		hold, err := k.get(ctx, r, isRetry)
		if err != nil {
			return nil, err
		}
		isFirst := !hold.Value.collected.Swap(true)
		if hold.Value.serves(ctx, came, isFirst) {
			if !hold.Value.watch.Blind() {
				hold.Value.checked.set(came)
			}
			return hold, nil
		}
		isRetry = isFirst
		hold.Discard()
	}
}

// withLeastWait lets even a caller that will not wait for indexing see a quick listing end.
func withLeastWait(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, limited := ctx.Deadline()
	if !limited || time.Until(deadline) >= slowListing {
		return ctx, func() {}
	}
	return context.WithTimeout(context.WithoutCancel(ctx), slowListing)
}

func (k *kept) list(ctx context.Context, b *keep.Build, r request, isRetry bool) (*listing, error) {
	made := &listing{began: time.Now(), isRetry: isRetry}
	view, watch := k.tree.Watch()
	cost := &meter{build: b}
	table := &fileTable{Table: view.NewTable(cost), tree: view, meter: cost}
	if err := r.fill(ctx, table); err != nil {
		return nil, err
	}
	watch.Stop()
	table.takeDigest(r.key)
	b.Refund(cost.charged.Load())
	cost.build = nil
	shared, err := k.hold(table)
	if err != nil {
		return nil, err
	}
	b.OnClose(shared.Release)
	made.table = shared.Value
	made.rewrites = made.table.Rewrites()
	made.watch = watch
	made.took = time.Since(made.began)
	made.checked.set(made.began)
	return made, b.Charge(listOfFiles, listingOverhead+int64(len(r.key))+watch.Size())
}

// hold gives the kept table that equals this one, which it becomes if there is none.
func (k *kept) hold(table *fileTable) (*keep.Hold[*fileTable], error) {
	return k.tables.Get(context.Background(), table.digest, func(_ context.Context, b *keep.Build) (*fileTable, error) {
		return table, b.Charge(listOfFiles, table.meter.charged.Load())
	})
}

// meter charges a table to its listing while it is filled.
type meter struct {
	build   *keep.Build
	charged atomic.Int64
}

func (m *meter) Charge(what string, bytes int64) error {
	err := m.build.Charge(what, bytes)
	if err == nil {
		m.charged.Add(bytes)
	}
	return err
}

func (m *meter) Report(done, total int64, unit string) { m.build.Report(done, total, unit) }

// moment is a time that goroutines share. Its zero value is before all others.
type moment struct{ pointer atomic.Pointer[time.Time] }

func (m *moment) set(t time.Time) { m.pointer.Store(&t) }

func (m *moment) get() time.Time {
	t := m.pointer.Load()
	if t == nil {
		return time.Time{}
	}
	return *t
}

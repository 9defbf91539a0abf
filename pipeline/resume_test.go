package pipeline

import (
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
)

func (w *world) firstCursor(text string) (cursor string) {
	w.Helper()
	w.must(w.each(text, order.Params{Limit: new(int64(1))}, func(b *batch.Batch) { cursor = b.Cursor }))
	return cursor
}

func (w *world) expectChanged(text, cursor, phrase string) {
	w.Helper()
	err := w.each(text, order.Params{Cursor: cursor}, func(*batch.Batch) {})
	if err == nil || fault.From(err).Code != "data_changed" || !strings.Contains(err.Error(), phrase) {
		w.Errorf("got %v, want data_changed with %q", err, phrase)
	}
}

func TestACursorIsRefusedWhenClassesWouldBeRenumbered(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("v,n\ncat,1\ndog,2\ncat,3\n"))
	w.write("all.csv", []byte("v,n\ncat,1\ndog,2\n"))
	collected := one(`"vocabulary": {"files": "all.csv"}`, `"batch": {"size": 1}`)
	cursor := w.firstCursor(collected)

	w.write("all.csv", []byte("v,n\ncat,1\ndog,2\ndog,3\n"))
	if rest := w.served(collected, order.Params{Cursor: cursor}); len(rest) != 2 {
		t.Errorf("the same classes resumed with %v", rest)
	}
	w.write("all.csv", []byte("v,n\ncat,1\ndog,2\nant,3\nant,4\n"))
	w.expectChanged(collected, cursor, "vocabularies")
	pinned := one(`"vocabulary": ["cat", "dog"]`, `"batch": {"size": 1}`)
	if rest := w.served(pinned, order.Params{Cursor: cursor}); len(rest) != 2 {
		t.Errorf("following the hint resumed with %v", rest)
	}
}

func TestACursorIsRefusedAfterASameSizeEditInTheMiddle(t *testing.T) {
	w := newWorld(t)
	rows := slices.Repeat([]string{"1,2"}, 100_000)
	write := func() { w.write("d", []byte("v,n\n"+strings.Join(rows, "\n"))) }
	write()
	cursor := w.firstCursor(one(number))
	rows[50_000] = "7,2"
	write()
	w.expectChanged(one(number), cursor, "edited")
}

package tar_test

import (
	"archive/tar"
	"fmt"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
)

func TestShards(t *testing.T) {
	w, long := formattest.NewWorld(t), strings.Repeat("v1.0/", 60)+"b"
	for _, format := range []tar.Format{tar.FormatPAX, tar.FormatGNU} {
		shard := w.Shard(format, "set/", "", "README", "no record", "set/a.cls", "1", "set/._a.cls", "junk", "set/a.seg.PNG", "mask",
			long+".big", strings.Repeat("x", 400_000), long+".cls", "", "c.cls.gz", string(formattest.WithGzip([]byte("3"))))
		want := "set/a 1 mask " + long + "  - c 3 -"
		for _, file := range [][]byte{shard, formattest.WithGzip(shard), append(shard, make([]byte, 5000)...)} {
			w.Write("a", file)
			d := w.Open("a")
			if got := w.Texts(d, "__key__", "cls", "seg.png"); got != want || d.Describe().Format != "tar" || len(d.Describe().Warnings) != 1 {
				t.Errorf("got %q, %v", got, d.Describe().Warnings)
			}
		}
	}
}

func TestJoinedAndEmptyShards(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", w.Shard(0))
	w.Write("b", slices.Concat(w.Shard(0, "1.txt", "x"), make([]byte, 1024), w.Shard(0, "2.txt.gz", string(formattest.WithGzip([]byte("y"))))))
	d := w.Open("*")
	if got := w.Texts(d, "txt"); got != "x y" {
		t.Error(got)
	}
	r := w.Reader(d)
	w.Must(r.Load(t.Context(), []int64{1}, memory.Heap{}))
	if entries, err := r.Entries(0); err != nil || len(entries) != 2 || entries[1].Key.Name != "txt" {
		t.Error(entries, err)
	}
}

func TestDamagedShards(t *testing.T) {
	w := formattest.NewWorld(t)
	whole := w.Shard(0, "1.txt", "x", "2.txt", "y", "3.txt", strings.Repeat("z", 300_000))
	for _, end := range []int{300, 1024, 1100, 1537, 2048, 200_000, len(whole) - 1024} {
		w.Write("a", whole[:end])
		_, err := w.TryOpen("", nil, "a")
		w.Refusal(err, "truncated_file", "record", "offset")
	}
	whole[2048]++
	w.Write("a", whole)
	_, err := w.TryOpen("", nil, "a")
	w.Refusal(err, "corrupt_file", fmt.Sprint("offset ", 2048))
	w.Write("a", w.Shard(0, "1.jpg@", ""))
	_, err = w.TryOpen("", nil, "a")
	w.Refusal(err, "unsupported_member", "--dereference")
}

func TestBadSamples(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Config.Limits.Record.Max = 10_000
	w.Restart()
	w.Write("a", w.Shard(0, "1.txt", "x", "1.txt", "y", "2.txt.gz", "plain", "3.txt.gz", string(formattest.WithGzip(make([]byte, 20_000)))))
	r := w.Reader(w.Open("a"), "txt")
	w.Must(r.Load(t.Context(), formattest.UpTo(3), memory.Heap{}))
	for i, code := range []string{"duplicate_member", "corrupt_record", "limit_exceeded"} {
		_, err := r.Parse(i)
		w.Refusal(err, code)
	}
}

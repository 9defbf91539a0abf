package source

import (
	"archive/tar"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// shard packs names and contents in turn. A name that ends in / is a folder, and in @ a link.
func (w *world) shard(format tar.Format, pairs ...string) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for pair := range slices.Chunk(pairs, 2) {
		header := &tar.Header{Name: pair[0], Size: int64(len(pair[1])), Format: format}
		if name, ok := strings.CutSuffix(pair[0], "@"); ok {
			header.Name, header.Typeflag, header.Linkname = name, tar.TypeSymlink, "elsewhere"
		}
		w.must(archive.WriteHeader(header))
		_, err := archive.Write([]byte(pair[1]))
		w.must(err)
	}
	w.must(archive.Close())
	return out.Bytes()
}

// texts shows every record's values for these keys.
func (w *world) texts(d *Dataset, keys ...string) string {
	r := w.reader(d, keys...)
	w.must(r.Load(w.t.Context(), upTo(d.Len()), memory.Heap{}))
	var all []string
	for i := range int(d.Len()) {
		values, err := r.Parse(i)
		w.must(err)
		for _, v := range values {
			switch v.Kind {
			case record.Text:
				all = append(all, string(v.Bytes[0]))
			case record.File:
				all = append(all, v.File.Path)
			default:
				all = append(all, "-")
			}
		}
	}
	return strings.Join(all, " ")
}

func TestShards(t *testing.T) {
	w, long := newWorld(t), strings.Repeat("v1.0/", 60)+"b"
	for _, format := range []tar.Format{tar.FormatPAX, tar.FormatGNU} {
		shard := w.shard(format, "set/", "", "README", "no record", "set/a.cls", "1", "set/._a.cls", "junk", "set/a.seg.PNG", "mask",
			long+".big", strings.Repeat("x", 400_000), long+".cls", "", "c.cls.gz", string(withGzip([]byte("3"))))
		want := "set/a 1 mask " + long + "  - c 3 -"
		for _, file := range [][]byte{shard, withGzip(shard), append(shard, make([]byte, 5000)...)} {
			w.write("a", file)
			d := w.open("a")
			if got := w.texts(d, "__key__", "cls", "seg.png"); got != want || d.Describe().Format != spec.FormatTar || len(d.Describe().Warnings) != 1 {
				t.Errorf("got %q, %v", got, d.Describe().Warnings)
			}
		}
	}
}

func TestJoinedAndEmptyShards(t *testing.T) {
	w := newWorld(t)
	w.write("a", w.shard(0))
	w.write("b", slices.Concat(w.shard(0, "1.txt", "x"), make([]byte, 1024), w.shard(0, "2.txt.gz", string(withGzip([]byte("y"))))))
	d := w.open("*")
	if got := w.texts(d, "txt"); got != "x y" {
		t.Error(got)
	}
	r := w.reader(d)
	w.must(r.Load(t.Context(), []int64{1}, memory.Heap{}))
	if entries, err := r.Entries(0); err != nil || len(entries) != 2 || entries[1].Key.Name != "txt" {
		t.Error(entries, err)
	}
}

func TestDamagedShards(t *testing.T) {
	w := newWorld(t)
	whole := w.shard(0, "1.txt", "x", "2.txt", "y", "3.txt", strings.Repeat("z", 300_000))
	for _, end := range []int{300, 1024, 1100, 1537, 2048, 200_000, len(whole) - 1024} {
		w.write("a", whole[:end])
		_, err := w.tryOpen("", nil, "a")
		w.refusal(err, "truncated_file", "record", "offset")
	}
	whole[2048]++
	w.write("a", whole)
	_, err := w.tryOpen("", nil, "a")
	w.refusal(err, "corrupt_file", fmt.Sprint("offset ", 2048))
	w.write("a", w.shard(0, "1.jpg@", ""))
	_, err = w.tryOpen("", nil, "a")
	w.refusal(err, "unsupported_member", "--dereference")
}

func TestBadSamples(t *testing.T) {
	w := newWorld(t)
	w.config.Limits.Record.Max = 10_000
	w.restart()
	w.write("a", w.shard(0, "1.txt", "x", "1.txt", "y", "2.txt.gz", "plain", "3.txt.gz", string(withGzip(make([]byte, 20_000)))))
	r := w.reader(w.open("a"), "txt")
	w.must(r.Load(t.Context(), upTo(3), memory.Heap{}))
	for i, code := range []string{"duplicate_member", "corrupt_record", "limit_exceeded"} {
		_, err := r.Parse(i)
		w.refusal(err, code)
	}
}

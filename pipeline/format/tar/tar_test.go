package tar_test

import (
	"archive/tar"
	"fmt"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

func TestShards(t *testing.T) {
	w, long := formattest.NewWorld(t), strings.Repeat("v1.0/", 60)+"b"
	for _, format := range []tar.Format{tar.FormatPAX, tar.FormatGNU} {
		shard := w.Shard(format, "set/", "", "README", "no record", "set/a.cls", "1", "set/._a.cls", "junk",
			"set/a.seg.PNG", "mask",
			long+".big", strings.Repeat("x",
				400_000), long+".cls", "", "c.cls.gz", string(formattest.WithGzip([]byte("3"))))
		want := "set/a 1 mask " + long + "  - c 3 -"
		for _, file := range [][]byte{shard, formattest.WithGzip(shard), append(shard, make([]byte, 5000)...)} {
			w.Write("a", file)
			d := w.Open("a")
			if got := w.Texts(d, "__key__", "cls", "seg.png"); got != want || d.Describe().Format != "tar" ||
				len(d.Describe().Warnings) != 1 {
				t.Errorf("got %q, %v", got, d.Describe().Warnings)
			}
		}
	}
}

func TestJoinedAndEmptyShards(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", w.Shard(0))
	w.Write("b", slices.Concat(w.Shard(0, "1.txt", "x"), make([]byte, 1024),
		w.Shard(0, "2.txt.gz", string(formattest.WithGzip([]byte("y"))))))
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
	w.Write("a", w.Shard(0, "1.txt", "x", "1.txt", "y", "2.txt.gz", "plain", "3.txt.gz",
		string(formattest.WithGzip(make([]byte, 20_000)))))
	r := w.Reader(w.Open("a"), "txt")
	w.Must(r.Load(t.Context(), formattest.UpTo(3), memory.Heap{}))
	for i, code := range []string{"duplicate_member", "corrupt_record", "limit_exceeded"} {
		_, err := r.Parse(i)
		w.Refusal(err, code)
	}
}

// holding packs members whose contents are their names.
func holding(w *formattest.World, names string) []byte {
	var pairs []string
	for name := range strings.FieldsSeq(names) {
		pairs = append(pairs, name, name)
	}
	return w.Shard(0, pairs...)
}

func TestMembersAreGroupedIntoSamples(t *testing.T) {
	for _, c := range []struct {
		name, shards, keys, want string
		misread                  bool
	}{
		{"not adjacent", "0.a 1.a 2.a 1.b 0.b 2.b|3.a 3.b", "a b", "0.a 0.b 1.a 1.b 2.a 2.b 3.a 3.b", true},
		{"keys used again", "0.a 0.b 1.a 1.b 0.a 0.b", "__key__ b", "0 0.b 1 1.b 0 0.b", false},
		{"both", "0.a 1.a 0.b 1.b 0.a 1.a 0.b", "a b", "0.a 0.b 1.a 1.b 0.a 0.b 1.a -", true},
		{"metadata", "__meta__/i.json 0.a __x__/y.b 0.b __meta__.json 1.a", "a b json", "0.a 0.b - 1.a - -", true},
		{"metadata with no extension", "__index__ 0.a", "a", "0.a", false},
		{"first of several", "0.jpg 1.PNG 2.png 2.jpg 3.a", "jpg;png", "0.jpg 1.PNG 2.jpg -", false},
		{"dotted extensions", "0.0.a 0.1.a 1.0.a 1.1.a 1.2.a|2.0.a 2.1.a", "1.a", "0.1.a 1.1.a 2.1.a", false},
		{"one such sample", "0.left.a 0.right.a", "right.a", "0.right.a", false},
		{"a rare extension", "0.a 1.a 1.x.a 1.y.a", "a x.a", "0.a - 1.a 1.x.a", false},
		{"dots in names", "p.r.1.a p.r.1.b q.r.2.a q.r.2.b|s.r.3.b", "__key__ b",
			"p.r.1 p.r.1.b q.r.2 q.r.2.b s.r.3 s.r.3.b", false},
		{"variants", "p.1.a p.2.a q.3.a p.1.b p.2.b q.3.b", "b", "p.1.b p.2.b q.3.b", true},
		{"one name with a dot", "p.a p.b q.v2.a q.v2.b", "b", "p.b q.v2.b", false},
	} {
		w := formattest.NewWorld(t)
		for i, names := range strings.Split(c.shards, "|") {
			w.Write(fmt.Sprint(i), holding(w, names))
		}
		for range 2 {
			d := w.Open("*")
			got, about := w.Texts(d, strings.Fields(c.keys)...), d.Describe()
			if got != c.want || (about.Misread != "") != c.misread || about.Warnings != nil {
				t.Errorf("%s: got %q, %+v", c.name, got, about)
			}
			w.Restart()
		}
	}
}

func TestOneKeyWithNumberedExtensionsIsRefused(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", holding(w, "img.001.jpg img.001.cls img.002.jpg img.002.cls"))
	_, err := w.TryOpen("", nil, "a")
	w.Refusal(err, "dots_in_names", "img.001.jpg", `file "a"`)
}

func TestPathsIntoJSONMembers(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", w.Shard(0, "0.json", `{"Tags": {"n": [4, 5]}, "s": "x"}`, "0.json.s", "member",
		"1.json.gz", string(formattest.WithGzip([]byte(`{"s": "y"}`))), "2.json", "{"))
	r := w.Reader(w.Open("a"), "json.Tags.n", "json.s")
	w.Must(r.Load(t.Context(), formattest.UpTo(3), memory.Heap{}))
	v, err := r.Parse(0)
	w.Must(err)
	if !slices.Equal(tensor.View[int64](v[0].Data), []int64{4, 5}) || string(v[1].Bytes[0]) != "member" {
		t.Error(v)
	}
	v, err = r.Parse(1)
	w.Must(err)
	if v[0].Kind != record.Missing || string(v[1].Bytes[0]) != "y" {
		t.Error(v)
	}
	_, err = r.Parse(2)
	w.Refusal(err, "bad_json", `extension "json"`)
	entries, err := r.Entries(2)
	w.Must(err)
	w.Refusal(entries[1].Problem, "bad_json")
	for i, want := range []string{"__key__ json json.Tags.n json.s", "__key__ json json.s", "__key__ json"} {
		if got := strings.Join(record.KeyNames(r, i), " "); got != want {
			t.Errorf("record %d has %s", i, got)
		}
	}
}

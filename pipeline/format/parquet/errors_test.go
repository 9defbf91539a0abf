package parquet_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
)

func withFooter(footer []byte) []byte {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))
	return slices.Concat([]byte("PAR1\x15"), footer, length, []byte("PAR1"))
}

func TestBadFilesAreNamed(t *testing.T) {
	w := formattest.NewWorld(t)
	sound := formattest.Parquet(w, mixedRows(10))
	cases := []struct {
		name, code, cause string
		content           []byte
	}{
		{"cut", "truncated_file", "cut short", sound[:len(sound)-1]},
		{"empty", "truncated_file", "0 bytes", nil},
		{"hollow", "corrupt_file", "outside the file", slices.Concat(sound[:5], sound[len(sound)/3:])},
		{"deep", "corrupt_file", "nest too deep", withFooter(bytes.Repeat([]byte{0x1c}, 1<<20))},
		{"locked", "unknown_format", "encrypted Parquet", []byte("PARE\x30\x00\x00\x00 secret \x08\x00\x00\x00PARE")},
		{"packed", "wrong_format", "gzip", formattest.WithGzip(sound)},
		{"pointer", "unknown_format", "Git LFS", []byte("version https://git-lfs.github.com/spec/v1\n")},
	}
	w.Write("sound", sound)
	for _, c := range cases {
		w.Write("z-"+c.name, c.content)
		_, err := w.TryOpen("", nil, "sound", "z-"+c.name)
		w.Refusal(err, c.code, "z-"+c.name, c.cause)
	}
	w.Write("table", []byte("PARENT,CHILD\n1,2\n"))
	if got := w.Open("table").Describe().Format; got != "csv" {
		t.Error(got)
	}
}

func TestADamagedPageNamesItsColumnAndRow(t *testing.T) {
	type row struct {
		ID   int64  `parquet:"id"`
		Text string `parquet:"text,plain"`
	}
	w := formattest.NewWorld(t)
	rows := []row{{0, "a"}, {1, "b"}, {2, "m"}, {3, "needle"}, {4, "z"}}
	content := formattest.Parquet(w, rows, parquet.MaxRowsPerRowGroup(2), parquet.DataPageStatistics(false))
	w.Write("a", content)
	w.Write("b", bytes.ReplaceAll(content, []byte("needle"), []byte("noodle")))
	d := w.Open("a", "b")
	w.ExpectIDs(d, 0, 4)
	w.Refusal(record.Prepare(t.Context(), d, keys("text")), "corrupt_file",
		`file "b", record 7`, `column "text"`, "row 2", "checksum")
}

func TestSchemasMustAgreeOnTheColumnsThatAreRead(t *testing.T) {
	type one struct {
		ID     int32
		Text   string
		List   []int64
		Label  int64
		Absent bool
	}
	type other struct {
		Text  int64
		ID    int64
		List  int64
		Label int64
	}
	classes := func(names string) parquet.WriterOption {
		return parquet.KeyValueMetadata("huggingface",
			`{"info": {"features": {"Label": {"_type": "ClassLabel", "names": `+names+`}}}}`)
	}
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Parquet(w, []one{{ID: 1}}, classes(`["cat", "dog"]`)))
	w.Write("b", formattest.Parquet(w, []other{{ID: 2}}, classes(`["dog", "cat"]`)))
	d := w.Open("a", "b")
	expect(w, d, "ID", "1|2")
	causes := map[string]string{
		"Text": `holds integers in "b", but holds strings in "a"`, "List": "lists of integers",
		"Label": "the classes", "Absent": `is absent in "b"`,
	}
	for key, cause := range causes {
		_, err := d.NewReader(keys(key), []bool{true})
		w.Refusal(err, "schema_mismatch", `file "b"`, cause)
	}
}

func TestLimits(t *testing.T) {
	type row struct {
		Zeros   []byte      `parquet:"zeros,plain,zstd"`
		Repeats []string    `parquet:"repeats,dict"`
		Prefix  string      `parquet:"prefix,delta"`
		Cube    [][][]int32 `parquet:"cube,list"`
	}
	w := formattest.NewWorld(t)
	w.Config.Limits.Page.Max = 100 << 10
	w.Config.Limits.Record.Max = 100 << 10
	w.Restart()
	repeats := slices.Repeat([]string{strings.Repeat("x", 1000)}, 200)
	rows := slices.Repeat([]row{{Prefix: repeats[0]}}, len(repeats))
	rows[0] = row{Zeros: make([]byte, 1<<20), Repeats: repeats}
	d := open(w, rows, parquet.SkipPageBounds("zeros"))
	for key, flag := range map[string]string{"zeros": "--max-page", "repeats": "--max-record", "prefix": "--max-page"} {
		w.Refusal(record.Prepare(t.Context(), d, keys(key)), "limit_exceeded", flag, key, "rows.parquet")
	}
	w.Config.Limits.Nesting.Max = 4
	w.Restart()
	_, err := w.TryOpen("", nil, "rows.parquet")
	w.Refusal(err, "limit_exceeded", "--max-nesting")
}

// FuzzFile demands that any file is read or refused with a remedy.
func FuzzFile(f *testing.F) {
	seeds := formattest.NewWorld(f)
	f.Add(formattest.Parquet(seeds, mixedRows(5), parquet.DataPageVersion(1)))
	f.Add(formattest.Parquet(seeds, mixedRows(5), parquet.Compression(&parquet.Snappy)))
	f.Fuzz(func(t *testing.T, content []byte) {
		w := formattest.NewWorld(t)
		w.Config.Limits.Inflated.Max = 1 << 20
		w.Restart()
		w.Write("a", content)
		if err := readAll(w); err != nil && fault.From(err).Kind == fault.Internal {
			t.Fatal(err, fault.From(err).Cause)
		}
	})
}

func readAll(w *formattest.World) error {
	d, err := w.TryOpen("parquet", nil, "a")
	if err != nil {
		return err
	}
	r, err := d.NewReader(d.Schema().Keys(), nil)
	if err != nil {
		return err
	}
	records := formattest.UpTo(min(d.Len(), 100))
	err = r.Load(w.T.Context(), records, memory.Heap{})
	for i := 0; i < len(records) && err == nil; i++ {
		_, err = r.Parse(i)
	}
	return err
}

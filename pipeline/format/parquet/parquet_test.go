package parquet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// show writes a value as fmt writes Go's slices, with "-" for null.
func show(v *record.Value) string {
	if v.Kind == record.Missing {
		return "-"
	}
	items := make([]string, v.Len())
	for i := range items {
		switch numbers := v.Tensor(); {
		case len(v.Valid) > 0 && !v.Valid[i]:
			items[i] = "-"
		case v.Kind != record.Numbers:
			items[i] = string(v.Bytes[i])
		case v.DType.IsFloat():
			items[i] = fmt.Sprint(numbers.Float(i))
		default:
			items[i] = fmt.Sprint(numbers.Int(i))
		}
	}
	for level := len(v.Offsets) - 1; level >= 0; level-- {
		var lists []string
		for i, end := range v.Offsets[level][1:] {
			lists = append(lists, "["+strings.Join(items[v.Offsets[level][i]:end], " ")+"]")
		}
		items = lists
	}
	return strings.Join(items, " ")
}

func read(w *formattest.World, d record.Source, key string, records []int64) []string {
	w.T.Helper()
	r := w.Reader(d, key)
	w.Must(r.Load(w.T.Context(), records, memory.Heap{}))
	shown := make([]string, len(records))
	for i := range records {
		values, err := r.Parse(i)
		w.Must(err)
		shown[i] = show(&values[0])
	}
	return shown
}

// expect takes each key and then its value in all rows, with | between them.
func expect(w *formattest.World, d record.Source, pairs ...string) {
	w.T.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := strings.Join(read(w, d, pairs[i], formattest.UpTo(d.Len())), "|"); got != pairs[i+1] {
			w.T.Errorf("%s is %s, not %s", pairs[i], got, pairs[i+1])
		}
	}
}

func open[Row any](w *formattest.World, rows []Row, options ...parquet.WriterOption) record.Source {
	w.T.Helper()
	w.Write("rows.parquet", formattest.Parquet(w, rows, options...))
	return w.Open("rows.parquet")
}

func keys(names ...string) (all []spec.Key) {
	for _, name := range names {
		all = append(all, spec.Named(name))
	}
	return all
}

type mixedRow struct {
	ID      int64       `parquet:"id,plain"`
	Maybe   *int32      `parquet:"maybe"`
	Step    int64       `parquet:"step,delta"`
	Split   float64     `parquet:"split,split"`
	Flag    bool        `parquet:"flag"`
	Word    string      `parquet:"word,dict"`
	Prefix  string      `parquet:"prefix,delta"`
	Text    string      `parquet:"text"`
	Tokens  []int64     `parquet:"tokens,list"`
	Repeats []int32     `parquet:"repeats,dict"`
	Cube    [][][]int32 `parquet:"cube,list"`
}

func listOf[T any](random *rand.Rand, longest int, item func() T) []T {
	list := make([]T, random.IntN(longest+1))
	for i := range list {
		list[i] = item()
	}
	return list
}

func mixedRows(count int) []mixedRow {
	random := rand.New(rand.NewPCG(1, 2))
	small := func() int32 { return random.Int32N(300) - 1 }
	rows := make([]mixedRow, count)
	for i := range rows {
		rows[i] = mixedRow{
			ID: int64(i), Step: random.Int64N(1000) - 500, Split: random.Float64(), Flag: random.IntN(3) == 0,
			Word: fmt.Sprint("w", small()), Prefix: fmt.Sprint("prefix", i), Text: strings.Repeat("é", i%7),
			Tokens:  listOf(random, 40, func() int64 { return random.Int64N(66_000) }),
			Repeats: listOf(random, 5, small),
			Cube: listOf(random, 2, func() [][]int32 {
				return listOf(random, 2, func() []int32 { return listOf(random, 2, small) })
			}),
		}
		if i > count/2 && i%3 == 0 || i < count/4 {
			rows[i].Maybe = new(small())
		}
	}
	// One row is longer than the levels that are decoded at once.
	rows[count/2].Tokens = make([]int64, 9*count)
	return rows
}

func (r *mixedRow) shown() map[string]any {
	values := map[string]any{
		"id": r.ID, "maybe": "-", "step": r.Step, "split": r.Split, "flag": 0, "word": r.Word, "prefix": r.Prefix,
		"text": r.Text, "tokens": r.Tokens, "repeats": r.Repeats, "cube": r.Cube,
	}
	if r.Maybe != nil {
		values["maybe"] = *r.Maybe
	}
	if r.Flag {
		values["flag"] = 1
	}
	return values
}

func TestEveryCodecAndPageVersionReadsInAnyOrder(t *testing.T) {
	rows := mixedRows(1300)
	inOrder := formattest.UpTo(int64(len(rows)))
	shuffled := formattest.UpTo(int64(len(rows)))
	random := rand.New(rand.NewPCG(3, 4))
	random.Shuffle(len(rows), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	codecs := []compress.Codec{
		&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw,
	}
	for n, codec := range codecs {
		w := formattest.NewWorld(t)
		d := open(w, rows, parquet.Compression(codec), parquet.DataPageVersion(1+n%2),
			parquet.PageBufferSize(2000), parquet.MaxRowsPerRowGroup(700))
		for key := range rows[0].shown() {
			// The first reads the copy, and the others its blocks in memory.
			for _, order := range [][]int64{inOrder, shuffled, inOrder} {
				for i, got := range read(w, d, key, order) {
					if want := fmt.Sprint(rows[order[i]].shown()[key]); got != want {
						t.Fatalf("%v: %s of row %d is %s, not %s", codec, key, order[i], got, want)
					}
				}
			}
		}
	}
}

func TestLogicalTypes(t *testing.T) {
	type row struct {
		Small  int8             `parquet:"small"`
		U32    uint32           `parquet:"u32"`
		U64    uint64           `parquet:"u64"`
		Cents  int32            `parquet:"cents,decimal(2:9)"`
		Whole  int64            `parquet:"whole,decimal(0:18)"`
		Wide   [16]byte         `parquet:"wide,decimal(3:38)"`
		Millis int64            `parquet:"millis,timestamp(millisecond)"`
		Nanos  int64            `parquet:"nanos,timestamp(nanosecond)"`
		Old    deprecated.Int96 `parquet:"old"`
		Day    int32            `parquet:"day,date"`
	}
	minusOne := [16]byte([]byte(strings.Repeat("\xff", 16)))
	w := formattest.NewWorld(t)
	d := open(w, []row{
		{-128, math.MaxUint32, math.MaxUint64, -1234, 1<<53 + 1, minusOne, -1, -1, deprecated.Int96{0, 0, 2440587}, -1},
		{127, 1, 2, 10, 0, [16]byte{7: 1}, 1500, 1999, deprecated.Int96{2000, 0, 2440588}, 20_000},
	})
	expect(w, d, "small", "-128|127", "u32", "4294967295|1", "u64", "18446744073709551615|2", "cents", "-12.34|0.1",
		"whole", "9007199254740993|0", "wide", "-0.001|1.844674407370955e+16", "millis", "-1000|1500000",
		"nanos", "-1|1", "old", fmt.Sprint(-24*time.Hour.Microseconds(), "|2"), "day", "-1|20000")
}

func TestPathsLeadIntoStructsAndMaps(t *testing.T) {
	type object struct {
		Box  []float32 `parquet:"box,list"`
		Name *string   `parquet:"name"`
	}
	type inner struct {
		B int32 `parquet:"b"`
		C int32 `parquet:"c"`
	}
	type row struct {
		Objects []object         `parquet:"objects,list"`
		A       *inner           `parquet:"a"`
		Dotted  int32            `parquet:"a.b"`
		Scores  map[string]int64 `parquet:"scores"`
	}
	w := formattest.NewWorld(t)
	d := open(w, []row{
		{[]object{{[]float32{1, 2}, new("cat")}, {}}, &inner{1, 2}, 7, map[string]int64{"en": 5}},
		{nil, nil, 8, map[string]int64{"fr": 6}},
	})
	expect(w, d, "objects.box", "[[1 2] []]|[]", "objects.name", "[cat -]|[]", "a.c", "2|-", "a.b", "7|8",
		"scores.key", "[en]|[fr]", "scores.value", "[5]|[6]", "scores.fr", "-|6")
	_, err := d.NewReader(keys("objects"), nil)
	w.Refusal(err, "missing_key", `"from": "objects.box"`)
	_, err = d.NewReader(keys("objects.nam"), nil)
	w.Refusal(err, "missing_key", `did you mean "objects.name"`)
	r, err := d.NewReader(keys("absent"), []bool{true})
	w.Must(err)
	w.Must(r.Load(t.Context(), []int64{0}, memory.Heap{}))
	values, err := r.Parse(0)
	w.Must(err)
	entries, err := r.Entries(0)
	w.Must(err)
	if values[0].Kind != record.Missing || len(entries) != 6 || show(&entries[1].Value) != "[cat -]" {
		t.Errorf("%v, %v", values, entries)
	}
}

func TestHuggingFaceImagesAndClasses(t *testing.T) {
	type image struct {
		Bytes []byte  `parquet:"bytes,optional"`
		Path  *string `parquet:"path"`
	}
	type row struct {
		Image   image `parquet:"image"`
		Label   int64 `parquet:"label"`
		Objects struct {
			Kind []int64 `parquet:"kind,list"`
		} `parquet:"objects"`
	}
	const features = `{"info": {"features": {"image": {"_type": "Image"},
		"label": {"names": ["zebra", "ant"], "_type": "ClassLabel"},
		"objects": {"feature": {"kind": {"names": ["b", "a"], "_type": "ClassLabel"}}, "_type": "Sequence"}}}}`
	w := formattest.NewWorld(t)
	rows := []row{
		{Image: image{[]byte("pixels"), new("a.jpg")}, Label: 1},
		{Image: image{nil, new("b.jpg")}, Label: -1},
	}
	d := open(w, rows, parquet.KeyValueMetadata("huggingface", features))
	expect(w, d, "image", "pixels|b.jpg", "image.bytes", "pixels|-", "image.path", "a.jpg|b.jpg", "label", "1|-1")
	var got string
	for _, field := range d.Schema().Fields {
		got += fmt.Sprint(field.Key.Name, field.Classes)
	}
	if got != "image[]label[zebra ant]objects.kind[b a]" {
		t.Error(got)
	}
}

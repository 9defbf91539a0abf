package parquet_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
)

// copies describes the copies in the state folder.
func copies(w *formattest.World) (paths []string, size int64) {
	paths, err := filepath.Glob(filepath.Join(w.State, "copies", "*"))
	w.Must(err)
	for _, path := range paths {
		info, err := os.Stat(path)
		w.Must(err)
		size += info.Size()
	}
	return paths, size
}

// blockSnappy compresses each 64 KiB alone, as Arrow does.
type blockSnappy struct{ compress.Codec }

func (blockSnappy) Encode(dst, src []byte) ([]byte, error) {
	dst = binary.AppendUvarint(dst[:0], uint64(len(src)))
	for block := range slices.Chunk(src, 64<<10) {
		encoded := snappy.Encode(nil, block)
		_, header := binary.Uvarint(encoded)
		dst = append(dst, encoded[header:]...)
	}
	return dst, nil
}

type photoRow struct {
	Plain []byte   `parquet:"plain,plain"`
	Coded []byte   `parquet:"coded,dict"`
	Views [][]byte `parquet:"views,plain"`
}

func TestLargeStringsStayInTheFileWhereTheyCan(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var rows []photoRow
	for i := range 8 {
		// Its second half repeats the first, which Snappy finds only if it looks beyond a block.
		half := noise[i*100_000:][:20_000+i*9000]
		photo := slices.Concat(half, half)
		rows = append(rows, photoRow{photo, photo, [][]byte{[]byte("small"), photo[1:]}})
	}
	inPlace := map[compress.Codec]bool{
		&parquet.Uncompressed: true, blockSnappy{&parquet.Snappy}: true, &parquet.Snappy: false, &parquet.Zstd: false,
	}
	for codec, stays := range inPlace {
		for version := 1; version <= 2; version++ {
			w := formattest.NewWorld(t)
			d := open(w, rows, parquet.Compression(codec), parquet.DataPageVersion(version))
			order := []int64{5, 0, 7, 7, 3}
			plain := read(w, d, "plain", order)
			coded := read(w, d, "coded", order)
			views := read(w, d, "views", order)
			for i, n := range order {
				want := string(rows[n].Plain)
				if plain[i] != want || coded[i] != want || views[i] != "[small "+want[1:]+"]" {
					t.Fatalf("%T, V%d: row %d is wrong", codec, version, n)
				}
			}
			if _, size := copies(w); stays != (size < 10_000) {
				t.Errorf("%T, V%d: the copies have %d bytes", codec, version, size)
			}
		}
	}
}

func TestPagesLargerThanMemoryAreStreamed(t *testing.T) {
	noise := make([]byte, 12<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	rows := []photoRow{{Plain: []byte("small"), Coded: []byte("small")}}
	for half := range slices.Chunk(noise, 4<<20) {
		photo := slices.Concat(half[:100_000], half[:100_000], half[:2<<20])
		rows = append(rows, photoRow{photo, photo, [][]byte{photo[1:], []byte("small")}})
	}
	// The library's Snappy cannot be streamed, and a dictionary that is copied must be held.
	memories := map[compress.Codec]int64{
		&parquet.Uncompressed: 2 << 20, blockSnappy{&parquet.Snappy}: 2 << 20,
		&parquet.Zstd: 9 << 20, &parquet.Snappy: 64 << 20,
	}
	for codec, size := range memories {
		for version := 1; version <= 2; version++ {
			w := formattest.NewWorld(t)
			w.Memory = size
			w.Restart()
			d := open(w, rows, parquet.Compression(codec), parquet.DataPageVersion(version),
				parquet.PageBufferSize(64<<20), parquet.DataPageStatistics(false),
				parquet.SkipPageBounds("plain"), parquet.SkipPageBounds("coded"), parquet.SkipPageBounds("views"))
			w.Must(record.Prepare(t.Context(), d, keys("plain", "coded", "views")))
			want := []string{string(rows[3].Plain), "small", string(rows[1].Plain)}
			for _, key := range []string{"plain", "coded"} {
				if !slices.Equal(read(w, d, key, []int64{3, 0, 1}), want) {
					t.Fatalf("%T, V%d: %s is wrong", codec, version, key)
				}
			}
			if read(w, d, "views", []int64{3})[0] != "["+want[0][1:]+" small]" {
				t.Fatalf("%T, V%d: the list is wrong", codec, version)
			}
		}
	}
}

func TestAStreamedPageIsChecked(t *testing.T) {
	w := formattest.NewWorld(t)
	content := formattest.Parquet(w, []photoRow{{Plain: make([]byte, 5<<20)}},
		parquet.Compression(&parquet.Uncompressed), parquet.DataPageStatistics(false), parquet.SkipPageBounds("plain"))
	content[len(content)-1<<20] = 1
	w.Write("a", content)
	w.Refusal(record.Prepare(t.Context(), w.Open("a"), keys("plain")), "corrupt_file", "checksum")
}

func TestOnlyWantedColumnsAreCopiedAndOnlyOnce(t *testing.T) {
	w := formattest.NewWorld(t)
	d := open(w, mixedRows(600))
	before := [2]record.Digest{d.Fingerprint(), d.Checksum()}
	if paths, _ := copies(w); len(paths) > 0 {
		t.Fatal("opening made a copy")
	}
	w.Must(record.Prepare(t.Context(), d, keys("id", "tokens", "id", "unknown")))
	paths, _ := copies(w)
	if len(paths) != 2 {
		t.Fatal(paths)
	}
	made, err := os.Stat(paths[0])
	w.Must(err)
	w.Restart()
	d = w.Open("rows.parquet")
	w.Must(record.Prepare(t.Context(), d, keys("id", "tokens")))
	w.ExpectIDs(d, 599, 0, 512)
	kept, err := os.Stat(paths[0])
	w.Must(err)
	if !os.SameFile(made, kept) || !made.ModTime().Equal(kept.ModTime()) {
		t.Error("a restart made the copy again")
	}
	if before != [2]record.Digest{d.Fingerprint(), d.Checksum()} {
		t.Error("copying changed the digests")
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		w.Must(err)
		content[10] ^= 1
		w.Must(os.WriteFile(path, content, 0o600))
	}
	w.Restart()
	w.ExpectIDs(w.Open("rows.parquet"), 1, 599)
}

func TestPrepareReportsProgressAndGoesOn(t *testing.T) {
	w := formattest.NewWorld(t)
	d := open(w, mixedRows(10))
	var turns []func()
	for range w.Config.Workers {
		done, err := w.Library.TakeTurn(t.Context(), false)
		w.Must(err)
		turns = append(turns, done)
	}
	for total := int64(0); total == 0; {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		total = w.Refusal(record.Prepare(ctx, d, keys("id")), "indexing").Progress.Total
		cancel()
	}
	for _, done := range turns {
		done()
	}
	w.Must(record.Prepare(t.Context(), d, keys("id")))
	w.ExpectIDs(d, 9)
}

func TestShuffledRowsReadWithNoRoomForBlocks(t *testing.T) {
	w := formattest.NewWorld(t)
	rows := mixedRows(600)
	d := open(w, rows)
	others := w.Config.Keep.NewAccount()
	for others.ChargeSpare(1 << 10) {
	}
	if got := read(w, d, "tokens", []int64{599, 3}); got[0] != fmt.Sprint(rows[599].Tokens) {
		t.Error(got)
	}
	w.ExpectIDs(d, 511, 2, 512)
	others.Close()
	d.Close()
	w.Config.Keep.Sweep(0)
	if used := w.Config.Keep.Used(); used != 0 {
		t.Errorf("%d bytes are still charged", used)
	}
}

func TestFoldersOfShards(t *testing.T) {
	type row struct {
		ID int64 `parquet:"id"`
	}
	w := formattest.NewWorld(t)
	w.Write("set/train-0.parquet", formattest.Parquet(w, []row{{0}, {1}}))
	w.Write("set/train-1.parquet", formattest.Parquet(w, []struct{ Other bool }{}))
	w.Write("set/train-2.parquet", formattest.Parquet(w, []row{{2}}))
	w.Write("set/README.md", []byte("# Notes\n"))
	w.Write("set/_SUCCESS", nil)
	d := w.Open("set")
	w.ExpectIDs(d, 1, 2, 0)
	if _, position := d.Origin(2); d.Len() != 3 || position != 0 || len(d.Schema().Fields) != 1 {
		t.Errorf("%d records, position %d, %v", d.Len(), position, d.Schema())
	}
	w.Write("set/train-2.parquet", formattest.Parquet(w, []row{{2}, {3}}))
	w.Refusal(w.Reader(d, "id").Load(t.Context(), []int64{2}, memory.Heap{}), "data_changed", "train-2.parquet")
	if w.Open("set").Checksum() == d.Checksum() {
		t.Error("other rows have the same checksum")
	}
}

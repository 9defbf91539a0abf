package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
	"pgregory.net/rapid"

	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
)

func TestHybridReadsInPiecesOfAnySize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 31).Draw(t, "width")
		var want []int32
		for _, value := range rapid.SliceOf(rapid.Int32Range(0, 1<<width-1)).Draw(t, "values") {
			want = append(want, slices.Repeat([]int32{value}, 1+int(value%3)*9)...)
		}
		encoded, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(nil, want)
		got := make([]int32, len(want))
		runs := hybrid{rest: encoded, width: uint(width)}
		for piece := range slices.Chunk(got, rapid.IntRange(1, 40).Draw(t, "piece")) {
			if err == nil {
				err = runs.readIndexes(piece)
			}
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatal(err, got, want)
		}
	})
}

func TestHybridTakesALastGroupWithoutPadding(t *testing.T) {
	got := make([]int32, 2)
	runs := hybrid{rest: []byte{3, 7, 9}, width: 8}
	if err := runs.readIndexes(got); err != nil || !slices.Equal(got, []int32{7, 9}) || runs.readIndexes(got) == nil {
		t.Error(err, got)
	}
}

func TestOldLZ4ReadsWithAndWithoutFrames(t *testing.T) {
	text := bytes.Repeat([]byte("ab"), 50)
	raw := make([]byte, lz4.CompressBlockBound(len(text)))
	size, err := lz4.CompressBlock(text, raw, nil)
	if err != nil {
		t.Fatal(err)
	}
	header := binary.BigEndian.AppendUint64(nil, uint64(len(text))<<32|uint64(size))
	for _, stored := range [][]byte{raw[:size], append(header, raw[:size]...)} {
		got := make([]byte, len(text))
		if !codecs[meta.Lz4](got, stored) || !bytes.Equal(got, text) || codecs[meta.Lz4](got[1:], stored) {
			t.Errorf("%q gave %q", stored, got)
		}
	}
}

// newTestCopier has a column that is an optional list of optional lists of optional values.
func newTestCopier(physical meta.Type, dst io.Writer) *copier {
	library := format.NewLibrary(nil, format.Config{Keep: keep.NewStore(16 << 20), Limits: limit.Defaults()})
	l := &leaf{elementType: physicalTypes[physical], lists: []uint8{2, 4}, defined: 5}
	l.physical = physical
	if physical == meta.FixedLenByteArray {
		l.width = 3
	}
	c := &copier{column: &column{leaf: l}, source: newSource(&format.Request{Library: library}), left: 1 << 16}
	c.memory = c.source.memory
	c.dictionary = dictionary{width: l.width, record: library.Limits.Record}
	c.rows = newAssembler(l, &blockWriter{dst: dst}, library.Limits.Record)
	c.rows.left = c.left
	return c
}

func TestARowRunsOnAcrossPages(t *testing.T) {
	c := newTestCopier(meta.Boolean, io.Discard)
	from := &fixedValues{[]byte{1, 0, 1}, 1}
	first := c.rows.add([]uint8{0, 2}, []uint8{5, 4}, from)
	second := c.rows.add([]uint8{2, 1, 1, 0}, []uint8{5, 2, 5, 0}, from)
	offsets := make([][]int, 2)
	p := parseCell(c.rows.cells.pending, offsets)
	if first != nil || second != nil || !slices.Equal(offsets[1], []int{0, 3, 3, 4}) ||
		string(p.nulls) != "\x00\x01\x00\x00" || string(p.rest) != "\x01\x00\x00\x01" {
		t.Error(first, second, offsets, p)
	}
}

// FuzzPage demands that the cells of any page that is accepted parse to their ends.
func FuzzPage(f *testing.F) {
	deltas, _ := new(delta.ByteArrayEncoding).EncodeByteArray(nil, []byte("abcabd"), []uint32{0, 3, 6})
	plain := []byte("\x01\x00\x00\x00a\x01\x00\x00\x00b123456")
	for physical := range uint8(8) {
		for encoding := range uint8(10) {
			f.Add(physical, encoding, uint16(2), []byte{4, 0}, []byte{4, 5}, deltas)
			f.Add(physical, encoding, uint16(2), []byte{3, 8, 0}, []byte{4, 5}, plain)
		}
	}
	f.Fuzz(func(t *testing.T, physical, encoding uint8, count uint16, repetition, definitions, data []byte) {
		var copied bytes.Buffer
		c := newTestCopier(meta.Type(physical%8), &copied)
		p := &page{content: data, size: len(data)}
		p.header.DictionaryPageHeader.V.NumValues = 2
		_ = c.readDictionary(p)
		err := c.readData(p, &hybrid{rest: repetition, width: 2}, &hybrid{rest: definitions, width: 3},
			meta.Encoding(encoding), data, int(count))
		if err != nil || c.rows.endRow() != nil || c.rows.cells.finish() != nil || copied.Len() == 0 {
			return
		}
		blocks := parseDirectory(c.rows.cells.directory, c.rows.started)
		for row := range c.rows.started {
			b := &blocks[row/blockRows]
			expectWhole(t, b.cell(&copied.Bytes()[b.offset], row%blockRows), c.leaf.width)
		}
	})
}

func expectWhole(t *testing.T, data []byte, width int) {
	t.Helper()
	if len(data) == 0 {
		return
	}
	p := parseCell(data, make([][]int, 2))
	if p.flags&narrowed != 0 {
		width = 2
	}
	for range p.elements {
		p.next(width)
	}
	if len(p.rest) > 0 {
		t.Fatalf("%d bytes are left of %v", len(p.rest), data)
	}
}

// FuzzSnappyBlocks demands that blocks which are found inflate alone to what the whole stream does.
func FuzzSnappyBlocks(f *testing.F) {
	f.Add(snappy.Encode(nil, bytes.Repeat([]byte("abcdefg"), 100)))
	half := snappy.Encode(nil, make([]byte, snappyBlock))[3:]
	f.Add(slices.Concat(binary.AppendUvarint(nil, 2*snappyBlock), half, half))
	f.Fuzz(func(t *testing.T, stream []byte) {
		size, _ := snappy.DecodedLen(stream)
		whole := make([]byte, min(size, 4*snappyBlock))
		if !inflateSnappy(whole, stream) {
			return
		}
		blocks := snappyBlocks(stream)
		for i := 1; i < len(blocks); i++ {
			want := whole[(i-1)*snappyBlock : min(i*snappyBlock, size)]
			got := make([]byte, len(want))
			alone := append(binary.AppendUvarint(nil, uint64(len(want))), stream[blocks[i-1]:blocks[i]]...)
			if !inflateSnappy(got, alone) || !bytes.Equal(got, want) {
				t.Fatalf("block %d differs", i)
			}
		}
	})
}

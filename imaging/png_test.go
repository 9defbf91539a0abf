package imaging

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"testing"

	"batchwell/imaging/resample"

	"github.com/klauspost/compress/zlib"
	"pgregory.net/rapid"
)

// filteredPNG wraps rows that are already filtered, with the data in two chunks.
func filteredPNG(size image.Point, colourType byte, rows []byte) []byte {
	file := []byte("\x89PNG\r\n\x1a\n")
	chunk := func(name string, data []byte) {
		body := append([]byte(name), data...)
		file = append(binary.BigEndian.AppendUint32(file, uint32(len(data))), body...)
		file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body))
	}
	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	_, _ = writer.Write(rows)
	_ = writer.Close()
	chunk("IHDR", append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y)), 8, colourType, 0, 0, 0))
	chunk("IDAT", deflated.Next(3))
	chunk("IDAT", deflated.Bytes())
	chunk("IEND", nil)
	return file
}

func TestPlainPNGsEqualTheStandardDecoders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, colourType := drawSize(t), rapid.SampledFrom([]byte{0, 2, 6}).Draw(t, "colours")
		channels := plainPNGChannels[pngColours[colourType]]
		var rows []byte
		for range size.Y {
			rows = append(rows, rapid.ByteRange(0, 4).Draw(t, "filter"))
			rows = append(rows, rapid.SliceOfN(rapid.Byte(), size.X*channels, size.X*channels).Draw(t, "row")...)
		}
		f, err := open(filteredPNG(size, colourType, rows))
		must(t, err)
		wanted := min(rapid.SampledFrom([]int{1, 3, 4}).Draw(t, "wanted"), channels)
		got, ok := new(Renderer).decodePlainPNG(&f, wanted)
		slow, err := f.decodeInGo()
		must(t, err)
		if !ok || !samePixels(got, slow) {
			t.Fatal("the pixels differ")
		}
	})
}

func TestAFlawedPNGIsRefused(t *testing.T) {
	sound := filteredPNG(image.Pt(1, 1), 0, []byte{0, 7})
	flipped := bytes.Clone(sound)
	flipped[len(sound)-18] ^= 1
	for name, file := range map[string][]byte{
		"filter": filteredPNG(image.Pt(1, 1), 0, []byte{5, 7}), "short": filteredPNG(image.Pt(1, 2), 0, []byte{0, 7}),
		"long": filteredPNG(image.Pt(1, 1), 0, []byte{0, 7, 0, 7}), "checksum": flipped, "cut": sound[:len(sound)-12],
	} {
		if _, _, err := tryRender(Options{Channels: 1}, file, 0); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// FuzzPNG compares the two decoders on any rows, and on any file that both accept.
func FuzzPNG(f *testing.F) {
	f.Add([]byte{4, 1, 2, 3, 3, 4, 5, 6})
	f.Add(filteredPNG(image.Pt(1, 1), 2, []byte{1, 2, 3, 4}))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, encoded := range [][]byte{data, filteredPNG(image.Pt(1, 2), 2, data)} {
			file, err := NewRecipe(Options{Channels: 1, MaxPixels: 1 << 16}).open(encoded)
			if err != nil {
				continue
			}
			if got, ok := new(Renderer).decodePlainPNG(&file, 1); ok {
				if slow, err := file.decodeInGo(); err == nil && !samePixels(got, slow) {
					t.Fatal("the pixels differ")
				}
			}
		}
	})
}

func samePixels(got resample.Image, slow image.Image) bool {
	size := got.Rect.Size()
	want := dense(make([]byte, size.X*size.Y*got.Channels), size, got.Channels)
	copyPixels(want, slow)
	for y := range size.Y {
		if !bytes.Equal(row(got, y), row(want, y)) {
			return false
		}
	}
	return true
}

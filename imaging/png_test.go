package imaging

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"maps"
	"slices"
	"testing"

	"github.com/klauspost/compress/zlib"
	"pgregory.net/rapid"
)

func chunkOf(name string, data []byte) []byte {
	body := append([]byte(name), data...)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))
}

func damaged(chunk []byte) []byte {
	chunk[len(chunk)-1] ^= 1
	return chunk
}

func deflated(rows ...byte) []byte {
	var out bytes.Buffer
	writer := zlib.NewWriter(&out)
	_, _ = writer.Write(rows)
	_ = writer.Close()
	return out.Bytes()
}

// pngOf puts chunks between a header and an end.
func pngOf(size image.Point, depth, colourType, interlace byte, chunks ...[]byte) []byte {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	header = append(header, depth, colourType, 0, 0, interlace)
	return slices.Concat([]byte(pngSignature), chunkOf("IHDR", header), slices.Concat(chunks...), chunkOf("IEND", nil))
}

func drawBytes(t *rapid.T, n int) []byte { return rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "bytes") }

// drawPNG makes one of any kind, with its data in two chunks.
func drawPNG(t *rapid.T) []byte {
	size := image.Pt(rapid.IntRange(1, 20).Draw(t, "width"), rapid.IntRange(1, 20).Draw(t, "height"))
	colourType := rapid.SampledFrom(slices.Sorted(maps.Keys(pngColourTypes))).Draw(t, "colours")
	kind := pngColourTypes[colourType]
	depth := rapid.SampledFrom(kind.depths).Draw(t, "depth")
	interlace := rapid.ByteRange(0, 1).Draw(t, "interlace")
	passes := adam7
	if interlace == 0 {
		passes = []struct{ first, step image.Point }{{step: image.Pt(1, 1)}}
	}
	var rows []byte
	for _, pass := range passes {
		width := (size.X - pass.first.X + pass.step.X - 1) / pass.step.X
		for y := pass.first.Y; y < size.Y && width > 0; y += pass.step.Y {
			rows = append(rows, rapid.ByteRange(0, 4).Draw(t, "filter"))
			rows = append(rows, drawBytes(t, rowBytes(width, kind.channels, depth))...)
		}
	}
	var palette, transparency []byte
	switch kind.colours {
	case paletted:
		colours := rapid.IntRange(1, 1<<depth).Draw(t, "palette")
		palette = chunkOf("PLTE", drawBytes(t, 3*colours))
		transparency = chunkOf("tRNS", drawBytes(t, rapid.IntRange(0, colours).Draw(t, "alphas")))
	case grey, rgb:
		transparency = chunkOf("tRNS", bytes.Repeat([]byte{0, rapid.ByteRange(0, 1).Draw(t, "key")}, kind.channels))
	}
	if rapid.Bool().Draw(t, "opaque") {
		transparency = nil
	}
	data := deflated(rows...)
	return pngOf(size, byte(depth), colourType, interlace,
		palette, transparency, chunkOf("IDAT", data[:3]), chunkOf("IDAT", data[3:]))
}

// sameAsStandard compares the pixels with those of image/png, if both read the file.
func sameAsStandard(t failer, data []byte, channels int) (compared bool) {
	got, _, err := tryRender(Options{Channels: channels, MaxPixels: 1 << 16}, data, 0)
	if err != nil {
		return false
	}
	standard, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return false
	}
	var want []byte
	for i := range len(got) / channels {
		x := i % standard.Bounds().Dx()
		y := i / standard.Bounds().Dx()
		pixel := straight(standard.At(x, y))
		if wide, ok := standard.(*image.NRGBA64); ok {
			c := wide.NRGBA64At(x, y)
			pixel = [4]byte{byte(c.R >> 8), byte(c.G >> 8), byte(c.B >> 8), byte(c.A >> 8)}
		}
		if channels == 1 {
			pixel[0] = byte(luma(uint32(pixel[0]), uint32(pixel[1]), uint32(pixel[2])))
		}
		want = append(want, pixel[:channels]...)
	}
	if !bytes.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	return true
}

func TestPNGsEqualTheStandardDecoders(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		if !sameAsStandard(t, drawPNG(t), rapid.SampledFrom([]int{4, 3, 1}).Draw(t, "channels")) {
			t.Fatal("a sound file was refused")
		}
	})
}

func onePixelPNG(chunks ...[]byte) []byte { return pngOf(image.Pt(1, 1), 8, 0, 0, chunks...) }

func TestHarmlessFlawsOfAPNGAreReadPast(t *testing.T) {
	pixel := deflated(0, 7)
	note := damaged(chunkOf("tEXt", []byte("a\x00b")))
	for name, file := range map[string][]byte{
		"ancillary checksum before":  onePixelPNG(note, chunkOf("IDAT", pixel)),
		"ancillary checksum after":   onePixelPNG(chunkOf("IDAT", pixel), note),
		"end checksum":               damaged(onePixelPNG(chunkOf("IDAT", pixel))),
		"surplus rows":               onePixelPNG(chunkOf("IDAT", deflated(0, 7, 0, 8, 9))),
		"bytes after the stream":     onePixelPNG(chunkOf("IDAT", slices.Concat(pixel, []byte{1, 2, 3}))),
		"a chunk after the stream":   onePixelPNG(chunkOf("IDAT", pixel), chunkOf("IDAT", pixel)),
		"transparency of wrong size": onePixelPNG(chunkOf("tRNS", []byte{7}), chunkOf("IDAT", pixel)),
	} {
		got, _, err := tryRender(Options{Channels: 4}, file, 0)
		if err != nil || !bytes.Equal(got, []byte{7, 7, 7, 255}) {
			t.Errorf("%s: got %v and %v", name, got, err)
		}
	}
}

func TestAFlawedPNGIsRefused(t *testing.T) {
	sound := onePixelPNG(chunkOf("IDAT", deflated(0, 7)))
	for phrase, c := range map[string]struct {
		code string
		file []byte
	}{
		"the filter 5":     {"image_corrupt", onePixelPNG(chunkOf("IDAT", deflated(5, 7)))},
		"IDAT chunk fails": {"image_corrupt", onePixelPNG(damaged(chunkOf("IDAT", deflated(0, 7))))},
		"invalid checksum": {"image_corrupt", onePixelPNG(chunkOf("IDAT", damaged(deflated(0, 7))))},
		"no palette":       {"image_corrupt", pngOf(image.Pt(1, 1), 8, 3, 0, chunkOf("IDAT", deflated(0, 7)))},
		"no PNG has":       {"image_corrupt", pngOf(image.Pt(1, 1), 4, 2, 0)},
		"last pixel":       {"image_truncated", onePixelPNG(chunkOf("IDAT", deflated(0)))},
		"no end chunk":     {"image_truncated", sound[:len(sound)-12]},
		"CgBI":             {"image_unsupported", slices.Concat(sound[:8], chunkOf("CgBI", nil), sound[8:])},
	} {
		_, _, err := tryRender(Options{Channels: 1}, c.file, 0)
		wantError(t, err, c.code, phrase)
	}
}

// FuzzPNG compares with image/png on any rows, in every kind of file.
func FuzzPNG(f *testing.F) {
	f.Add(byte(8), byte(2), byte(0), []byte{4, 1, 2, 3, 4, 5, 6, 3, 4, 5, 6, 7, 8, 9})
	f.Add(byte(2), byte(0), byte(1), []byte{0, 64, 0, 128, 1, 200})
	f.Fuzz(func(t *testing.T, depth, colourType, interlace byte, rows []byte) {
		sameAsStandard(t, pngOf(image.Pt(2, 2), depth, colourType, interlace, chunkOf("IDAT", deflated(rows...))), 4)
	})
}

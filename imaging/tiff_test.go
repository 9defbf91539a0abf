package imaging

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"testing"
)

// tiffOf makes a grey file of one pixel in one strip, but for the tags given.
func tiffOf(changes map[uint16][]uint16, strip ...byte) []byte {
	const width, height, headerBytes = 256, 257, 8
	tags := map[uint16][]uint16{
		width: {1}, height: {1}, tagBitsPerSample: {8}, tagPhotometric: {blackIsZero},
		tagStripOffsets: {headerBytes}, tagStripBytes: {uint16(len(strip))},
	}
	maps.Copy(tags, changes)
	order := binary.LittleEndian
	data := append([]byte("II*\x00...."), strip...)
	entries := order.AppendUint16(nil, uint16(len(tags)))
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		values := tags[tag]
		entries = order.AppendUint32(order.AppendUint16(order.AppendUint16(entries, tag), 3), uint32(len(values)))
		if len(values) == 1 {
			entries = order.AppendUint32(entries, uint32(values[0]))
			continue
		}
		entries = order.AppendUint32(entries, uint32(len(data)))
		data, _ = binary.Append(data, order, values)
	}
	order.PutUint32(data[4:], uint32(len(data)))
	return append(data, entries...)
}

func TestValidTIFFsThatAreNotReadAreUnsupported(t *testing.T) {
	const extraSamples, sampleFormat = 338, 339
	for phrase, tags := range map[string]map[uint16][]uint16{
		"planar":           {tagPhotometric: {2}, tagBitsPerSample: {8, 8, 8}, tagSamplesPerPixel: {3}, tagPlanar: {2}},
		"not RGB or RGBA":  {tagPhotometric: {2}, tagBitsPerSample: {8, 8, 8, 8, 8}, extraSamples: {0}},
		"each of its 3":    {tagSamplesPerPixel: {3}},
		"more channels":    {tagBitsPerSample: {8, 8, 8}},
		"CMYK":             {tagPhotometric: {5}},
		"zstd":             {tagCompression: {50000}},
		"of type 9":        {tagCompression: {9}},
		"signed":           {sampleFormat: {2}},
		"predictor":        {tagPredictor: {3}},
		"reverse order":    {tagFillOrder: {2}},
		"256 colours":      {tagPhotometric: {paletteColour}, tagBitsPerSample: {16}},
		"two dimensions":   {tagCompression: {faxGroup3}, tagBitsPerSample: {1}, tagT4Options: {1}},
		"sparse":           {tagStripBytes: {1, 0, 1}},
		"TIFF 5":           {tagCompression: {lzw}},
		"BitsPerSample of": {tagBitsPerSample: {12}},
	} {
		_, _, err := tryRender(Options{Channels: 3}, tiffOf(tags, 0, 1, 2, 3, 4), 0)
		wantError(t, err, "image_unsupported", phrase)
	}
}

func TestOnePlaneIsNotPlanar(t *testing.T) {
	got, _ := render(t, Options{Channels: 1}, tiffOf(map[uint16][]uint16{tagPlanar: {2}}, 7), 0)
	if !bytes.Equal(got, []byte{7}) {
		t.Fatalf("got %v", got)
	}
}

func TestPremultipliedAlphaIsDividedOut(t *testing.T) {
	const extraSamples = 338
	tags := map[uint16][]uint16{tagPhotometric: {2}, tagBitsPerSample: {8, 8, 8, 8}, extraSamples: {1}}
	got, _ := render(t, Options{Channels: 4}, tiffOf(tags, 0, 17, 51, 51), 0)
	if !bytes.Equal(got, []byte{0, 85, 255, 51}) {
		t.Fatalf("got %v", got)
	}
}

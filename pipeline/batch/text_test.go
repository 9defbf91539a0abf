package batch

import (
	"encoding/binary"
	"testing"

	"batchwell/pipeline/tensor"
)

func TestTextOfEveryLengthKeepsItsPlace(t *testing.T) {
	layout := &Layout{Output: Output{DType: tensor.String, Shape: tensor.Shape{-1}}, Pad: []byte("a long pad")}
	first := written{shape: tensor.Shape{3}, text: []string{"1234567", "12345678", "\x00"}}
	second := written{shape: tensor.Shape{2}, text: []string{"the second's", "\xff\xff\xff\xff\xff\xff\xff"}}
	const want = `[2, 3] ["1234567" "12345678" "\x00" "the second's" "\xff\xff\xff\xff\xff\xff\xff" "a long pad"] [3 2]`
	expect(t, layout, padded, want, first, written{skipped: true}, second)
}

func TestAShortViewIsItsTextThenZerosThenItsLength(t *testing.T) {
	text := []byte("abcdefgh")
	for length := range maxShort + 1 {
		want := [ViewSize]byte{maxShort: byte(length)}
		copy(want[:], text[:length])
		if got := shortView(text[:length]); uint64(got) != binary.LittleEndian.Uint64(want[:]) {
			t.Errorf("a text of %d bytes has the view %#x", length, got)
		}
	}
}

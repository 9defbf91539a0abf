package imaging

import (
	"bytes"
	"slices"
	"testing"
)

func TestNetpbmPixelsAndMaskValues(t *testing.T) {
	for data, want := range map[string]struct {
		pixels []byte
		values []int32
	}{
		"P6\n2 1\n255\n\x01\x02\x03\n #":            {pixels: []byte{1, 2, 3, 10, 32, 35}},
		"P3 1 1 15 0 5\n15":                         {pixels: []byte{0, 85, 255}},
		"P5\r\n# made by\n2 # hand\n1\n255\n#\x09":  {[]byte{35, 35, 35, 9, 9, 9}, []int32{35, 9}},
		"P5 2 1 3 \x01\x03":                         {[]byte{85, 85, 85, 255, 255, 255}, []int32{1, 3}},
		"P5\n2 1\n65535\n\x01\x02\xff\x00":          {[]byte{1, 1, 1, 255, 255, 255}, []int32{258, 65280}},
		"P2\n2 1\n1023\n512 # a comment here\n1023": {[]byte{128, 128, 128, 255, 255, 255}, []int32{512, 1023}},
		"P1\n1 2\n01":                               {[]byte{255, 255, 255, 0, 0, 0}, []int32{1, 0}},
		"P4\n1 2\n\x7f\x80":                         {[]byte{255, 255, 255, 0, 0, 0}, []int32{1, 0}},
	} {
		encoded := []byte(data)
		render(t, Options{Channels: 1}, encoded, 0) // must leave the file as it is
		got, p := render(t, Options{Channels: 3}, encoded, 0)
		if !bytes.Equal(got, want.pixels) {
			t.Errorf("%q: got the pixels %v", data, got)
		}
		values := make([]int32, len(want.values))
		if want.values != nil {
			must(t, renderMask(values, encoded, p, nil, 0))
		}
		if !slices.Equal(values, want.values) {
			t.Errorf("%q: got the values %v", data, values)
		}
	}
}

func TestAFlawedNetpbmIsRefused(t *testing.T) {
	for data, code := range map[string]string{
		"P6\n2 1\n255\n12345":    "image_truncated",
		"P6\n640 4":              "image_truncated",
		"P2\n2 1\n255\n7":        "image_truncated",
		"P2\n2 1\n255\n7 x":      "image_corrupt",
		"P2\n2 1\n255\n7 256":    "image_corrupt",
		"P5\n0 1\n255\n":         "image_corrupt",
		"P5\n99999 99999\n255\n": "limit_exceeded",
	} {
		_, _, err := tryRender(Options{Channels: 1, MaxPixels: 100}, []byte(data), 0)
		wantError(t, err, code)
	}
}

func TestTextThatStartsLikeNetpbmIsNoImage(t *testing.T) {
	for _, text := range []string{"P1", "P1 2", "P1\nP2\nP3\n", "P1\t5\t7\n", "P2 3 4 5\nP3 1 2 3\n", "P5 is late"} {
		if IsImage([]byte(text)) {
			t.Errorf("%q is taken for an image", text)
		}
	}
}

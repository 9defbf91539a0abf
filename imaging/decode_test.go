package imaging

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
	"strings"
	"testing"

	"batchwell/imaging/transform"
)

func TestPixelsEqualPillows(t *testing.T) {
	var checksums map[string]map[string]uint32
	must(t, json.Unmarshal(sample(t, "pillow.json"), &checksums))
	modes := map[string]Options{
		"L": {Channels: 1}, "RGB": {Channels: 3}, "RGBA": {Channels: 4}, "upright": {Channels: 3, Upright: true},
	}
	for name, want := range checksums {
		t.Run(name, func(t *testing.T) {
			if strings.HasSuffix(name, ".jpg") {
				needTurbo(t)
			}
			for mode, o := range modes {
				if got, _ := render(t, o, sample(t, name), 0); crc32.ChecksumIEEE(got) != want[mode] {
					t.Errorf("%s differs", mode)
				}
			}
		})
	}
}

func TestSixteenBitsAreScaled(t *testing.T) {
	one := image.Rect(0, 0, 1, 1)
	for _, c := range []struct {
		image image.Image
		want  []byte
	}{
		{&image.Gray16{Pix: []byte{0x80, 0x40}, Stride: 2, Rect: one}, []byte{0x80, 0x80, 0x80, 255}},
		{&image.RGBA64{Pix: []byte{1, 9, 2, 9, 3, 9, 255, 255}, Stride: 8, Rect: one}, []byte{1, 2, 3, 255}},
		{&image.NRGBA64{Pix: []byte{1, 9, 2, 9, 3, 9, 0, 0}, Stride: 8, Rect: one}, []byte{1, 2, 3, 0}},
	} {
		if got, _ := render(t, Options{Channels: 4}, encodePNG(t, c.image), 0); !bytes.Equal(got, c.want) {
			t.Errorf("%T: got %v, want %v", c.image, got, c.want)
		}
	}
}

func TestASmallGIFFrameLiesOnItsScreen(t *testing.T) {
	frame := image.NewPaletted(image.Rect(1, 1, 2, 2), color.Palette{color.Gray{10}, color.Gray{20}})
	frame.Pix[0] = 1
	var data bytes.Buffer
	screen := image.Config{Width: 3, Height: 2}
	must(t, gif.EncodeAll(&data, &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: screen}))
	if got, _ := render(t, Options{Channels: 1}, data.Bytes(), 0); !bytes.Equal(got, []byte{10, 10, 10, 10, 20, 10}) {
		t.Fatalf("got %v", got)
	}
}

func TestProbe(t *testing.T) {
	photo := image.Pt(69, 53)
	small := image.Pt(21, 14)
	for name, want := range map[string]Info{
		"progressive.jpg": {"jpeg", "progressive rgb", photo, 1, false, false, 8},
		"arithmetic.jpg":  {"jpeg", "arithmetic rgb", photo, 1, false, false, 8},
		"rgb-coded.jpg":   {"jpeg", "rgb-coded", photo, 1, false, false, 8},
		"ycck.jpg":        {"jpeg", "ycck", image.Pt(37, 29), 1, false, false, 8},
		"turn-6.jpg":      {"jpeg", "rgb", image.Pt(35, 19), 6, false, false, 8},
		"turn-8.webp":     {"webp", "rgb", small, 8, false, false, 8},
		"palette.png":     {"png", "4-bit palette", small, 1, true, false, 4},
		"grey-alpha.png":  {"png", "grey+alpha", small, 1, false, true, 8},
		"fax.tiff":        {"tiff", "1-bit grey", small, 1, false, true, 1},
	} {
		if got, err := Probe(sample(t, name)); got != want || err != nil {
			t.Errorf("%s: got %+v and %v", name, got, err)
		}
	}
}

func TestACutFileIsAnErrorWhateverTheCrop(t *testing.T) {
	corner := Options{Channels: 3, Transforms: []transform.Transform{centerCrop(2, 2)}}
	for _, name := range []string{
		"420.jpg", "progressive.jpg", "rgb.png", "palette.gif", "rgb.bmp", "rgba.tiff", "rgb.webp", "lossless.webp",
	} {
		t.Run(name, func(t *testing.T) {
			data := sample(t, name)
			_, _, err := tryRender(corner, data[:len(data)-30], 0)
			wantError(t, err, "image_truncated", "on_error")
		})
	}
}

func TestVerifyMeetsDamageBelowTheCrop(t *testing.T) {
	needTurbo(t)
	data := sample(t, "420.jpg")
	data = slices.Concat(data[:len(data)-30], data[len(data)-2:])
	_, p := render(t, Options{Channels: 3, Transforms: []transform.Transform{centerCrop(2, 2)}}, data, 0)
	wantError(t, shared.Verify(data, p), "image_truncated")
}

func TestWarningsAreTakenOnce(t *testing.T) {
	needTurbo(t)
	shared.TakeWarnings()
	flawed := bytes.Replace(sample(t, "420.jpg"), []byte("\xff\xda"), []byte("stray\xff\xda"), 1)
	render(t, Options{Channels: 3}, flawed, 0)
	first := shared.TakeWarnings()
	second := shared.TakeWarnings()
	if first != 1 || second != 0 {
		t.Fatalf("got %d, then %d", first, second)
	}
}

func TestLimits(t *testing.T) {
	enlarge := []transform.Transform{resize(100, 100, "stretch"), centerCrop(1, 1)}
	for _, c := range []struct {
		sample, limit string
		options       Options
		found         int64
	}{
		{"420.jpg", "pixels", Options{Channels: 3, MaxPixels: 69*53 - 1}, 69 * 53},
		{"rgb.png", "pixels", Options{Channels: 3, MaxPixels: 21*14 - 1}, 21 * 14},
		{"rgb.png", "pixels", Options{Channels: 3, MaxPixels: 9999, Transforms: enlarge}, 10000},
		{"progressive.jpg", "scans", Options{Channels: 3, MaxScans: 9}, 10},
	} {
		_, _, err := tryRender(c.options, sample(t, c.sample), 0)
		wantError(t, err, "limit_exceeded", "--max-"+c.limit)
		if e, _ := errors.AsType[*Error](err); e.Limit != c.limit || e.Found != c.found {
			t.Errorf("%s: got %+v", c.sample, e)
		}
	}
	render(t, Options{Channels: 3, MaxPixels: 69 * 53, MaxScans: 10}, sample(t, "progressive.jpg"), 0)
}

func TestADecodersPanicIsAnError(t *testing.T) {
	faulty := format{decode: viaLibrary(func(io.Reader) (image.Image, error) { panic("out of range") })}
	_, err := shared.decodeRaster(&encodedImage{format: &faulty}, image.Rectangle{})
	wantError(t, err, "image_corrupt", "out of range")
}

func TestOtherBytesAreNamed(t *testing.T) {
	for data, phrases := range map[string][]string{
		"":                           {"empty"},
		"train/0001.jpg":             {`file name "train/0001.jpg"`, `"dir"`},
		"https://example.com/a":      {"URL", `"dir"`},
		"BMW":                        {`text "BMW"`, `"from"`},
		"/9j/4AAQSkZJRgABAQAAAQAB":   {"base64"},
		"data:image/png;base64,iVBO": {"base64"},
		"\n<!DOCTYPE html><html>":    {"HTML"},
		"version https://git-lfs.github.com/spec/v1\n": {"Git LFS"},
		"\x08\x04\x12\x04\x12\x02\x08\x02\x22\x02ab":   {"serialize_tensor", `"serialized"`},
		"\x93NUMPY\x01\x00":                            {".npy", `"dtype"`},
		"\x1f\x8b\x08\x00":                             {"gzip"},
		"PK\x03\x04":                                   {"zip"},
		strings.Repeat("\x00\x80", 392):                {"784 bytes", "raw pixels", `"raw"`, "[28, 28, 1]"},
	} {
		_, err := Probe([]byte(data))
		wantError(t, err, "not_an_image", phrases...)
		if IsImage([]byte(data)) {
			t.Errorf("%q is taken for an image", data)
		}
	}
}

func TestOtherImageFormatsAreUnsupported(t *testing.T) {
	padding := strings.Repeat("\x00", 16)
	for title, data := range map[string]string{
		"SVG":     "<?xml version?>\n<svg>",
		"AVIF":    "\x00\x00\x00\x1cftypavif",
		"HEIC":    "\x00\x00\x00\x18ftypheic",
		"BigTIFF": "II+\x00\x08\x00",
		"PFM":     "Pf\n2 2\n-1\n",
		"XBM":     "#define a_width 2\n",
		"PCX":     "\x0a\x05\x01\x08\x00\x00" + padding,
		"ICO":     "\x00\x00\x01\x00\x01\x00" + padding[:12] + "\x16\x00\x00\x00",
		"TGA":     "\x00\x00\x02" + padding[:9] + "\x02\x00\x02\x00\x18" + padding,
		"DIB":     "\x28\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00" + padding,
	} {
		_, err := Probe([]byte(data))
		wantError(t, err, "image_unsupported", title, "PNG")
	}
}

func TestValidFilesThatAreNotReadAreUnsupported(t *testing.T) {
	changed := func(name string, at int, value byte) []byte {
		data := sample(t, name)
		data[at] = value
		return data
	}
	const gifScreenWidthAt, webpFlagsAt = 6, 20
	for phrase, data := range map[string][]byte{
		"animated":               changed("turn-8.webp", webpFlagsAt, 0x02),
		"whether it has alpha":   changed("turn-8.webp", webpFlagsAt, 0x10),
		"compressed":             changed("rgb.bmp", bmpCompressionAt, 1),
		"16-bit pixels":          changed("rgb.bmp", bmpDepthAt, 16),
		"header of 12 bytes":     changed("rgb.bmp", bmpInfoSizeAt, 12),
		"larger than its screen": changed("palette.gif", gifScreenWidthAt, 1),
	} {
		_, _, err := tryRender(Options{Channels: 3}, data, 0)
		wantError(t, err, "image_unsupported", phrase)
	}
	render(t, Options{Channels: 3}, changed("rgb.bmp", bmpReservedAt, 1), 0)
}

// FuzzEXIF also reaches the other code here that walks a file: chunks, GIF blocks, signatures.
func FuzzEXIF(f *testing.F) {
	for _, name := range []string{
		"turn-6.jpg", "turn-8.png", "turn-8.webp", "fax.tiff", "animated.gif", "bilevel.bmp",
	} {
		f.Add(sample(f, name))
	}
	f.Add([]byte("P2\n# c\n2 1\n1023\n1 2"))
	f.Add([]byte("P4\n9 1\n12"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if o := orientationIn(data); o < 1 || o > 8 {
			t.Fatalf("the orientation is %d", o)
		}
		_, p, err := tryRender(Options{Channels: 3, Upright: true, MaxPixels: 1 << 16, MaxScans: 100}, data, 0)
		if err == nil {
			err = renderMask(make([]int32, area(p.Size())), data, p, nil, 0)
		}
		if _, ok := err.(*Error); err != nil && !ok { //nolint:errorlint // it must not be wrapped
			t.Fatalf("got a %T", err)
		}
	})
}

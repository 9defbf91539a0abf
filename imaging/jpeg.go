package imaging

import (
	"image"
	"runtime"

	"batchwell/imaging/jpeg"
	"batchwell/imaging/resample"
)

// HasTurbo is false in a build without cgo, which decodes JPEG several times
// more slowly and to slightly different pixels.
const HasTurbo = jpeg.Available

// DecoderName names the JPEG decoder that is loaded, on which pixels depend.
func DecoderName() string {
	if HasTurbo {
		return "libjpeg-turbo " + jpeg.Version()
	}
	return "image/jpeg " + runtime.Version()
}

var jpegFormat = &format{
	name: "jpeg", title: "JPEG", extensions: []string{".jpg", ".jpeg", ".jpe", ".jfif"},
	recognises: func(head []byte) bool { return hasAt(head, 0, "\xff\xd8\xff") },
	readHeader: readJPEGHeader,
	decode:     viaLibrary(decodeRegistered),
}

func readJPEGHeader(f encodedImage) (encodedImage, error) {
	header, err := jpeg.ReadHeader(f.data)
	f.jpeg = header
	f.size = header.Size
	f.exif = header.EXIF
	f.depth = 8
	f.colours = rgb
	if header.Components == 1 {
		f.colours = grey
	}
	// Without libjpeg-turbo: 32-bit coefficients, planes and a colour conversion, then RGBA.
	f.rasterBytes = int64(6*header.Components+4) * area(f.size)
	return f, err
}

// turbo says whether libjpeg-turbo decodes the file.
func (f *encodedImage) turbo() bool { return HasTurbo && f.format == jpegFormat }

// turboChannels is what to ask of libjpeg. Its own grey is the stored luma,
// which is not the luma of the clipped colours that Pillow gives.
func (f *encodedImage) turboChannels(wanted int) int { return max(wanted, f.jpeg.Components) }

func (f *encodedImage) shrunkSize(shrink int) image.Point {
	if shrink == 1 {
		return f.size
	}
	return f.jpeg.ShrunkSize(shrink)
}

func (r *Renderer) decodeTurbo(f *encodedImage, want request) (resample.Image, error) {
	pixel := pixelLayout{channels: f.turboChannels(want.pixel.channels)}
	if pixel != want.pixel {
		want.into = nil
	}
	out := r.room(f.jpeg.Covering(want.region, want.shrink), pixel, want.into)
	target := jpeg.Target{
		Pix: out.Pix, Stride: out.Stride, Channels: out.Channels, Rect: out.Rect, Shrink: want.shrink,
		Spare: r.between[1].take(f.jpeg.SpareBytes()), // idle until the transforms run
	}
	warnings, err := f.jpeg.Decode(target, f.data)
	if err != nil {
		return out, refusal(f.format, err)
	}
	r.warnings += warnings
	return narrowed(out, want.pixel.channels), nil
}

package imaging

import (
	"bytes"
	"errors"
	"image"
	"time"

	"github.com/disintegration/imaging"

	"batchwell/imaging/jpeg"
	"batchwell/imaging/resample"
)

// request asks for a region of an image.
type request struct {
	region           image.Rectangle
	shrink, channels int
	// into, if set, has just the room for region, which is the whole image. A decoder may use it.
	into []byte
}

// decode returns pixels as stored that include the region, valid until the next call.
func (w *Renderer) decode(f *file, req request) (resample.Image, error) {
	defer w.countDecoding(time.Now())
	if f.turbo() {
		return w.decodeJPEG(f, req)
	}
	if plain, ok := w.decodePlainPNG(f, req.channels); ok {
		return plain, nil
	}
	decoded, err := f.decodeInGo()
	if err != nil {
		return resample.Image{}, err
	}
	out := w.room(req.region, req.channels, req.into)
	copyPixels(out, decoded)
	return out, nil
}

func (w *Renderer) decodeJPEG(f *file, req request) (resample.Image, error) {
	channels := f.jpegChannels(req.channels)
	if channels != req.channels {
		req.into = nil
	}
	out := w.room(f.jpeg.Covering(req.region, req.shrink), channels, req.into)
	target := jpeg.Target{
		Pix: out.Pix, Stride: out.Stride, Channels: channels, Rect: out.Rect, Shrink: req.shrink,
		Spare: w.between[1].take(f.jpeg.SpareBytes()), // idle until the transforms run
	}
	warnings, err := f.jpeg.Decode(target, f.data)
	if err != nil {
		return out, refusal(f.format, err)
	}
	w.warnings += warnings
	return narrowed(out, req.channels), nil
}

// jpegChannels is what to ask of libjpeg. Its own grey is the stored luma,
// which is not the luma of the clipped colours that Pillow gives.
func (f *file) jpegChannels(wanted int) int {
	return max(wanted, f.jpeg.Components)
}

// rowSlack bounds the bytes that room adds to each row.
const rowSlack = 64

// room lays out an image in into, or else in scratch memory. There no row starts
// at a multiple of 16 bytes, where libjpeg-turbo would write it past the cache.
func (w *Renderer) room(rect image.Rectangle, channels int, into []byte) resample.Image {
	if into != nil {
		return dense(into, rect.Size(), channels)
	}
	const skew = 8
	stride := (rect.Dx()*channels + 15) &^ 15
	pix := w.decoded.take(skew + stride*rect.Dy())[skew:]
	return resample.Image{Pix: pix, Stride: stride, Channels: channels, Rect: rect}
}

// decodeInGo decodes the whole image, or the first frame of several.
func (f *file) decodeInGo() (image.Image, error) {
	decoded, err := decodeGuarded(f.data)
	if err != nil {
		return nil, refusal(f.format, err)
	}
	switch f.format {
	case gifFormat:
		decoded = gifScreen(decoded.(*image.Paletted), f.size, f.data)
	case tiffFormat:
		correctFax(decoded, f.data)
	case webpFormat:
		decoded = asWebP(decoded)
	}
	if decoded.Bounds() != (image.Rectangle{Max: f.size}) {
		return nil, refusal(f.format, errors.New("its size is not the one in its header"))
	}
	return decoded, nil
}

func decodeGuarded(data []byte) (decoded image.Image, err error) {
	defer catch(&err)
	return imaging.Decode(bytes.NewReader(data))
}

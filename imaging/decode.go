package imaging

import (
	"image"
	"time"

	"batchwell/imaging/resample"
)

// request asks for a region of an image.
type request struct {
	region image.Rectangle
	shrink int
	pixel  pixelLayout
	// into, if set, has just the room for region, which is the whole image. A decoder may use it.
	into []byte
}

func (f *encodedImage) whole(pixel pixelLayout) request {
	return request{region: image.Rectangle{Max: f.size}, shrink: 1, pixel: pixel}
}

// decode returns pixels as stored that include the region, valid until the next call.
func (r *Renderer) decode(f *encodedImage, want request) (resample.Image, error) {
	defer r.countDecoding(time.Now())
	if f.turbo() {
		return r.decodeTurbo(f, want)
	}
	stored, err := r.decodeRaster(f, want.region)
	if err != nil {
		return resample.Image{}, err
	}
	if stored.holds(want.pixel.channels) {
		return narrowed(part(stored.pixels(), want.region), want.pixel.channels), nil
	}
	out := r.room(want.region, want.pixel, want.into)
	stored.convert(out)
	return out, nil
}

func (r *Renderer) decodeRaster(f *encodedImage, region image.Rectangle) (raster, error) {
	stored, err := f.format.decode(*f, region, &r.stored)
	if err != nil {
		return raster{}, refusal(f.format, err)
	}
	return stored, nil
}

// scratchBytes bounds the memory that decode takes.
func (f *encodedImage) scratchBytes(pixel pixelLayout) int64 {
	slack := rowSlack * int64(f.size.Y)
	switch {
	case f.turbo():
		return f.jpeg.WorkingBytes() + int64(f.turboChannels(pixel.channels))*area(f.size) + slack
	case f.plainChannels >= pixel.channels:
		return f.rasterBytes
	}
	return f.rasterBytes + int64(pixel.bytesOf(f.size)) + slack
}

// rowSlack bounds the bytes that room adds to each row.
const rowSlack = 64

// room lays out an image in into, or else in scratch memory. There no row starts
// at a multiple of 16 bytes, where libjpeg-turbo would write it past the cache.
func (r *Renderer) room(rect image.Rectangle, pixel pixelLayout, into []byte) resample.Image {
	if into != nil {
		return pixel.dense(into, rect.Size())
	}
	const skew = 8
	stride := (rect.Dx()*pixel.bytes() + 15) &^ 15
	return pixel.view(r.decoded.take(skew + stride*rect.Dy())[skew:], stride, rect)
}

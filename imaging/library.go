package imaging

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"

	"github.com/disintegration/imaging"
)

// This file adapts the decoders that give an image.Image.

type (
	configDecoder func(io.Reader) (image.Config, error)
	imageDecoder  func(io.Reader) (image.Image, error)
)

func decodeRegistered(r io.Reader) (image.Image, error) { return imaging.Decode(r) }

func (f *encodedImage) readConfig(decode configDecoder) (err error) {
	defer catch(&err)
	config, err := decode(bytes.NewReader(f.data))
	if err != nil {
		return err
	}
	f.size = image.Pt(config.Width, config.Height)
	f.colours, f.depth = describeModel(config.ColorModel)
	// The decoded image, and as much again for interlacing or strips.
	f.rasterBytes = 2 * int64(4*f.depth/8) * area(f.size)
	return nil
}

func describeModel(model color.Model) (colours colourType, depth int) {
	if _, ok := model.(color.Palette); ok {
		return paletted, 8
	}
	switch model {
	case color.GrayModel:
		return grey, 8
	case color.Gray16Model:
		return grey, 16
	case color.RGBA64Model:
		return rgb, 16
	case color.NRGBA64Model:
		return rgba, 16
	case color.NRGBAModel, color.NYCbCrAModel:
		return rgba, 8
	}
	return rgb, 8
}

// decodeImage decodes the whole image, or the first frame of several.
func (f *encodedImage) decodeImage(decode imageDecoder) (decoded image.Image, err error) {
	defer catch(&err)
	return decode(bytes.NewReader(f.data))
}

// catch turns a decoder's panic into an error.
func catch(err *error) {
	cause := recover()
	if cause != nil {
		*err = fmt.Errorf("its decoder gave up: %v", cause)
	}
}

// viaLibrary makes a format's decode from a decoder whose images need no correction.
func viaLibrary(decode imageDecoder) func(encodedImage, image.Rectangle, *buffer) (raster, error) {
	return func(f encodedImage, region image.Rectangle, scratch *buffer) (raster, error) {
		decoded, err := f.decodeImage(decode)
		if err != nil {
			return raster{}, err
		}
		return f.rasterOf(decoded, region, scratch)
	}
}

// rasterOf views an image's samples, or if it has none of a raster's kinds converts a region of it.
func (f *encodedImage) rasterOf(decoded image.Image, region image.Rectangle, scratch *buffer) (raster, error) {
	all := decoded.Bounds()
	if all != (image.Rectangle{Max: f.size}) {
		return raster{}, errors.New("its size is not the one in its header")
	}
	switch m := decoded.(type) {
	case *image.Gray:
		return raster{pix: m.Pix, stride: m.Stride, rect: all, channels: 1, depth: 8}, nil
	case *image.Gray16:
		return raster{pix: m.Pix, stride: m.Stride, rect: all, channels: 1, depth: 16}, nil
	case *image.Paletted:
		palette := blackPalette()
		for i, c := range m.Palette[:min(len(m.Palette), len(palette))] {
			palette[i] = straight(c)
		}
		return raster{pix: m.Pix, stride: m.Stride, rect: all, channels: 1, depth: 8, palette: palette}, nil
	case *image.NRGBA:
		return raster{pix: m.Pix, stride: m.Stride, rect: all, channels: 4, depth: 8}, nil
	case *image.NRGBA64:
		return raster{pix: m.Pix, stride: m.Stride, rect: all, channels: 4, depth: 16}, nil
	case *image.RGBA:
		return f.rasterOf(divideByAlpha(m, (*image.NRGBA)(m)), region, scratch)
	case *image.RGBA64:
		return f.rasterOf(divideByAlpha(m, (*image.NRGBA64)(m)), region, scratch)
	}
	read := rowReader(decoded)
	out := raster{stride: 4 * region.Dx(), rect: region, channels: 4, depth: 8}
	out.pix = scratch.take(out.stride * region.Dy())
	for y := region.Min.Y; y < region.Max.Y; y++ {
		read(out.row(y)[:out.stride], region.Min.X, y)
	}
	return out, nil
}

type editable interface {
	image.Image
	Set(x, y int, c color.Color)
	Opaque() bool
}

// divideByAlpha makes straight colours in place: the two images have the same memory.
func divideByAlpha(premultiplied, divided editable) image.Image {
	if premultiplied.Opaque() {
		return divided
	}
	size := premultiplied.Bounds().Size()
	for y := range size.Y {
		for x := range size.X {
			divided.Set(x, y, premultiplied.At(x, y))
		}
	}
	return divided
}

// rowReader returns what fills dst with straight RGBA from x, y on.
func rowReader(src image.Image) func(dst []byte, x, y int) {
	at := func(x, y int) [4]byte { return straight(src.At(x, y)) }
	switch m := src.(type) {
	case lossyWebP:
		return m.readRow
	case *image.YCbCr:
		at = func(x, y int) [4]byte {
			c := m.COffset(x, y)
			r, g, b := color.YCbCrToRGB(m.Y[m.YOffset(x, y)], m.Cb[c], m.Cr[c])
			return [4]byte{r, g, b, 255}
		}
	}
	return func(dst []byte, x, y int) {
		for i := range len(dst) / 4 {
			*(*[4]byte)(dst[4*i:]) = at(x+i, y)
		}
	}
}

func straight(c color.Color) [4]byte {
	n := color.NRGBAModel.Convert(c).(color.NRGBA)
	return [4]byte{n.R, n.G, n.B, n.A}
}

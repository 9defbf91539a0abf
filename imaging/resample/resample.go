// Package resample scales interleaved images and converts them to the
// element type and layout a model takes. Every CPU path gives the same bytes.
package resample

import (
	"fmt"
	"image"
	"slices"
)

// Filter is a way of weighing source pixels.
type Filter uint8

// The filters. With antialiasing they follow Pillow (Area is its BOX), and
// without it tf.image.resize. Nearest is the same either way.
const (
	Bilinear Filter = iota
	Nearest
	Bicubic
	Lanczos
	Area
)

const maxChannels = 4

// Image is interleaved samples, with 1 to 4 channels. Pix[0] is the pixel at Rect.Min.
type Image struct {
	Pix      []byte
	Stride   int
	Channels int
	Rect     image.Rectangle
	// Deep is true if a sample is 16 bits, little-endian, and not 8.
	Deep bool
}

// PixelBytes is the length of one pixel.
func (m *Image) PixelBytes() int {
	if m.Deep {
		return 2 * m.Channels
	}
	return m.Channels
}

// Row is the pixels of Rect that have this y.
func (m *Image) Row(y int) []byte {
	return m.Pix[(y-m.Rect.Min.Y)*m.Stride:][:m.Rect.Dx()*m.PixelBytes()]
}

// from is the rest of an 8-bit Pix, starting at a pixel counted from Rect.Min.
func (m *Image) from(x, y int) []byte { return m.Pix[y*m.Stride+x*m.Channels:] }

// wellFormed reports whether Pix holds all of Rect, which the assembly relies on.
func (m *Image) wellFormed() bool {
	rowBytes := m.Rect.Dx() * m.PixelBytes()
	return m.Channels >= 1 && m.Channels <= maxChannels &&
		(m.Stride >= rowBytes || m.Rect.Dy() == 1) && len(m.Pix) >= (m.Rect.Dy()-1)*m.Stride+rowBytes
}

// Op scales the source area From to size To, and produces the Window of that
// result, then mirrored if asked. The filter sees nothing outside From.
type Op struct {
	From         image.Rectangle
	To           image.Point
	Window       image.Rectangle // within (0,0)-To
	FlipX, FlipY bool
	Filter       Filter
	Antialias    bool
}

func (op Op) axes() (x, y axis) {
	x = newAxis(op.From.Dx(), op.To.X, op.Filter, op.Antialias)
	y = newAxis(op.From.Dy(), op.To.Y, op.Filter, op.Antialias)
	return x, y
}

// Needs is the source pixels that Window depends on.
func (op Op) Needs() image.Rectangle {
	if op.Window.Empty() {
		return image.Rectangle{}
	}
	x, y := op.axes()
	left, right := x.needs(op.Window.Min.X, op.Window.Max.X)
	top, bottom := y.needs(op.Window.Min.Y, op.Window.Max.Y)
	return image.Rect(left, top, right, bottom).Add(op.From.Min)
}

// place is where a part of Window lands in the destination.
func (op *Op) place(part image.Rectangle) image.Point {
	at := part.Min.Sub(op.Window.Min)
	if op.FlipX {
		at.X = op.Window.Max.X - part.Max.X
	}
	if op.FlipY {
		at.Y = op.Window.Max.Y - part.Max.Y
	}
	return at
}

// Resampler holds the scratch and the coefficient cache of one goroutine,
// around 10 MiB at most. The zero value is ready.
type Resampler struct {
	kernels *kernels
	tables  tableCache
	convolver
	picker
}

// Resize writes op's result to dst, whose Rect has the size of op.Window.
// src.Rect must contain op.Needs(). It touches nothing outside the two Pix
// slices and writes nothing between dst's rows.
func (r *Resampler) Resize(dst, src Image, op Op) {
	if op.Window.Empty() {
		return
	}
	mustFit(&dst, &src, op)
	if r.kernels == nil {
		r.kernels = chosen
	}
	// From here on, source coordinates count from op.From.Min.
	src.Rect = src.Rect.Sub(op.From.Min)
	op.From = op.From.Sub(op.From.Min)
	x, y := op.axes()
	switch {
	case src.Deep:
		new(deepResizer).resize(&dst, &src, &op)
	case x.filter == Nearest && y.filter == Nearest:
		r.pick(&dst, &src, &op)
	case x.extreme() || y.extreme():
		r.resizeInStages(dst, src, op)
	default:
		r.convolve(&dst, &src, &op)
	}
}

func mustFit(dst, src *Image, op Op) {
	if op.From.Empty() || !op.Window.In(image.Rectangle{Max: op.To}) || !op.Needs().In(src.Rect) ||
		dst.Rect.Size() != op.Window.Size() || dst.Channels != src.Channels || dst.Deep != src.Deep ||
		!dst.wellFormed() || !src.wellFormed() {
		panic(fmt.Sprintf("resample: %+v does not fit source %v and destination %v", op, src.Rect, dst.Rect))
	}
}

// readable returns row if a kernel may load reach bytes of it, and otherwise
// a longer copy in spare. What lies past the row never affects a result.
func readable(row []byte, reach int, spare *[]byte) []byte {
	if len(row) >= reach {
		return row
	}
	*spare = resized(*spare, reach)
	copy(*spare, row)
	return *spare
}

// resized reuses s for n elements of any content.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

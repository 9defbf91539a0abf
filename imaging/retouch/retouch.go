// Package retouch changes an image's colours, blurs it and warps it, as torchvision does to a tensor. It works on a
// plane for each channel. Every CPU path gives the same bytes: conversions that look redundant forbid fusing.
package retouch

import (
	"image"
	"unsafe"

	"batchwell/imaging/resample"
)

//go:generate go run -C ../resample/gen . retouch ../../retouch/kernels_amd64.s

// Image is an image being retouched. Only Blur and Warp change its alpha.
type Image interface {
	// Brighten, Contrast, Saturate and Sharpen change nothing at a factor of 1, which is at most MaxFactor.
	Brighten(factor float64)
	Contrast(factor float64)
	Saturate(factor float64)
	Sharpen(factor float64)
	// TurnHue takes a share of the colour circle, from -0.5 to 0.5.
	TurnHue(turn float64)
	// Solarize inverts the levels from threshold, on a scale of 0 to 255, upwards.
	Solarize(threshold float64)
	Posterize(bits int)
	AutoContrast()
	Equalize()
	// Blur is Gaussian, with a kernel of odd sides. It mirrors the image at its edges.
	Blur(kernel image.Point, sigma float64)
	Warp(warp *Warp, filter resample.Filter)

	// Plane gives one channel of the result.
	Plane(channel int) resample.Image
	// Store writes the result to a dense image.
	Store(dst resample.Image)
}

// MaxFactor keeps all sums within 32 bits.
const MaxFactor = 1000

type sample interface{ uint8 | uint16 }

func white[T sample]() T { return ^T(0) }

func isDeep[T sample]() bool { return int(white[T]()) > 255 }

// level scales a level from 0 to 255 to the range of T.
func level[T sample](of255 uint8) T { return T(of255) * (white[T]() / 255) }

// truncated rounds towards zero and clamps. x fits 32 bits.
func truncated[T sample](x float32) T { return T(min(max(int32(x), 0), int32(white[T]()))) }

// planes is an Image.
type planes[T sample] struct {
	size     image.Point
	channels [][]T
	// tables, if pending, are yet to be applied to the colours. A run of changes to levels costs one pass so.
	tables  [3][256]T
	pending bool
	// scratch is what is left of the caller's memory.
	scratch []byte
}

// ScratchBytes is the memory that Load needs: the planes, and a copy with the borders of a warp.
func ScratchBytes(size image.Point, pixelBytes int) int {
	bordered := (size.X + 2*maxTaps) * (size.Y + 2*maxTaps)
	return (size.X*size.Y+bordered)*pixelBytes + 8
}

// Load copies src to scratch, which is ScratchBytes long and holds the image from then on.
func Load(src resample.Image, scratch []byte) Image {
	if src.Deep {
		return load[uint16](src, scratch)
	}
	return load[uint8](src, scratch)
}

func load[T sample](src resample.Image, scratch []byte) *planes[T] {
	p := &planes[T]{size: src.Rect.Size(), channels: make([][]T, src.Channels), scratch: scratch}
	area := p.size.X * p.size.Y
	all := take[T](&p.scratch, area*src.Channels)
	for c := range p.channels {
		p.channels[c] = all[c*area:][:area]
	}
	if !src.Deep {
		splitters[src.Channels].Convert(bytesOf(all), src)
		return p
	}
	for y := range p.size.Y {
		row := samplesOf[T](src.Row(src.Rect.Min.Y + y))
		for i, value := range row {
			p.channels[i%src.Channels][y*p.size.X+i/src.Channels] = value
		}
	}
	return p
}

var splitters = [...]*resample.Converter{1: splitter(1), 3: splitter(3), 4: splitter(4)}

func splitter(channels int) *resample.Converter {
	return resample.NewConverter(resample.Uint8, channels, nil, nil, true)
}

func (p *planes[T]) colours() [][]T { return p.channels[:min(len(p.channels), 3)] }

func (p *planes[T]) row(plane []T, y int) []T { return plane[y*p.size.X:][:p.size.X] }

func (p *planes[T]) Plane(channel int) resample.Image {
	p.flush()
	pix := bytesOf(p.channels[channel])
	rect := image.Rectangle{Max: p.size}
	return resample.Image{Pix: pix, Stride: len(pix) / p.size.Y, Channels: 1, Rect: rect, Deep: isDeep[T]()}
}

func (p *planes[T]) Store(dst resample.Image) {
	p.flush()
	out := samplesOf[T](dst.Pix)
	step := len(p.channels)
	done := 0
	if step == 3 {
		done = interleaveVectors(out[:3*len(p.channels[0])], p.channels[0], p.channels[1], p.channels[2])
	}
	for c, plane := range p.channels {
		for i := done; i < len(plane); i++ {
			out[i*step+c] = plane[i]
		}
	}
}

// take cuts n elements of any content from memory.
func take[T sample](memory *[]byte, n int) []T {
	elements := samplesOf[T](*memory)[:n]
	*memory = (*memory)[len(bytesOf(elements)):]
	return elements
}

// samplesOf views bytes as numbers. All the processors that Batchwell runs on are little-endian.
func samplesOf[T sample](pix []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(pix))), len(pix)/int(unsafe.Sizeof(T(0))))
}

func bytesOf[T sample](samples []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(samples))), len(samples)*int(unsafe.Sizeof(T(0))))
}

package preview

import (
	"image"
	"image/color"

	"github.com/disintegration/imaging"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// oversampling is how many samples along each axis make one pixel of a thumbnail.
// Reading no more than that keeps a thumbnail's cost apart from its image's size.
const oversampling = 3

// pixels reads an image of any dtype and layout as levels from 0 to 255.
type pixels struct {
	data                    *tensor.Tensor
	size, padded            image.Point
	offset, channels        int
	down, across, toChannel int
	// A float's level is value*gain + bias.
	gain, bias [4]float64
}

// newPixels takes nil options for bare pixels.
func newPixels(a array, options *spec.Image) pixels {
	y := 0
	channel := 2
	if options != nil && options.Layout == "chw" {
		channel = 0
		y = 1
	}
	x := y + 1
	p := pixels{
		data: &a.data.Tensor, offset: a.offset, channels: 1, down: a.strides[y], across: a.strides[x],
		size: image.Pt(a.shape[x], a.shape[y]), padded: image.Pt(a.padded[x], a.padded[y]),
		gain: [4]float64{255, 255, 255, 255},
	}
	if len(a.shape) > 2 {
		p.channels = a.padded[channel]
		p.toChannel = a.strides[channel]
	}
	if options != nil {
		for c, std := range options.Std.Repeated(p.channels) {
			p.gain[c] *= std
		}
		for c, mean := range options.Mean.Repeated(p.channels) {
			p.bias[c] = 255 * mean
		}
	}
	return p
}

func (p *pixels) level(at, channel int) uint8 {
	at += channel * p.toChannel
	if p.data.DType == tensor.Uint8 {
		return p.data.Data[at]
	}
	if level := p.data.Float(at)*p.gain[channel] + p.bias[channel]; level > 0 {
		return uint8(min(level+0.5, 255))
	}
	return 0
}

func (p *pixels) at(x, y int) color.NRGBA {
	at := p.offset + y*p.down + x*p.across
	first := p.level(at, 0)
	if p.channels == 1 {
		return color.NRGBA{first, first, first, 255}
	}
	c := color.NRGBA{first, p.level(at, 1), p.level(at, 2), 255}
	if p.channels == 4 {
		c.A = p.level(at, 3)
	}
	return c
}

// sampler makes thumbnails, one at a time, in memory that it reuses.
type sampler struct {
	alloc   memory.Allocator
	scratch []byte
}

// thumbnail gives an image without its padding. It is valid until the sampler's next use.
func (s *sampler) thumbnail(p *pixels, scale float64) (*image.NRGBA, error) {
	size := scaled(p.size, scale)
	samples := scaled(p.size, min(oversampling*scale, 1))
	if scale > 1 {
		samples = size
	}
	if n := 4 * samples.X * samples.Y; n > len(s.scratch) {
		var err error
		s.scratch, err = s.alloc.Alloc(max(n, 2*len(s.scratch)))
		if err != nil {
			return nil, err
		}
	}
	sampled := imageIn(s.scratch, samples)
	sample(sampled, p.size, p.at)
	if samples == size {
		return sampled, nil
	}
	return imaging.Resize(sampled, size.X, size.Y, imaging.Box), nil
}

func imageIn(buffer []byte, size image.Point) *image.NRGBA {
	return &image.NRGBA{Pix: buffer[:4*size.X*size.Y], Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}
}

// sample fills dst with the nearest pixels of a source of the given size.
func sample(dst *image.NRGBA, source image.Point, at func(x, y int) color.NRGBA) {
	size := dst.Rect.Size()
	columns := make([]int, size.X)
	for x := range columns {
		columns[x] = (2*x + 1) * source.X / (2 * size.X)
	}
	for y := range size.Y {
		row := (2*y + 1) * source.Y / (2 * size.Y)
		for x, column := range columns {
			dst.SetNRGBA(x, y, at(column, row))
		}
	}
}

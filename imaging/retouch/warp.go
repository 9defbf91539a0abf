package retouch

import (
	"image"
	"math"

	"batchwell/imaging/resample"
)

// Warp follows torchvision: the filter sees black around the image, and the result then fades to the
// fill, if there is one, over the last pixel.
func (p *planes[T]) Warp(warp *Warp, filter resample.Filter) {
	p.flush()
	var fill [4]T
	if warp.Fill != nil {
		for c, of255 := range warp.Fill {
			fill[c] = level[T](of255)
		}
	}
	back := &warp.Backward
	shift := image.Pt(pixelOf(back[2]), pixelOf(back[5]))
	switch {
	case *back == Affine{1, 0, float64(shift.X), 0, 1, float64(shift.Y)}:
		p.shift(shift, fill)
	case filter == resample.Nearest:
		p.pickNearest(back, fill)
	default:
		p.interpolate(warp, tapsOf[filter], fill)
	}
}

func pixelOf(x float64) int { return int(min(max(x, math.MinInt32), math.MaxInt32)) }

// shift shows at each pixel the one that is so much further on.
func (p *planes[T]) shift(by image.Point, fill [4]T) {
	frame := image.Rectangle{Max: p.size}
	kept := frame.Intersect(frame.Sub(by))
	scratch := p.scratch
	src := take[T](&scratch, len(p.channels[0]))
	for c, plane := range p.channels {
		copy(src, plane)
		plane[0] = fill[c]
		for n := 1; n < len(plane); n *= 2 {
			copy(plane[n:], plane[:n])
		}
		for y := kept.Min.Y; y < kept.Max.Y; y++ {
			copy(p.row(plane, y)[kept.Min.X:kept.Max.X], p.row(src, y+by.Y)[kept.Min.X+by.X:])
		}
	}
}

func (p *planes[T]) pickNearest(back *Affine, fill [4]T) {
	frame := image.Rectangle{Max: p.size}
	sources := p.bordered(0, 0)
	places := make([]int, p.size.X)
	for y := range p.size.Y {
		for x := range places {
			from := back.Nearest(image.Pt(x, y))
			places[x] = -1
			if from.In(frame) {
				places[x] = from.Y*p.size.X + from.X
			}
		}
		for c, plane := range p.channels {
			pick(p.row(plane, y), sources[c], places, fill[c])
		}
	}
}

func pick[T sample](dst, src []T, places []int, fill T) {
	for i, place := range places[:len(dst)] {
		dst[i] = fill
		if place >= 0 {
			dst[i] = src[place]
		}
	}
}

// bordered copies the planes, with so many zeros before and after each row and column.
func (p *planes[T]) bordered(before, after int) (sources [4][]T) {
	scratch := p.scratch
	stride := before + p.size.X + after
	for c, plane := range p.channels {
		sources[c] = take[T](&scratch, stride*(before+p.size.Y+after))
		clear(sources[c])
		for y := range p.size.Y {
			copy(sources[c][(before+y)*stride+before:], p.row(plane, y))
		}
	}
	return sources
}

func (p *planes[T]) interpolate(warp *Warp, taps int, fill [4]T) {
	sources := p.bordered(taps-1, taps)
	segment := newSegment(p.size, taps, warp)
	for y := range p.size.Y {
		for x := 0; x < p.size.X; x += segmentPixels {
			pixels := min(segmentPixels, p.size.X-x)
			segment.aim(&warp.Backward, x, y)
			segment.locate(pixels)
			for c, plane := range p.channels {
				blend(p.row(plane, y)[x:][:pixels], sources[c], segment, float32(fill[c]))
			}
		}
	}
}

package resample

import (
	"encoding/binary"
	"image"
	"math"
)

// stripValues bounds the samples between the two passes, and the weights of the first, unless one column needs more.
const stripValues = 1 << 18

// deepResizer resizes 16-bit images, a strip of columns at a time. It has one portable path, in floating point.
// Conversions that look redundant forbid fusing, so every processor gives the same bytes.
type deepResizer struct {
	// halfway holds the rows of a strip after the horizontal pass, from the source's row top on.
	halfway []float32
	top     int
	starts  []int
	across  [][]float64
	down    []float64
	sums    []float64
}

// DeepScratchBytes bounds the memory that Resize takes for a deep image.
func DeepScratchBytes(op Op, channels int) int {
	x, y := op.axes()
	halfway := max(stripValues, op.From.Dy()*channels)
	weights := max(stripValues, x.maxTaps()) + y.maxTaps()
	return 4*halfway + 8*weights + 8*maxStripPixels*(channels+4)
}

func (d *deepResizer) resize(dst, src *Image, op *Op) {
	x, y := op.axes()
	top, bottom := y.needs(op.Window.Min.Y, op.Window.Max.Y)
	d.top = top
	width := min(max(stripValues/max((bottom-top)*src.Channels, x.maxTaps()), 1), maxStripPixels)
	for left := op.Window.Min.X; left < op.Window.Max.X; left += width {
		strip := image.Rect(left, op.Window.Min.Y, min(left+width, op.Window.Max.X), op.Window.Max.Y)
		d.starts = resized(d.starts, strip.Dx())
		d.across = resized(d.across, strip.Dx())
		for i := range d.across {
			d.starts[i], d.across[i] = x.shares(d.across[i], left+i)
		}
		samples := strip.Dx() * src.Channels
		d.halfway = resized(d.halfway, samples*(bottom-top))
		for row := top; row < bottom; row++ {
			d.filterRow(d.halfway[(row-top)*samples:], src, row, op.Antialias)
		}
		d.sums = resized(d.sums, samples)
		for row := strip.Min.Y; row < strip.Max.Y; row++ {
			d.filterColumns(y, row)
			at := op.place(image.Rect(strip.Min.X, row, strip.Max.X, row+1))
			d.store(dst.Pix[at.Y*dst.Stride+at.X*dst.PixelBytes():], dst.Channels, op.FlipX)
		}
	}
}

// shares gives the first source pixel of output i, and weights that add up to 1, in the storage given.
func (a axis) shares(storage []float64, i int) (start int, weights []float64) {
	start, end := a.span(i)
	weights = resized(storage, end-start)
	sum := a.weigh(weights, i, start)
	for j := range weights {
		weights[j] /= sum
	}
	return start, weights
}

// filterRow is the horizontal pass. Pillow clamps after it, and TensorFlow does not.
func (d *deepResizer) filterRow(dst []float32, src *Image, y int, clamps bool) {
	row := src.Row(y)
	pixelBytes := src.PixelBytes()
	for i, weights := range d.across {
		first := row[(d.starts[i]-src.Rect.Min.X)*pixelBytes:]
		for channel := range src.Channels {
			sum := 0.0
			for j, weight := range weights {
				sum += float64(weight * float64(binary.LittleEndian.Uint16(first[j*pixelBytes+2*channel:])))
			}
			if clamps {
				sum = clampDeep(sum)
			}
			dst[i*src.Channels+channel] = float32(sum)
		}
	}
}

// filterColumns is the vertical pass, for one output row.
func (d *deepResizer) filterColumns(y axis, output int) {
	var start int
	start, d.down = y.shares(d.down, output)
	clear(d.sums)
	for j, weight := range d.down {
		row := d.halfway[(start+j-d.top)*len(d.sums):][:len(d.sums)]
		for i, sample := range row {
			d.sums[i] += float64(weight * float64(sample))
		}
	}
}

func (d *deepResizer) store(dst []byte, channels int, mirrored bool) {
	for first := 0; first < len(d.sums); first += channels {
		to := first
		if mirrored {
			to = len(d.sums) - channels - first
		}
		for channel, sum := range d.sums[first:][:channels] {
			binary.LittleEndian.PutUint16(dst[2*(to+channel):], uint16(clampDeep(sum)+0.5))
		}
	}
}

func clampDeep(sample float64) float64 {
	switch {
	case sample < 0:
		return 0
	case sample > math.MaxUint16:
		return math.MaxUint16
	}
	return sample
}

// convertDeep is Convert for a 16-bit image, whose white is 65535.
func (c *Converter) convertDeep(dst []byte, src *Image) {
	size := c.element.Size()
	pixels := src.Rect.Dx() * src.Rect.Dy()
	for y := range src.Rect.Dy() {
		row := src.Row(src.Rect.Min.Y + y)
		for x := range src.Rect.Dx() {
			pixel := y*src.Rect.Dx() + x
			for channel := range c.channels {
				at := pixel*c.channels + channel
				if c.planar {
					at = channel*pixels + pixel
				}
				sample := int(binary.LittleEndian.Uint16(row[2*(x*c.channels+channel):]))
				putBits(dst[at*size:], c.element.bits(sample, math.MaxUint16, c.mean[channel], c.std[channel]), size)
			}
		}
	}
}

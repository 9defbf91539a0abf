package resample

import (
	"encoding/binary"
	"fmt"
	"math"
)

const (
	// runPixels is converted at a time.
	runPixels = 2048
	// period is a number of samples that is whole vectors and whole pixels.
	period = 3 * maxLanes
)

// Converter writes images in one element type and layout. It is immutable.
type Converter struct {
	element     Element
	channels    int
	planar      bool
	vectorBytes int
	// mean and std have a value for each channel.
	mean, std []float64
	// outputs has one entry for each plane, or one for all channels.
	outputs []normalization
	// extraction[c][i] shuffles channel c out of the i-th 16 bytes of 16 pixels.
	extraction [maxChannels][maxChannels][shuffleBytes]byte
}

// normalization maps a run of samples whose channels take turns.
type normalization struct {
	mean, std [period]float32
	values    [][256]uint64 // by channel: the bits of each result
}

// NewConverter makes floats as (x/255 - mean[c]) / std[c], with 0 and 1 for a
// nil mean and std; Uint8 only changes the layout. planar means chw. Each step
// rounds to float32, as in torchvision, except for Float64.
func NewConverter(e Element, channels int, mean, std []float64, planar bool) *Converter {
	c := &Converter{element: e, channels: channels, planar: planar && channels > 1, vectorBytes: chosen.vectorBytes}
	c.mean = perChannel(mean, channels, 0)
	c.std = perChannel(std, channels, 1)
	if !c.planar {
		c.outputs = []normalization{newNormalization(e, c.mean, c.std)}
		return c
	}
	for channel := range channels {
		c.outputs = append(c.outputs, newNormalization(e, c.mean[channel:channel+1], c.std[channel:channel+1]))
		for pixel := range shuffleBytes {
			for part := range channels {
				c.extraction[channel][part][pixel] = zeroByte
			}
			at := pixel*channels + channel
			c.extraction[channel][at/shuffleBytes][pixel] = byte(at % shuffleBytes)
		}
	}
	return c
}

// perChannel repeats a single value, or unset if there is none.
func perChannel(given []float64, channels int, unset float64) []float64 {
	values := make([]float64, channels)
	for i := range values {
		values[i] = unset
		if len(given) > 0 {
			values[i] = given[i%len(given)]
		}
	}
	return values
}

func newNormalization(e Element, mean, std []float64) normalization {
	n := normalization{values: make([][256]uint64, len(mean))}
	for i := range period {
		n.mean[i] = float32(mean[i%len(mean)])
		n.std[i] = float32(std[i%len(std)])
	}
	for channel := range n.values {
		for x := range n.values[channel] {
			n.values[channel][x] = e.bits(x, math.MaxUint8, mean[channel], std[channel])
		}
	}
	return n
}

// Element is the type that c writes.
func (c *Converter) Element() Element { return c.element }

// Planar says whether c writes several channels, one after another.
func (c *Converter) Planar() bool { return c.planar }

// ConvertPlane writes one channel of a planar result, from a dense image of that channel alone.
func (c *Converter) ConvertPlane(dst []byte, plane Image, channel int) {
	planeBytes := plane.Rect.Dx() * plane.Rect.Dy() * c.element.Size()
	single := Converter{
		element: c.element, channels: 1, vectorBytes: c.vectorBytes,
		mean: c.mean[channel:], std: c.std[channel:], outputs: c.outputs[channel:],
	}
	single.Convert(dst[channel*planeBytes:][:planeBytes], plane)
}

// Convert writes src to dst, which is dense, little-endian and of any alignment. A deep image needs a float element.
func (c *Converter) Convert(dst []byte, src Image) {
	if src.Rect.Empty() {
		return
	}
	width := src.Rect.Dx()
	height := src.Rect.Dy()
	size := c.element.Size()
	if src.Channels != c.channels || !src.wellFormed() || len(dst) < width*height*c.channels*size {
		const problem = "resample: cannot convert %v with %d channels into %d bytes"
		panic(fmt.Sprintf(problem, src.Rect, src.Channels, len(dst)))
	}
	if src.Deep {
		c.convertDeep(dst, &src)
		return
	}
	if src.Stride == width*c.channels {
		width *= height
		height = 1
	}
	var plane [runPixels]byte
	for y := range height {
		for x := 0; x < width; x += runPixels {
			pixels := min(runPixels, width-x)
			at := y*width + x
			run := src.from(x, y)[:pixels*c.channels]
			if !c.planar {
				c.normalize(dst[at*c.channels*size:], run, &c.outputs[0])
				continue
			}
			for channel := range c.outputs {
				c.extract(plane[:pixels], run, channel)
				c.normalize(dst[(channel*width*height+at)*size:], plane[:pixels], &c.outputs[channel])
			}
		}
	}
}

// extract copies one channel of src to dst.
func (c *Converter) extract(dst, src []byte, channel int) {
	for i := c.extractVectors(dst, src, channel); i < len(dst); i++ {
		dst[i] = src[i*c.channels+channel]
	}
}

func (c *Converter) normalize(dst, src []byte, n *normalization) {
	if c.element == Uint8 {
		copy(dst, src)
		return
	}
	done := c.normalizeVectors(dst, src, n)
	size := c.element.Size()
	step := len(n.values)
	if c.element == Float32 && step == 1 { // the usual output, worth a loop with no branch
		values := &n.values[0]
		for i := done; i < len(src); i++ {
			binary.LittleEndian.PutUint32(dst[4*i:4*i+4], uint32(values[src[i]]))
		}
		return
	}
	for channel := range n.values {
		values := &n.values[channel]
		for i := done + channel; i < len(src); i += step {
			putBits(dst[size*i:], values[src[i]], size)
		}
	}
}

package resample

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"
)

type conversion struct {
	src       Image
	element   Element
	mean, std []float64
	planar    bool
}

func drawConversion(t *rapid.T) conversion {
	channels := rapid.IntRange(1, 4).Draw(t, "channels")
	src := noise(drawSize(t, "size", rapid.IntRange(0, 4).Draw(t, "thin")), channels, rapid.Byte().Draw(t, "seed"))
	src.Rect.Max.X -= rapid.IntRange(0, min(src.Rect.Dx()-1, 2)).Draw(t, "gap")
	src.Pix = src.Pix[:len(src.Pix)-src.Stride+src.Rect.Dx()*channels]
	return conversion{
		src:     src,
		element: Element(rapid.IntRange(0, 4).Draw(t, "element")),
		mean:    rapid.SliceOfN(rapid.Float64Range(-1, 1), channels, channels).Draw(t, "mean"),
		std:     rapid.SliceOfN(rapid.Float64Range(0.01, 1000), channels, channels).Draw(t, "std"),
		planar:  rapid.Bool().Draw(t, "planar"),
	}
}

func (c conversion) bytes() int {
	return c.src.Rect.Dx() * c.src.Rect.Dy() * c.src.Channels * c.element.Size()
}

func (c conversion) run(k *kernels, dst []byte) []byte {
	converter := NewConverter(c.element, c.src.Channels, c.mean, c.std, c.planar)
	converter.vectorBytes = k.vectorBytes
	converter.Convert(dst, c.src)
	return dst
}

// read returns an element, and how far rounding to its type may have moved it.
func read(e Element, data []byte) (value, slack float64) {
	switch e {
	case Float16:
		value = float64(float16.Frombits(binary.LittleEndian.Uint16(data)).Float32())
		return value, math.Abs(value)/(1<<11) + 1e-7
	case BFloat16:
		value = float64(math.Float32frombits(uint32(binary.LittleEndian.Uint16(data)) << 16))
		return value, math.Abs(value)/(1<<8) + 1e-40
	case Float32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), 0
	case Float64:
		return math.Float64frombits(binary.LittleEndian.Uint64(data)), 0
	}
	return float64(data[0]), 0
}

func (c conversion) formula(x byte, channel int) float64 {
	switch c.element {
	case Uint8:
		return float64(x)
	case Float64:
		return (float64(x)/255 - c.mean[channel]) / c.std[channel]
	}
	return float64((float32(x)/255 - float32(c.mean[channel])) / float32(c.std[channel]))
}

func TestPortableConversionFollowsTheFormula(t *testing.T) {
	checkOften(t, func(t *rapid.T) {
		c := drawConversion(t)
		dst := c.run(&portable, make([]byte, c.bytes()))
		width := c.src.Rect.Dx()
		pixels := width * c.src.Rect.Dy()
		for pixel := range pixels {
			for channel, x := range c.src.pixel(pixel%width, pixel/width) {
				at := pixel*c.src.Channels + channel
				if c.planar {
					at = channel*pixels + pixel
				}
				got, slack := read(c.element, dst[at*c.element.Size():])
				if math.Abs(got-c.formula(x, channel)) > slack {
					t.Fatalf("pixel %d, channel %d: %d became %v, want %v", pixel, channel, x, got,
						c.formula(x, channel))
				}
			}
		}
	})
}

func TestEveryPathConvertsLikePortable(t *testing.T) {
	checkOften(t, func(t *rapid.T) {
		c := drawConversion(t)
		want := c.run(&portable, make([]byte, c.bytes()))
		for _, k := range available {
			if misaligned := make([]byte, 1+c.bytes())[1:]; !bytes.Equal(c.run(k, misaligned), want) {
				t.Fatalf("%s differs", k.name)
			}
		}
	})
}

func TestWithoutMeanAndStdEveryLevelIsExactlyOver255(t *testing.T) {
	c := conversion{src: blank(image.Pt(256, 3), 1), element: Float32}
	for i := range c.src.Pix {
		c.src.Pix[i] = byte(i)
	}
	for _, k := range available {
		dst := c.run(k, make([]byte, c.bytes()))
		for i, x := range c.src.Pix {
			if got, _ := read(Float32, dst[4*i:]); got != float64(float32(x)/255) {
				t.Fatalf("%s: %d became %v", k.name, x, got)
			}
		}
	}
}

// Package segmentation draws COCO's polygons and run lengths, to the pixel as pycocotools does.
package segmentation

import "image"

// Canvas holds one object at a time, as 1 on 0.
type Canvas struct {
	pixels *image.Alpha
	// crossings has a 1 where a polygon's edge passes above a pixel's centre. It is clear between polygons.
	crossings *image.Alpha
	painted   image.Rectangle
}

// CanvasBytes is the memory that NewCanvas needs.
func CanvasBytes(size image.Point) int { return 2 * size.X * size.Y }

// NewCanvas makes an empty canvas in memory of any content.
func NewCanvas(size image.Point, memory []byte) *Canvas {
	clear(memory)
	frame := image.Rectangle{Max: size}
	half := size.X * size.Y
	return &Canvas{
		pixels:    &image.Alpha{Pix: memory[:half], Stride: size.X, Rect: frame},
		crossings: &image.Alpha{Pix: memory[half:], Stride: size.X, Rect: frame},
	}
}

// Object is a part of the canvas that holds all that is drawn.
func (c *Canvas) Object() *image.Alpha { return c.pixels.SubImage(c.painted).(*image.Alpha) }

// Clear readies the canvas for the next object.
func (c *Canvas) Clear() {
	for y := c.painted.Min.Y; y < c.painted.Max.Y; y++ {
		clear(rowOf(c.pixels, c.painted, y))
	}
	c.painted = image.Rectangle{}
}

func rowOf(m *image.Alpha, within image.Rectangle, y int) []byte {
	return m.Pix[y*m.Stride:][within.Min.X:within.Max.X]
}

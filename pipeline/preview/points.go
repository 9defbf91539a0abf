package preview

import (
	"image"
	"image/color"
	"image/draw"
)

const (
	maxPoints   = 512
	pointRadius = 2
)

// Point is a visible keypoint, in pixels of the served image.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	// Number is the point's place in its object. It decides the colour, so that a swap of left and right shows.
	Number int   `json:"number"`
	Color  Color `json:"color"`
}

// appendPoints takes the points of one object, or of each in a list.
func (f *feature) appendPoints(points []Point, value array, size image.Point) []Point {
	rank := len(value.shape)
	last := value.shape[rank-1]
	if rank == 3 || rank == 2 && last > 3 {
		for i := range value.shape[0] {
			points = f.appendPoints(points, value.row(i), size)
		}
		return points
	}
	width := min(last, 3)
	for number := 0; number*width < value.shape.Elements() && len(points) < maxPoints; number++ {
		at := value.offset + number*width
		p := Point{value.data.Float(at), value.data.Float(at + 1), number, palette[number%len(palette)]}
		if f.Keypoints.Normalized {
			p.X *= float64(size.X)
			p.Y *= float64(size.Y)
		}
		visible := width == 2 || value.data.Float(at+2) > 0
		if visible && p.X >= 0 && p.X <= float64(size.X) && p.Y >= 0 && p.Y <= float64(size.Y) {
			points = append(points, p)
		}
	}
	return points
}

func (p Point) draw(dst draw.Image, scale float64) {
	centre := image.Pt(int(p.X*scale), int(p.Y*scale))
	dot := image.Rectangle{centre, centre.Add(image.Pt(1, 1))}.Inset(-pointRadius)
	fill(dst, dot.Inset(-1), color.Black)
	fill(dst, dot, p.Color.with(255))
}

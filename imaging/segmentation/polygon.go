package segmentation

import (
	"fmt"
	"image"
	"math"
	"sort"
)

const (
	// Edges are traced on a grid that has so many points to a pixel.
	fine = 5
	// farthest keeps the grid's coordinates within 32 bits, as pycocotools has them.
	farthest = 1e8
)

// Polygon adds the inside of a polygon, whose corners are x and y in turn.
func (c *Canvas) Polygon(corners []float64) error {
	if len(corners)%2 != 0 {
		return fmt.Errorf("a polygon has %d numbers, but each corner takes two", len(corners))
	}
	for _, coordinate := range corners {
		if math.IsNaN(coordinate) || math.Abs(coordinate) > farthest {
			return fmt.Errorf("a polygon has the coordinate %v", coordinate)
		}
	}
	var crossed image.Rectangle
	for i := 0; i < len(corners); i += 2 {
		next := (i + 2) % len(corners)
		crossed = crossed.Union(c.cross(onGrid(corners[i:]), onGrid(corners[next:])))
	}
	c.fill(crossed.Intersect(c.pixels.Rect))
	return nil
}

func onGrid(corner []float64) image.Point {
	return image.Pt(round(float64(fine*corner[0])), round(float64(fine*corner[1])))
}

// round goes towards zero below -0.5, as pycocotools does.
func round(x float64) int { return int(x + 0.5) }

// cross marks where an edge passes the middle of each column, and gives the bounds of the marks.
func (c *Canvas) cross(from, to image.Point) (marked image.Rectangle) {
	size := c.pixels.Rect.Max
	for column := max(min(from.X, to.X)/fine, 0); column < size.X; column++ {
		left := column*fine + fine/2
		if left >= max(from.X, to.X) {
			break
		}
		if left < min(from.X, to.X) {
			continue
		}
		height := heightAt(from, to, left)
		row := min(max(height+fine/2, 0)/fine, size.Y)
		marked = marked.Union(image.Rect(column, row, column+1, row+1))
		if row < size.Y {
			c.crossings.Pix[row*size.X+column] ^= 1
		}
	}
	return marked
}

// heightAt is the upper end of the step in which an edge goes between the grid's columns left and left+1.
// An edge is traced along its longer side, from its lower coordinate. The conversions forbid fusing.
func heightAt(from, to image.Point, left int) int {
	steep := math.Abs(float64(to.X-from.X)) < math.Abs(float64(to.Y-from.Y))
	if steep && from.Y > to.Y || !steep && from.X > to.X {
		from, to = to, from
	}
	way := to.Sub(from)
	if !steep {
		slope := float64(way.Y) / float64(way.X)
		y := func(x int) int { return round(float64(from.Y) + float64(slope*float64(x-from.X))) }
		return min(y(left), y(left+1))
	}
	slope := float64(way.X) / float64(way.Y)
	passed := func(steps int) bool {
		x := round(float64(from.X) + float64(slope*float64(steps+1)))
		return (x > left) == (way.X > 0)
	}
	return from.Y + sort.Search(way.Y, passed)
}

// fill paints the pixels that have an odd number of crossings above them, and clears the crossings.
func (c *Canvas) fill(crossed image.Rectangle) {
	inside := make([]byte, crossed.Dx())
	for y := crossed.Min.Y; y < crossed.Max.Y; y++ {
		crossings := rowOf(c.crossings, crossed, y)
		pixels := rowOf(c.pixels, crossed, y)
		for x, crossing := range crossings {
			inside[x] ^= crossing
			pixels[x] |= inside[x]
		}
		clear(crossings)
	}
	c.painted = c.painted.Union(crossed)
}

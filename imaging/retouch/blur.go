package retouch

import (
	"image"

	"batchwell/imaging/exact"
)

func (p *planes[T]) Blur(kernel image.Point, sigma float64) {
	across := gaussian[T](kernel.X/2, sigma)
	down := gaussian[T](kernel.Y/2, sigma)
	if len(across) == 1 && len(down) == 1 {
		return
	}
	p.flush()
	scratch := p.scratch
	src := take[T](&scratch, len(p.channels[0]))
	radius := len(across) - 1
	line := make([]float32, p.size.X+2*radius)
	middle := line[radius:][:p.size.X]
	rows := make([][2]int, len(down))
	for _, plane := range p.channels {
		copy(src, plane)
		for y := range p.size.Y {
			for k := range rows {
				rows[k] = [2]int{mirrored(y-k, p.size.Y) * p.size.X, mirrored(y+k, p.size.Y) * p.size.X}
			}
			blurDown(middle, src, rows, down)
			for k := 1; k <= radius; k++ {
				line[radius-k] = middle[mirrored(-k, p.size.X)]
				line[radius+p.size.X-1+k] = middle[mirrored(p.size.X-1+k, p.size.X)]
			}
			blurAcross(p.row(plane, y), line, across)
		}
	}
}

// gaussian gives the weight of the two pixels at each distance; the middle pixel counts as two. It leaves
// out the far ones that together could not move the result by a quarter of a level.
func gaussian[T sample](radius int, sigma float64) []float32 {
	heights := make([]float64, radius+1)
	heights[0] = 0.5
	sum := heights[0]
	for k := 1; k <= radius; k++ {
		z := float64(k) / sigma
		heights[k] = exact.Exp(-z * z / 2)
		sum += heights[k]
	}
	negligible := sum / (4 * float64(white[T]()))
	for heights[radius] < negligible {
		negligible -= heights[radius]
		sum -= heights[radius]
		radius--
	}
	weights := make([]float32, radius+1)
	for k := range weights {
		weights[k] = float32(heights[k] / (2 * sum))
	}
	return weights
}

// mirrored reflects i into a length, without repeating the pixel at the edge.
func mirrored(i, length int) int {
	if 0 <= i && i < length {
		return i
	}
	if length == 1 {
		return 0
	}
	period := 2 * (length - 1)
	i = max(i, -i) % period
	return min(i, period-i)
}

// blurDown weighs the pairs of rows that begin at these places in src.
func blurDown[T sample](dst []float32, src []T, rows [][2]int, weights []float32) {
	done := blurDownVectors(dst, src, rows, weights)
	dst = dst[done:]
	if len(dst) == 0 {
		return
	}
	clear(dst)
	for k, weight := range weights {
		above := src[rows[k][0]+done:][:len(dst)]
		below := src[rows[k][1]+done:][:len(dst)]
		for i := range dst {
			dst[i] += float32(float32(int32(above[i])+int32(below[i])) * weight)
		}
	}
}

// blurAcross reads a line that is longer than dst by the radius at each end.
func blurAcross[T sample](dst []T, line, weights []float32) {
	radius := len(weights) - 1
	var storage [256]float32
	for done := blurAcrossVectors(dst, line, weights); done < len(dst); done += len(storage) {
		sums := storage[:min(len(storage), len(dst)-done)]
		for i := range sums {
			sums[i] = 0.5
		}
		for k, weight := range weights {
			left := line[done+radius-k:][:len(sums)]
			right := line[done+radius+k:][:len(sums)]
			for i := range sums {
				sums[i] += float32((left[i] + right[i]) * weight)
			}
		}
		for i, sum := range sums {
			dst[done+i] = truncated[T](sum)
		}
	}
}

// Sharpen moves each pixel away from a smoothed copy. Those on the edge stay.
func (p *planes[T]) Sharpen(factor float64) {
	if p.size.X < 3 {
		return
	}
	p.flush()
	scratch := p.scratch
	src := take[T](&scratch, len(p.channels[0]))
	for _, plane := range p.colours() {
		copy(src, plane)
		for y := 1; y < p.size.Y-1; y++ {
			sharpenRow(p.row(plane, y)[1:p.size.X-1], src[(y-1)*p.size.X:][:3*p.size.X], float32(1-factor))
		}
	}
}

// sharpenRow reads three rows, each two pixels longer than dst.
func sharpenRow[T sample](dst, rows []T, smoothness float32) {
	width := len(dst) + 2
	column := func(x int) int32 { return int32(rows[x]) + int32(rows[width+x]) + int32(rows[2*width+x]) }
	for i := sharpenVectors(dst, rows, smoothness); i < len(dst); i++ {
		own := int32(rows[width+i+1])
		sum := column(i) + column(i+1) + column(i+2) + 4*own
		smooth := int32(float32(float32(sum)*(1.0/13)) + 0.5)
		dst[i] = truncated[T](float32(own) + float32(float32(smooth-own)*smoothness))
	}
}

package resample

import "image"

const (
	shuffleBytes   = 16
	maxStripPixels = 4096
)

// picker does what needs no arithmetic: nearest sampling, crops and flips.
type picker struct {
	job      pickJob
	spareRow []byte
}

func (r *Resampler) pick(dst, src *Image, op *Op) {
	x, y := op.axes()
	copies := x.in == x.out && !op.FlipX
	for left := op.Window.Min.X; left < op.Window.Max.X; left += maxStripPixels {
		strip := image.Rect(left, op.Window.Min.Y, min(left+maxStripPixels, op.Window.Max.X), op.Window.Max.Y)
		start, end := x.needs(strip.Min.X, strip.Max.X)
		if !copies {
			r.job.plan(x, strip, src.Channels, op.FlipX)
		}
		column := op.place(strip).X
		picked := -1
		for i := range strip.Dy() {
			from := y.nearest(strip.Min.Y + i)
			row := src.from(start-src.Rect.Min.X, from-src.Rect.Min.Y)
			if !copies && from != picked {
				r.job.src = readable(row, (end-start)*src.Channels+shuffleBytes, &r.spareRow)
				r.job.prefetch = (y.nearest(strip.Min.Y+i+4) - from) * src.Stride
				r.kernels.pick(&r.job)
				r.job.src = nil
				picked = from
			}
			if !copies {
				row = r.job.dst
			}
			if op.FlipY {
				i = strip.Dy() - 1 - i
			}
			copy(dst.from(column, i)[:strip.Dx()*src.Channels], row)
		}
	}
}

// plan divides a strip's row into shuffles, each with as many pixels as one
// load and one store hold.
func (j *pickJob) plan(x axis, strip image.Rectangle, channels int, flip bool) {
	origin := x.nearest(strip.Min.X)
	most := shuffleBytes / channels
	j.dst = resized(j.dst, strip.Dx()*channels+shuffleBytes)
	j.shuffles = j.shuffles[:0]
	var current *shuffle
	filled := 0
	for i := range strip.Dx() {
		output := strip.Min.X + i
		if flip {
			output = strip.Max.X - 1 - i
		}
		pixel := x.nearest(output) - origin
		from := pixel * channels
		if current == nil || filled == most*channels || from < current.from ||
			from+channels > current.from+shuffleBytes {
			if flip {
				pixel = max(pixel+1-most, 0)
			}
			j.shuffles = append(j.shuffles, shuffle{from: pixel * channels, to: i * channels})
			current = &j.shuffles[len(j.shuffles)-1]
			filled = 0
		}
		for channel := range channels {
			current.order[filled] = byte(from - current.from + channel)
			filled++
		}
		current.length = filled
	}
}

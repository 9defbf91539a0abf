package resample

import "image"

const (
	maxStretch  = 4096
	stageFactor = 64
)

// extreme reports whether one output's weights and rows would take too much memory.
func (a axis) extreme() bool { return a.stretch() > maxStretch }

// staged is the length after averaging about stageFactor pixels into one. As a
// multiple of the output's length it keeps the borders between outputs in place.
func (a axis) staged() int { return a.out * (a.in / a.out / stageFactor) }

// resizeInStages first averages an extreme axis down, to a size still so far
// above the output's that the filter cannot tell.
func (r *Resampler) resizeInStages(dst, src Image, op Op) {
	stage := Op{From: op.From, To: op.From.Size(), Window: op.Needs(), Filter: Area, Antialias: true}
	x, y := op.axes()
	if x.extreme() {
		stage.To.X = x.staged()
		stage.Window.Max.X = x.staged()
	} else {
		stage.To.Y = y.staged()
		stage.Window.Max.Y = y.staged()
	}
	between := Image{Stride: stage.Window.Dx() * src.Channels, Channels: src.Channels, Rect: stage.Window}
	between.Pix = make([]byte, between.Stride*between.Rect.Dy())
	r.Resize(between, src, stage)
	op.From = image.Rectangle{Max: stage.To}
	r.Resize(dst, between, op)
}

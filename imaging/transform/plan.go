package transform

import (
	"image"

	"batchwell/imaging/retouch"
)

// Kind is what a step does.
type Kind uint8

// The kinds. All but Pixels and Erase are geometry, which boxes and masks follow.
const (
	Scale  Kind = iota
	Window      // a crop, a border, or one on each axis
	FlipX
	FlipY
	Warp // keeps the size, and mixes the axes
	Pixels
	Erase // only at the end
)

// Step is one simple operation, from an image of the size From to one of the size To.
type Step struct {
	Kind     Kind
	From, To image.Point
	// Corner is where a window starts; what it holds outside the image is Fill.
	Corner image.Point
	Fill   Colour
	// Warp is the mapping of a Warp step.
	Warp *retouch.Warp
	// Change is the work of a Pixels step.
	Change func(retouch.Image)
	// Patch is what an Erase step overwrites.
	Patch *Patch
}

// Patch is a rectangle of the output, and what it gets after mean and std.
type Patch struct {
	Area image.Rectangle
	// Values has one for all channels or one for each. If it is nil they are drawn from Noise.
	Values []float64
	Noise  Random
}

// Colour is a level from 0 to 255 for each channel.
type Colour [4]uint8

// Plan is the steps for one image.
type Plan struct {
	// Source is the image's size before the steps.
	Source image.Point
	Steps  []Step
}

// SizeAfter is the image's size after this many steps.
func (p *Plan) SizeAfter(steps int) image.Point {
	if steps == 0 {
		return p.Source
	}
	return p.Steps[steps-1].To
}

// Size is the image's size after the steps so far.
func (p *Plan) Size() image.Point { return p.SizeAfter(len(p.Steps)) }

// Scale resamples the image with its feature's filter.
func (p *Plan) Scale(to image.Point) {
	if to != p.Size() {
		p.add(Step{Kind: Scale, To: to})
	}
}

// Window takes a rectangle, which may reach outside the image.
func (p *Plan) Window(corner, size image.Point, fill Colour) {
	if size != p.Size() || corner != (image.Point{}) {
		p.add(Step{Kind: Window, To: size, Corner: corner, Fill: fill})
	}
}

// FlipX mirrors left to right.
func (p *Plan) FlipX() { p.add(Step{Kind: FlipX, To: p.Size()}) }

// FlipY mirrors top to bottom.
func (p *Plan) FlipY() { p.add(Step{Kind: FlipY, To: p.Size()}) }

// Warp moves the image within its frame, with its feature's filter.
func (p *Plan) Warp(warp *retouch.Warp) { p.add(Step{Kind: Warp, To: p.Size(), Warp: warp}) }

// Pixels changes the whole image, as it is by then.
func (p *Plan) Pixels(change func(retouch.Image)) {
	p.add(Step{Kind: Pixels, To: p.Size(), Change: change})
}

// Erase overwrites a part of the output.
func (p *Plan) Erase(patch *Patch) { p.add(Step{Kind: Erase, To: p.Size(), Patch: patch}) }

func (p *Plan) add(step Step) {
	step.From = p.Size()
	p.Steps = append(p.Steps, step)
}

package imaging

import (
	"image"

	"batchwell/imaging/resample"
	"batchwell/imaging/retouch"
	"batchwell/imaging/transform"
)

// Source is all that a plan needs to know of an image.
type Source struct {
	// Size is the size after Orientation.
	Size image.Point
	// Orientation is the EXIF value that is applied: 1 unless the recipe is upright.
	Orientation uint8
	// Unturned is true if the file has an EXIF orientation that is not applied.
	Unturned bool
	// SixteenBits is true if the file has more than 8 bits a sample.
	SixteenBits bool
}

// Plan is what is done to one image.
type Plan struct {
	recipe  *Recipe
	source  Source
	planned transform.Plan
	// leading counts the steps of the recipe's leading transforms.
	leading int
}

// Plan fills p, reusing its storage. The result depends only on the recipe, source and draw.
func (r *Recipe) Plan(p *Plan, source Source, draw uint64) error {
	*p = Plan{recipe: r, source: source, planned: transform.Plan{Source: source.Size, Steps: p.planned.Steps[:0]}}
	seeds := transform.Random(draw)
	for i, t := range r.options.Transforms {
		// Each transform has its own generator, so images of different sizes that share a draw flip together.
		var random transform.Random
		if r.traits[i].Random {
			random = seeds.Split()
		}
		before := len(p.steps())
		t.Plan(&p.planned, random)
		for _, step := range p.steps()[before:] {
			if err := r.checkPixels(step.To, "a transform would make the image"); err != nil {
				return err
			}
		}
		if i < r.leading {
			p.leading = len(p.steps())
		}
	}
	return nil
}

func (p *Plan) steps() []transform.Step { return p.planned.Steps }

// Size is the size of the result.
func (p *Plan) Size() image.Point { return p.planned.Size() }

func (p *Plan) preparedSize() image.Point { return p.planned.SizeAfter(p.leading) }

func (p *Plan) orientation() orientation { return orientation(p.source.Orientation) }

func (p *Plan) storedSize() image.Point { return p.orientation().size(p.source.Size) }

// pixel is the layout of the image from its decoder to its last transform.
func (p *Plan) pixel() pixelLayout {
	return pixelLayout{channels: p.recipe.options.Channels, deep: p.recipe.IsDeep(p.source)}
}

// Bytes is the length of what Renderer.Render and Renderer.Finish write.
func (p *Plan) Bytes() int {
	options := &p.recipe.options
	return int(area(p.Size())) * options.Channels * options.Element.Size()
}

// PreparedBytes is the length of what Renderer.Prepare writes.
func (p *Plan) PreparedBytes() int { return p.pixel().bytesOf(p.preparedSize()) }

// ScratchBytes bounds the memory of the images between the decoded one and the result.
func (p *Plan) ScratchBytes() int64 {
	var storage [4]pass
	var between, halfway, planes int
	pixel := p.pixel()
	passes := p.recipe.fold(storage[:0], p.source.Size, p.steps())
	for i, pass := range passes {
		if i < len(passes)-1 || p.recipe.converter != nil || len(pass.edits) > 0 {
			between = max(between, pixel.bytesOf(pass.canvas))
		}
		if len(pass.edits) > 0 {
			planes = max(planes, retouch.ScratchBytes(pass.canvas, pixel.bytes()))
		}
		switch {
		case pixel.deep:
			halfway = max(halfway, resample.DeepScratchBytes(pass.op, pixel.channels))
		case pass.scales():
			halfway = max(halfway, pixel.bytesOf(image.Pt(pass.op.To.X, pass.op.From.Dy())))
		}
	}
	return int64(min(len(passes), 2)*between + halfway + planes)
}

// Geometry gives the source's height and width, then scale y, x and offset y, x,
// such that result = source*scale + offset in pixels. A flip makes the scale negative.
func (p *Plan) Geometry() [6]float32 {
	scaleX, offsetX := p.affine(horizontal)
	scaleY, offsetY := p.affine(vertical)
	return [6]float32{
		float32(p.source.Size.Y), float32(p.source.Size.X),
		float32(scaleY), float32(scaleX), float32(offsetY), float32(offsetX),
	}
}

func (p *Plan) affine(a axis) (scale, offset float64) {
	length := float64(a.of(p.source.Size))
	whole := span{0, length}
	for _, step := range p.steps() {
		whole = a.move(step).forwardSpan(whole)
	}
	return (whole.end - whole.start) / length, whole.start
}

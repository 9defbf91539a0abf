package imaging

import "image"

// Source is all that a plan needs to know of an image.
type Source struct {
	// Size is the size after Orientation.
	Size image.Point
	// Orientation is the EXIF value that is applied: 1 unless the recipe is upright.
	Orientation uint8
}

// Plan is the geometry of one image, as a list of simple steps.
type Plan struct {
	recipe *Recipe
	source Source
	steps  []step
	// leading counts the steps of the recipe's leading transforms.
	leading int
}

type stepKind uint8

const (
	scaleStep  stepKind = iota
	windowStep          // a crop, a border, or one on each axis
	flipXStep
	flipYStep
)

type step struct {
	kind     stepKind
	from, to image.Point
	// corner is where a window starts; what it holds outside the image is fill.
	corner image.Point
	fill   [4]uint8
}

// Plan fills p, reusing its storage. The result depends only on the recipe, src and draw.
func (r *Recipe) Plan(p *Plan, src Source, draw uint64) error {
	*p = Plan{recipe: r, source: src, steps: p.steps[:0]}
	seeds := dice(draw)
	for i, t := range r.options.Transforms {
		// Each transform has its own dice, so images of different sizes that share a draw flip together.
		var d dice
		if t.random() {
			d = dice(seeds.next())
		}
		planned := len(p.steps)
		t.plan(p, d)
		for _, s := range p.steps[planned:] {
			if err := r.checkPixels(s.to, "a transform would make the image"); err != nil {
				return err
			}
		}
		if i < r.leading {
			p.leading = len(p.steps)
		}
	}
	return nil
}

func (p *Plan) scale(to image.Point) {
	if from := p.Size(); to != from {
		p.steps = append(p.steps, step{kind: scaleStep, from: from, to: to})
	}
}

func (p *Plan) window(corner, size image.Point, fill [4]uint8) {
	if from := p.Size(); size != from || corner != (image.Point{}) {
		p.steps = append(p.steps, step{kind: windowStep, from: from, to: size, corner: corner, fill: fill})
	}
}

func (p *Plan) flip(vertical bool) {
	s := step{kind: flipXStep, from: p.Size(), to: p.Size()}
	if vertical {
		s.kind = flipYStep
	}
	p.steps = append(p.steps, s)
}

func (p *Plan) sizeAfter(steps int) image.Point {
	if steps == 0 {
		return p.source.Size
	}
	return p.steps[steps-1].to
}

// Size is the size of the result.
func (p *Plan) Size() image.Point { return p.sizeAfter(len(p.steps)) }

// Bytes is the length of what Renderer.Render and Renderer.Finish write.
func (p *Plan) Bytes() int {
	return p.bytesOf(p.Size()) * elementBytes[p.recipe.options.Element]
}

// PreparedBytes is the length of what Renderer.Prepare writes.
func (p *Plan) PreparedBytes() int { return p.bytesOf(p.sizeAfter(p.leading)) }

func (p *Plan) bytesOf(size image.Point) int { return size.X * size.Y * p.recipe.options.Channels }

// ScratchBytes bounds the memory of the images between the decoded one and the result.
func (p *Plan) ScratchBytes() int64 {
	var storage [4]pass
	var between, halfway int
	passes := p.recipe.fold(storage[:0], p.source.Size, p.steps)
	for i, pass := range passes {
		if i < len(passes)-1 || p.recipe.converter != nil {
			between = max(between, p.bytesOf(pass.canvas))
		}
		if pass.scales() {
			halfway = max(halfway, p.bytesOf(image.Pt(pass.op.To.X, pass.op.From.Dy())))
		}
	}
	return int64(min(len(passes), 2)*between + halfway)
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
	start, end := 0.0, float64(a.of(p.source.Size))
	for _, s := range p.steps {
		start, end = s.along(a).forward(start), s.along(a).forward(end)
	}
	return (end - start) / float64(a.of(p.source.Size)), start
}

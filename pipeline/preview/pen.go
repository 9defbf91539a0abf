package preview

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	fontSize   = 12
	lineHeight = 15
	baseline   = 11
	tagMargin  = 3
)

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		panic(err) // The font is compiled in.
	}
	return parsed
})

// pen writes single lines. It belongs to one goroutine.
type pen struct{ face font.Face }

func newPen() *pen {
	options := &opentype.FaceOptions{Size: fontSize, DPI: 72, Hinting: font.HintingFull}
	face, _ := opentype.NewFace(typeface(), options) // It never fails.
	return &pen{face}
}

// fit makes text one line of at most width pixels.
func (p *pen) fit(text string, width int) string {
	text = strings.Join(strings.Fields(text), " ")
	if font.MeasureString(p.face, text).Ceil() <= width {
		return text
	}
	room := fixed.I(width) - font.MeasureString(p.face, "…")
	for i, r := range text {
		advance, _ := p.face.GlyphAdvance(r)
		room -= advance
		if room < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

func (p *pen) write(dst draw.Image, corner image.Point, width int, text string, ink color.Color) {
	drawer := font.Drawer{Dst: dst, Src: image.NewUniform(ink), Face: p.face, Dot: fixed.P(corner.X, corner.Y+baseline)}
	drawer.DrawString(p.fit(text, width))
}

// tag writes a box's label above its corner, moved as far as it takes to be on the image.
func (p *pen) tag(dst draw.Image, corner image.Point, label string, background color.Color) {
	width := dst.Bounds().Dx()
	label = p.fit(label, width-2*tagMargin)
	if label == "" {
		return
	}
	size := image.Pt(font.MeasureString(p.face, label).Ceil()+2*tagMargin, lineHeight)
	corner = image.Pt(max(min(corner.X, width-size.X), 0), max(corner.Y-lineHeight, 0))
	fill(dst, image.Rectangle{corner, corner.Add(size)}, background)
	p.write(dst, corner.Add(image.Pt(tagMargin, 0)), size.X, label, color.Black)
}

func fill(dst draw.Image, area image.Rectangle, c color.Color) {
	draw.Draw(dst, area, image.NewUniform(c), image.Point{}, draw.Src)
}

// outline draws just inside area.
func outline(dst draw.Image, area image.Rectangle, c color.Color) {
	inner := area.Size().Sub(image.Pt(borderWidth, borderWidth))
	for _, shift := range []image.Point{{inner.X, 0}, {-inner.X, 0}, {0, inner.Y}, {0, -inner.Y}} {
		fill(dst, area.Intersect(area.Add(shift)), c)
	}
}

package preview

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net"
	"strings"

	"github.com/disintegration/imaging"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

const (
	maxTiles = 256
	// Smaller images are enlarged a whole number of times, up to minCell.
	minCell     = 128
	minSheet    = 420
	gap         = 10
	titleHeight = gap + lineHeight + gap
	// captionHeight has room for two lines.
	captionHeight = 2*lineHeight + 4
	maxCaptions   = 4
	borderWidth   = 2
)

var (
	paper  = color.NRGBA{0x16, 0x19, 0x1f, 255}
	stripe = color.NRGBA{0x70, 0x78, 0x88, 255}
	bright = color.NRGBA{0xee, 0xf0, 0xf4, 255}
	faint  = color.NRGBA{0x9c, 0xa4, 0xb2, 255}
)

// grid places a sheet's tiles.
type grid struct {
	columns, rows, side int
	cell                image.Point
}

func newGrid(pictures []picture) grid {
	g := grid{columns: gridColumns(len(pictures)), side: sideFor(len(pictures)), cell: image.Pt(minCell, 0)}
	g.rows = (len(pictures) + g.columns - 1) / g.columns
	for i := range pictures {
		size := scaled(pictures[i].pixels.padded, g.scale(&pictures[i]))
		g.cell = image.Pt(max(g.cell.X, size.X), max(g.cell.Y, size.Y))
	}
	return g
}

func (g grid) scale(p *picture) float64 {
	return max(shrinkage(p.pixels.padded, g.side), float64(minCell/longest(p.pixels.padded)))
}

func (g grid) corner(column, row int) image.Point {
	return image.Pt(gap+column*(g.cell.X+gap), titleHeight+row*(g.cell.Y+captionHeight+gap))
}

func (g grid) size() image.Point {
	end := g.corner(g.columns, g.rows)
	return image.Pt(max(end.X, minSheet), end.Y)
}

// Sheet draws a batch as a PNG, in buffers from alloc.
func (v *Viewer) Sheet(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error) {
	pictures := v.pictures(b, entriesOf(b), maxTiles)
	entries := entriesOf(b)
	g := newGrid(pictures)
	writer := newPen()
	thumbnails := sampler{alloc: alloc}
	buffer, err := alloc.Alloc(4 * g.size().X * g.size().Y)
	if err != nil {
		return nil, err
	}
	// The sheet is opaque, so its bytes are also those of an RGBA, on which drawing is fast.
	sheet := (*image.RGBA)(imageIn(buffer, g.size()))
	fill(sheet, sheet.Rect, paper)
	writer.write(sheet, image.Pt(gap, gap), sheet.Rect.Dx()-2*gap, title(b, len(entries), pictures), bright)

	captions := v.captionsOf(b, entries[:min(len(entries), maxTiles)])
	for i := range pictures {
		p := &pictures[i]
		corner := g.corner(i%g.columns, i/g.columns)
		tile, err := p.tile(g.scale(p), &thumbnails, writer)
		if err != nil {
			return nil, err
		}
		draw.Draw(sheet, tile.Rect.Add(corner), tile, image.Point{}, draw.Src)
		corner.Y += tile.Rect.Dy() + 3
		writer.write(sheet, corner, g.cell.X, v.describe(p, entries[p.row].name(b)), faint)
		writer.write(sheet, corner.Add(image.Pt(0, lineHeight)), g.cell.X, captions[p.row], bright)
	}
	out := chunks{alloc: alloc}
	err = imaging.Encode(&out, sheet, imaging.PNG, imaging.PNGCompressionLevel(png.BestSpeed))
	return out.parts, err
}

// tile composes an image, its padding, masks and boxes.
func (p *picture) tile(scale float64, thumbnails *sampler, writer *pen) (*image.RGBA, error) {
	tile := p.backdrop(scale)
	if p.pixels.size != (image.Point{}) {
		thumbnail, err := thumbnails.thumbnail(&p.pixels, scale)
		if err != nil {
			return nil, err
		}
		if thumbnail.Opaque() {
			tile = imaging.Paste(tile, thumbnail, image.Point{})
		} else {
			fill(tile, thumbnail.Rect, stripe)
			tile = imaging.Overlay(tile, thumbnail, image.Point{}, 1)
		}
	}
	if tint := p.tint(scale); tint != nil {
		tile = imaging.Overlay(tile, tint, image.Point{}, 1)
	}
	opaque := (*image.RGBA)(tile)
	for _, box := range p.boxes {
		outline(opaque, box.area(scale), box.Color.with(255))
	}
	for _, point := range p.points {
		point.draw(opaque, scale)
	}
	for _, box := range p.boxes { // Labels lie over every outline.
		writer.tag(opaque, box.area(scale).Min, box.Label, box.Color.with(255))
	}
	return opaque, nil
}

// backdrop has the colour of the pad value, with stripes that tell it from the image.
func (p *picture) backdrop(scale float64) *image.NRGBA {
	padded := p.pixels.padded
	size := scaled(padded, scale)
	if padded == p.pixels.size || padded.X == 0 || padded.Y == 0 {
		return imaging.New(size.X, size.Y, paper)
	}
	pad := p.pixels.at(padded.X-1, padded.Y-1)
	pad.A = 255
	backdrop := imaging.New(size.X, size.Y, pad)
	const period = 8
	for y := range size.Y {
		for x := (period - y%period) % period; x < size.X; x += period {
			backdrop.SetNRGBA(x, y, stripe)
		}
	}
	return backdrop
}

func (b Box) area(scale float64) image.Rectangle {
	at := func(i int) int { return int(b.Corners[i]*scale + 0.5) }
	return image.Rect(at(0), at(1), max(at(2), at(0)+1), max(at(3), at(1)+1))
}

func title(b *batch.Batch, entries int, pictures []picture) string {
	held := fmt.Sprint(entries, " records")
	if b.Packed != nil {
		held = fmt.Sprintf("%d pieces in %d rows", entries, b.Packed.Rows)
	}
	text := fmt.Sprintf("epoch %d · batch %d · %s", b.Epoch, b.Index, held)
	if len(b.Skipped) > 0 {
		text += fmt.Sprintf(" · %d skipped", len(b.Skipped))
	}
	if n := len(pictures); n > 0 && pictures[n-1].row+1 < entries {
		text += fmt.Sprintf(" · the first %d shown", pictures[n-1].row+1)
	}
	return text
}

// describe says which image of the batch a picture is.
func (v *Viewer) describe(p *picture, record string) string {
	text := record
	if p.pixels.size == (image.Point{}) {
		text += " · padding"
	} else {
		text += fmt.Sprintf(" · %d×%d", p.pixels.size.Y, p.pixels.size.X)
	}
	if len(p.index) > 0 {
		text += fmt.Sprint(" · ", p.index)
	}
	if len(v.images) > 1 {
		text += " · " + p.feature.shortName()
	}
	return text
}

// captionsOf gives the scalar labels of each entry.
func (v *Viewer) captionsOf(b *batch.Batch, entries []entry) []string {
	captions := make([]string, len(entries))
	for _, f := range v.captions[:min(len(v.captions), maxCaptions)] {
		for row, value := range v.valuesOf(f, b, entries) {
			label := f.labelOf(value)
			if f.className == nil && f.DType != tensor.String {
				label = f.shortName() + ": " + label
			}
			captions[row] = strings.TrimPrefix(captions[row]+" · "+label, " · ")
		}
	}
	return captions
}

// chunks is a writer into an allocator's memory.
type chunks struct {
	alloc memory.Allocator
	parts net.Buffers
}

func (c *chunks) Write(data []byte) (int, error) {
	part, err := c.alloc.Alloc(len(data))
	if err != nil {
		return 0, err
	}
	c.parts = append(c.parts, part)
	return copy(part, data), nil
}

package preview

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"math"
)

const (
	maxBoxes   = 200
	maxObjects = 64
	maskAlpha  = 128
)

// palette has light colours, on which black text can be read.
var palette = []Color{
	{0x3d, 0xdc, 0x84}, {0xff, 0x6b, 0x6b}, {0x4d, 0xc3, 0xff}, {0xff, 0xd4, 0x3b}, {0xda, 0x8c, 0xff},
	{0xff, 0x9f, 0x43}, {0x38, 0xe8, 0xd8}, {0xff, 0x8f, 0xc7}, {0xc0, 0xeb, 0x4a}, {0x9d, 0xa8, 0xff},
}

// Color is red, green and blue.
type Color [3]uint8

// MarshalText gives the colour as CSS does.
func (c Color) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "#%x", c[:]), nil }

func (c Color) with(alpha uint8) color.NRGBA { return color.NRGBA{c[0], c[1], c[2], alpha} }

// classColors has the label that owns each colour of the palette.
type classColors map[int]string

// of gives a label the same colour in every batch, unless another label has taken it.
func (owners classColors) of(label string) Color {
	first := int(crc32.ChecksumIEEE([]byte(label)) % uint32(len(palette)))
	for step := range palette {
		i := (first + step) % len(palette)
		if owner, taken := owners[i]; !taken || owner == label {
			owners[i] = label
			return palette[i]
		}
	}
	return palette[first]
}

// Box is in pixels of the served image.
type Box struct {
	// Corners has left, top, right and bottom.
	Corners [4]float64 `json:"corners"`
	Label   string     `json:"label"`
	Color   Color      `json:"color"`
}

func (f *feature) appendBoxes(boxes []Box, valueOf func(*feature) array, size image.Point, colors classColors) []Box {
	value := valueOf(f)
	count := 1
	if len(value.shape) == 2 {
		count = value.shape[0]
	}
	for i := range min(count, maxBoxes-len(boxes)) {
		box := Box{Corners: f.corners(value, value.offset+4*i, size)}
		if f.label != nil {
			if labels := valueOf(f.label); i < labels.shape[0] {
				box.Label = f.label.labelOf(labels.row(i))
			}
		}
		box.Color = colors.of(box.Label)
		boxes = append(boxes, box)
	}
	return boxes
}

func (f *feature) corners(value array, at int, size image.Point) [4]float64 {
	var stored [4]float64
	for i := range stored {
		stored[i] = value.data.Float(at + i)
	}
	form := f.Boxes.Served()
	corners := toCorners(stored, form.Format)
	for i, coordinate := range corners {
		side := float64([2]int{size.X, size.Y}[i%2])
		if *form.Normalized {
			coordinate *= side
		}
		corners[i] = 0
		if coordinate > 0 { // A float16 that overflowed can make a NaN here.
			corners[i] = min(coordinate, side)
		}
	}
	return corners
}

// toCorners gives a box as left, top, right and bottom.
func toCorners(box [4]float64, format string) [4]float64 {
	switch format {
	case "yxyx":
		box = [4]float64{box[1], box[0], box[3], box[2]}
	case "xywh":
		box = [4]float64{box[0], box[1], box[0] + box[2], box[1] + box[3]}
	case "cxcywh":
		box = [4]float64{box[0] - box[2]/2, box[1] - box[3]/2, box[0] + box[2]/2, box[1] + box[3]/2}
	}
	return [4]float64{min(box[0], box[2]), min(box[1], box[3]), max(box[0], box[2]), max(box[1], box[3])}
}

// mask tints each class but 0, and whitens the value that the loss ignores.
type mask struct {
	array
	ignored float64
}

func newMask(value array, pad any) mask {
	number, _ := pad.(json.Number)
	if ignored, err := number.Float64(); err == nil {
		return mask{value, ignored}
	}
	return mask{value, math.NaN()}
}

// size is that of the mask's last two axes.
func (m mask) size() image.Point {
	rank := len(m.shape)
	return image.Pt(m.shape[rank-1], m.shape[rank-2])
}

// objectAt gives each object of a list of masks a colour. Later ones lie on top.
func (m mask) objectAt(x, y int) color.NRGBA {
	for i := min(m.shape[0], maxObjects) - 1; i >= 0; i-- {
		if m.data.Float(m.offset+i*m.strides[0]+y*m.strides[1]+x) != 0 {
			return palette[i%len(palette)].with(maskAlpha)
		}
	}
	return color.NRGBA{}
}

func (m mask) at(x, y int) color.NRGBA {
	if len(m.shape) > 2 {
		return m.objectAt(x, y)
	}
	switch class := m.data.Float(m.offset + y*m.strides[0] + x); class {
	case 0:
		return color.NRGBA{}
	case m.ignored:
		return color.NRGBA{255, 255, 255, maskAlpha}
	default:
		return palette[uint64(int64(class)-1)%uint64(len(palette))].with(maskAlpha)
	}
}

// tint gives a picture's masks as one translucent layer, or nil.
func (p *picture) tint(scale float64) *image.NRGBA {
	if len(p.masks) == 0 {
		return nil
	}
	layers := image.NewNRGBA(image.Rectangle{Max: scaled(p.pixels.size, scale)})
	for _, m := range p.masks {
		// pad_to can cut a mask and its image to different sizes.
		size := image.Pt(min(m.size().X, p.pixels.size.X), min(m.size().Y, p.pixels.size.Y))
		layer := image.NewNRGBA(image.Rectangle{Max: scaled(size, scale)})
		sample(layer, size, m.at)
		draw.Draw(layers, layer.Rect, layer, image.Point{}, draw.Over)
	}
	return layers
}

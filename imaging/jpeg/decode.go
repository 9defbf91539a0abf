package jpeg

import "image"

// Target says which pixels to decode, and where to.
type Target struct {
	// Pix[0] is the pixel at Rect.Min.
	Pix    []byte
	Stride int
	// Channels is 1 (grey files only), 3 (not for four-component files) or 4, with opaque alpha.
	Channels int
	// Rect comes from Covering.
	Rect image.Rectangle
	// Shrink divides the size: 1, 2, 4 or 8.
	Shrink int
	// Spare is Header.SpareBytes of scratch memory.
	Spare []byte
}

// ShrunkSize is the image's size when decoded with this Target.Shrink.
func (h *Header) ShrunkSize(shrink int) image.Point {
	return image.Pt(ceilDiv(h.Size.X, shrink), ceilDiv(h.Size.Y, shrink))
}

// Covering returns the rectangle to decode so that region has the same bytes
// as in the whole image. Chroma is smoothed across 2 pixels, but not at all in
// a strip of under 5, and libjpeg starts a row only where a block group does.
func (h *Header) Covering(region image.Rectangle, shrink int) image.Rectangle {
	const reach, narrowest = 2, 8
	width := h.ShrunkSize(shrink).X
	group := 8 * h.sampling.X
	if shrink > 1 { // libjpeg-turbo 2.1 loses half the chroma of a shrunken crop of 4:1:0
		return image.Rect(0, region.Min.Y, width, region.Max.Y)
	}
	region.Max.X = min(max(region.Max.X+reach, narrowest), width)
	region.Min.X = max(min(region.Min.X-reach, region.Max.X-narrowest), 0) / group * group
	return region
}

// Decode fills the target from data, whose header is h, and counts the flaws
// that cost no pixels. It stops after the target's last row, so call CountScans first.
func (h *Header) Decode(t Target, data []byte) (warnings int, err error) {
	if t.Rect.Empty() || len(t.Spare) < h.SpareBytes() || !t.Rect.In(image.Rectangle{Max: h.ShrunkSize(t.Shrink)}) ||
		t.Stride < t.Rect.Dx()*t.Channels || len(t.Pix) < (t.Rect.Dy()-1)*t.Stride+t.Rect.Dx()*t.Channels {
		panic("jpeg: the target does not fit its image or its buffer")
	}
	warnings, err = h.decode(t, data)
	if err == nil && h.Components == 4 {
		for y := range t.Rect.Dy() {
			inksToRGBA(t.Pix[y*t.Stride:][:4*t.Rect.Dx()])
		}
	}
	return warnings, err
}

// inksToRGBA converts CMYK, which JPEG stores inverted, with Pillow's rounding.
func inksToRGBA(row []byte) {
	for ; len(row) >= 4; row = row[4:] {
		white := uint32(row[3])
		for c, v := range row[:3] {
			ink := uint32(255-v)*white + 128
			row[c] = byte(white - (ink+ink>>8)>>8)
		}
		row[3] = 255
	}
}

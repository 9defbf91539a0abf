package imaging

import (
	"errors"
	"time"

	"batchwell/imaging/jpeg"
)

// A packed image is a JPEG's DCT coefficients. It takes about a quarter of the room of its pixels,
// and gives them several times faster than the file does. Recipe.Header reads it as it does the file.

// PackVersion rises whenever the layout of a packed image changes.
const PackVersion = jpeg.PackVersion

// Packs says whether an image is of a kind that can be packed.
func Packs(encoded []byte) bool {
	f, err := open(encoded)
	return err == nil && f.turbo() && f.jpeg.Packs()
}

// Pack packs an image of such a kind, within the scratch memory of decoding it. The result is valid until the
// next call. It is nil if the image is damaged, cannot be packed after all, or would take more than most bytes.
func (r *Renderer) Pack(encoded []byte, p *Plan, most int) []byte {
	defer r.countDecoding(time.Now())
	f, err := p.open(encoded)
	if err != nil {
		return nil
	}
	room := min(most, int(area(f.size))*f.turboChannels(p.pixel().channels)) + jpeg.PackSlack
	spare := r.between[1].take(f.jpeg.SpareBytes())
	packed, warnings, err := f.jpeg.Pack(r.decoded.take(room), encoded, spare, orientationIn(f.exif).exif())
	if err != nil || len(packed) > most {
		return nil
	}
	r.warnings += warnings
	return packed
}

// RenderPacked is RenderViews for what Pack gave, with the same bytes.
func (r *Renderer) RenderPacked(packed []byte, views ...View) error {
	p := views[0].Plan
	f, err := p.recipe.open(packed)
	if err != nil {
		return err
	}
	if !f.turbo() || p.recipe.source(&f) != p.source {
		return refusal(jpegFormat, errors.New("its packed coefficients are those of another image"))
	}
	f.jpeg.MarkPacked()
	return r.render(&f, views, finished)
}

// exif is the least EXIF data that has this orientation.
func (o orientation) exif() []byte {
	if !o.turns() {
		return nil
	}
	const start = "MM\x00\x2a\x00\x00\x00\x08" + "\x00\x01" // one directory, of one entry
	const short = 3
	return append([]byte(start), tagOrientation>>8, tagOrientation&255, 0, short, 0, 0, 0, 1, 0, byte(o), 0, 0)
}

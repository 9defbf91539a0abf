package imaging

import (
	"errors"
	"fmt"
	"image"

	"batchwell/imaging/jpeg"
)

// colourType says what a pixel's samples are.
type colourType string

const (
	grey      colourType = "grey"
	greyAlpha colourType = "grey+alpha"
	paletted  colourType = "palette"
	rgb       colourType = "rgb"
	rgba      colourType = "rgba"
)

// encodedImage is an image's bytes, and what their header says.
type encodedImage struct {
	data    []byte
	format  *format
	size    image.Point
	colours colourType
	// depth is the bits in a sample.
	depth int
	// exif is a TIFF structure, or nil.
	exif []byte
	// rasterBytes bounds the memory that its format's decode takes.
	rasterBytes int64
	// plainChannels is how many channels that decode gives as pixels that need no converting, or 0.
	plainChannels int
	jpeg          jpeg.Header
}

func open(data []byte) (encodedImage, error) {
	format := formatOf(data)
	if format == nil {
		return encodedImage{}, notAnImage(data)
	}
	f, err := format.readHeader(encodedImage{data: data, format: format})
	if err == nil && (f.size.X <= 0 || f.size.Y <= 0) {
		err = errors.New("it has no pixels")
	}
	if err != nil {
		return f, refusal(format, err)
	}
	return f, nil
}

// open also checks the size against the limit.
func (r *Recipe) open(data []byte) (encodedImage, error) {
	f, err := open(data)
	if err != nil {
		return f, err
	}
	return f, r.checkPixels(f.size, "the image is")
}

// openToDecode also looks through a JPEG for its end and its number of scans.
func (r *Recipe) openToDecode(data []byte) (encodedImage, error) {
	f, err := r.open(data)
	if err != nil || f.format != jpegFormat {
		return f, err
	}
	scans, err := f.jpeg.CountScans()
	if err != nil {
		return f, refusal(f.format, err)
	}
	limit := r.options.MaxScans
	if limit > 0 && scans > limit {
		return f, pastLimit("scans", scans, "the JPEG has %d scans, over the limit of %d", scans, limit)
	}
	return f, nil
}

// open also makes sure that this is the image that the plan was made for.
func (p *Plan) open(data []byte) (encodedImage, error) {
	f, err := p.recipe.openToDecode(data)
	if err == nil && p.recipe.source(&f) != p.source {
		err = refusal(f.format, errors.New("it changed while it was being read"))
	}
	return f, err
}

// Header checks an image's header against the limits, and says how much memory decoding it may take.
func (r *Recipe) Header(encoded []byte) (source Source, scratchBytes int64, err error) {
	f, err := r.open(encoded)
	if err != nil {
		return Source{}, 0, err
	}
	source = r.source(&f)
	pixel := pixelLayout{channels: r.options.Channels, deep: r.IsDeep(source)}
	return source, f.turnedScratchBytes(pixel, orientation(source.Orientation)), nil
}

func (r *Recipe) source(f *encodedImage) Source {
	turn := orientationIn(f.exif)
	if !r.options.Upright {
		return Source{Size: f.size, Orientation: 1, Unturned: turn > 1, SixteenBits: f.depth == 16}
	}
	return Source{Size: turn.size(f.size), Orientation: uint8(turn), SixteenBits: f.depth == 16}
}

func (f *encodedImage) kind() string {
	switch {
	case f.format == jpegFormat:
		return f.jpeg.Kind()
	case f.depth != 8:
		return fmt.Sprintf("%d-bit %s", f.depth, f.colours)
	}
	return string(f.colours)
}

func (f *encodedImage) isGrey() bool { return f.colours == grey || f.colours == greyAlpha }

package imaging

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"

	"batchwell/imaging/jpeg"
)

// file is an encoded image whose header has been read.
type file struct {
	data   []byte
	format *format
	size   image.Point
	jpeg   jpeg.Header
	// colours is "grey", "grey+alpha", "palette", "rgb" or "rgba", of depth bits each. Not set for JPEG.
	colours string
	depth   int
}

func open(data []byte) (file, error) {
	f := file{data: data, format: formatOf(data)}
	var err error
	switch f.format {
	case nil:
		return f, notAnImage(data)
	case jpegFormat:
		f.jpeg, err = jpeg.ReadHeader(data)
		f.size = f.jpeg.Size
		f.depth = 8
	default:
		err = f.readConfig()
	}
	if err != nil {
		return f, refusal(f.format, err)
	}
	return f, nil
}

// open also checks the size against the limit.
func (r *Recipe) open(data []byte) (file, error) {
	f, err := open(data)
	if err != nil {
		return f, err
	}
	return f, r.checkPixels(f.size, "the image is")
}

// openToDecode also looks through a JPEG for its end and its number of scans.
func (r *Recipe) openToDecode(data []byte) (file, error) {
	f, err := r.open(data)
	if err != nil || f.format != jpegFormat {
		return f, err
	}
	scans, err := f.jpeg.CountScans()
	if err != nil {
		return f, refusal(f.format, err)
	}
	if limit := r.options.MaxScans; limit > 0 && scans > limit {
		return f, pastLimit("scans", scans, "the JPEG has %d scans, over the limit of %d", scans, limit)
	}
	return f, nil
}

// open also makes sure that this is the image that the plan was made for.
func (p *Plan) open(data []byte) (file, error) {
	f, err := p.recipe.openToDecode(data)
	if err == nil && f.size != p.storedSize() {
		err = refusal(f.format, errors.New("its size changed while it was being read"))
	}
	return f, err
}

func (p *Plan) storedSize() image.Point { return orientation(p.source.Orientation).size(p.source.Size) }

func (r *Recipe) source(f *file) Source {
	turn := asStored
	if r.options.Upright {
		turn = f.orientation()
	}
	return Source{Size: turn.size(f.size), Orientation: uint8(turn)}
}

func (f *file) readConfig() (err error) {
	defer catch(&err)
	if f.format == webpFormat && hasAt(f.data, 12, "VP8X") && len(f.data) > 20 && f.data[20]&2 != 0 {
		return errAnimated
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(f.data))
	if err != nil {
		return err
	}
	if f.size = image.Pt(config.Width, config.Height); f.size.X <= 0 || f.size.Y <= 0 {
		return errors.New("it has no pixels")
	}
	f.colours, f.depth = describeModel(config.ColorModel)
	switch f.format {
	case pngFormat: // Go widens what the IHDR chunk states
		f.colours, f.depth = pngColours[f.data[25]], int(f.data[24])
	case tiffFormat:
		if bits, stated := tiffShort(f.data, tagBitsPerSample); f.grey() && (bits == 1 || !stated) {
			f.depth = 1
		}
	}
	return nil
}

var pngColours = map[byte]string{0: "grey", 2: "rgb", 3: "palette", 4: "grey+alpha", 6: "rgba"}

func describeModel(model color.Model) (colours string, depth int) {
	if _, ok := model.(color.Palette); ok {
		return "palette", 8
	}
	switch model {
	case color.GrayModel:
		return "grey", 8
	case color.Gray16Model:
		return "grey", 16
	case color.RGBA64Model:
		return "rgb", 16
	case color.NRGBA64Model:
		return "rgba", 16
	case color.NRGBAModel, color.NYCbCrAModel:
		return "rgba", 8
	}
	return "rgb", 8
}

// catch turns a decoder's panic into an error.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("its decoder gave up: %v", cause)
	}
}

func (f *file) kind() string {
	switch {
	case f.format == jpegFormat:
		return f.jpeg.Kind()
	case f.depth != 8:
		return fmt.Sprintf("%d-bit %s", f.depth, f.colours)
	}
	return f.colours
}

func (f *file) grey() bool {
	return f.jpeg.Components == 1 || f.colours == "grey" || f.colours == "grey+alpha"
}

// turbo says whether libjpeg-turbo decodes the file.
func (f *file) turbo() bool { return HasTurbo && f.format == jpegFormat }

func (f *file) shrunkSize(shrink int) image.Point {
	if shrink == 1 {
		return f.size
	}
	return f.jpeg.ShrunkSize(shrink)
}

// scratchBytes bounds the memory that decoding takes.
func (f *file) scratchBytes(channels int, turn orientation) int64 {
	var perPixel, fixed int64
	if turn.turns() {
		channels, perPixel = 4, 4
	}
	switch {
	case f.turbo():
		perPixel += int64(f.jpegChannels(channels))
		fixed = f.jpeg.WorkingBytes() + rowSlack*int64(f.size.Y)
	case f.format == jpegFormat: // 32-bit coefficients, planes and a colour conversion
		perPixel += int64(channels + 6*f.jpeg.Components)
	default: // the decoded image, and as much again for interlacing or strips
		perPixel += int64(channels + 2*4*max(f.depth/8, 1))
	}
	return perPixel*area(f.size) + fixed
}

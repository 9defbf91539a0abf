package imaging

import (
	"bytes"
	"image"
	"runtime"

	_ "golang.org/x/image/webp" // disintegration/imaging registers the other formats

	"batchwell/imaging/jpeg"
)

// HasTurbo is false in a build without cgo, which decodes JPEG several times
// more slowly and to slightly different pixels.
const HasTurbo = jpeg.Available

// DecoderName names the JPEG decoder, on which pixels depend.
func DecoderName() string {
	if HasTurbo {
		return "libjpeg-turbo " + jpeg.Version()
	}
	return "image/jpeg " + runtime.Version()
}

type format struct{ name, title string }

var (
	jpegFormat = &format{"jpeg", "JPEG"}
	pngFormat  = &format{"png", "PNG"}
	gifFormat  = &format{"gif", "GIF"}
	bmpFormat  = &format{"bmp", "BMP"}
	tiffFormat = &format{"tiff", "TIFF"}
	webpFormat = &format{"webp", "WebP"}
)

func formatOf(head []byte) *format {
	switch {
	case hasAt(head, 0, "\xff\xd8\xff"):
		return jpegFormat
	case hasAt(head, 0, "\x89PNG\r\n\x1a\n"):
		return pngFormat
	case hasAt(head, 0, "GIF87a"), hasAt(head, 0, "GIF89a"):
		return gifFormat
	case hasAt(head, 0, "BM") && hasAt(head, 6, "\x00\x00\x00\x00"):
		return bmpFormat
	case hasAt(head, 0, "II*\x00"), hasAt(head, 0, "MM\x00*"):
		return tiffFormat
	case hasAt(head, 0, "RIFF") && hasAt(head, 8, "WEBP"):
		return webpFormat
	}
	return nil
}

func hasAt(data []byte, offset int, text string) bool {
	return len(data) >= offset && bytes.HasPrefix(data[offset:], []byte(text))
}

// IsImage says whether head, a file's first 12 bytes or more, starts an image in a format that is read.
func IsImage(head []byte) bool { return formatOf(head) != nil }

// Info is what an image's header says.
type Info struct {
	// Format is like "jpeg"; Kind is like "grey", "progressive rgb" or "16-bit rgba".
	Format, Kind string
	// Size is as stored.
	Size image.Point
	// Orientation is the EXIF value, 1 if there is none.
	Orientation int
	// Palette is true if the pixels are indices into a table of colours.
	Palette bool
	// Grey is true if a pixel has one level, with or without alpha.
	Grey bool
	// Depth is the bits in a sample: at most 8, or 16.
	Depth int
}

// Probe reads an image's header.
func Probe(encoded []byte) (Info, error) {
	f, err := open(encoded)
	if err != nil {
		return Info{}, err
	}
	return Info{
		Format: f.format.name, Kind: f.kind(), Size: f.size, Orientation: int(f.orientation()),
		Palette: f.colours == "palette", Grey: f.grey(), Depth: f.depth,
	}, nil
}

// Extensions lists how the names of the images that are read usually end.
var Extensions = []string{
	".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".jpe", ".jfif", ".ppm", ".pgm", ".pbm", ".pnm",
}

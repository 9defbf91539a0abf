package imaging

import (
	"bytes"
	"image"
)

// format is one kind of image file. Each has a file of its own.
type format struct {
	name, title string
	// extensions is how the names of its files usually end.
	extensions []string
	recognises func(head []byte) bool
	// readHeader returns the file, described. It takes no pointer, which would put the file on the heap.
	readHeader func(f encodedImage) (encodedImage, error)
	// decode gives at least the region.
	decode func(f encodedImage, region image.Rectangle, scratch *buffer) (raster, error)
}

var formats = []*format{jpegFormat, pngFormat, webpFormat, gifFormat, bmpFormat, tiffFormat, netpbmFormat}

// Extensions lists how the names of the images that are read usually end.
var Extensions = func() (all []string) {
	for _, f := range formats {
		all = append(all, f.extensions...)
	}
	return all
}()

func formatOf(head []byte) *format {
	for _, f := range formats {
		if f.recognises(head) {
			return f
		}
	}
	return nil
}

// IsImage says whether head, a file's first 32 bytes or more, starts an image in a format that is read.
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
		Format: f.format.name, Kind: f.kind(), Size: f.size, Orientation: int(orientationIn(f.exif)),
		Palette: f.colours == paletted, Grey: f.isGrey(), Depth: f.depth,
	}, nil
}

func hasAt(data []byte, offset int, text string) bool {
	return len(data) >= offset && bytes.HasPrefix(data[offset:], []byte(text))
}

func after(data []byte, n int64) []byte { return data[min(n, int64(len(data))):] }
func upTo(data []byte, n int64) []byte  { return data[:min(n, int64(len(data)))] }

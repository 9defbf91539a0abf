package imaging

import (
	"image"
	"image/color"
	"image/gif"
)

var gifFormat = &format{
	name: "gif", title: "GIF", extensions: []string{".gif"},
	recognises: func(head []byte) bool { return hasAt(head, 0, "GIF87a") || hasAt(head, 0, "GIF89a") },
	readHeader: func(f encodedImage) (encodedImage, error) {
		err := f.readConfig(gif.DecodeConfig)
		return f, err
	},
	decode: decodeGIF,
}

// gifLimits has what image/gif refuses, though other readers take it.
var gifLimits = map[string]string{
	"no color table":       "it has no colour table",
	"frame bounds larger":  "its first frame is larger than its screen",
	"unknown extension":    "it has an extension block of its own",
	"pixel size in decode": "its codes start at an unusual width",
	"invalid pixel value":  "it has more colours than its colour table",
	"too much image data":  "its first frame has more pixels than its size",
}

func decodeGIF(f encodedImage, region image.Rectangle, scratch *buffer) (raster, error) {
	frame, err := f.decodeImage(decodeRegistered)
	if err != nil {
		return raster{}, asUnsupported(err, gifLimits)
	}
	return f.rasterOf(gifScreen(frame.(*image.Paletted), f.size, f.data), region, scratch)
}

// gifScreen puts the first frame on a screen of the file's size, and gives the
// transparent index back its colour, which image/gif turns to black.
func gifScreen(frame *image.Paletted, size image.Point, data []byte) *image.Paletted {
	var background byte
	table := firstColourTable(data)
	for i, c := range frame.Palette {
		if straight(c)[3] == 0 && 3*i+3 <= len(table) {
			frame.Palette[i] = color.NRGBA{R: table[3*i], G: table[3*i+1], B: table[3*i+2]}
			background = byte(i)
		}
	}
	bounds := image.Rectangle{Max: size}
	if frame.Rect == bounds {
		return frame
	}
	screen := image.NewPaletted(bounds, frame.Palette)
	screen.Pix[0] = background
	repeat(screen.Pix, 1)
	for y := frame.Rect.Min.Y; y < frame.Rect.Max.Y && !frame.Rect.Empty(); y++ {
		x := frame.Rect.Min.X
		copy(screen.Pix[screen.PixOffset(x, y):], frame.Pix[frame.PixOffset(x, y):][:frame.Rect.Dx()])
	}
	return screen
}

// firstColourTable finds the colours of the first frame (GIF89a, sections 18 to 21).
func firstColourTable(data []byte) []byte {
	const extension, descriptor = 0x21, 0x2c
	tableAfter := func(flags byte, rest []byte) []byte {
		if flags&0x80 == 0 {
			return nil
		}
		return upTo(rest, 6<<(flags&7))
	}
	global := tableAfter(data[10], data[13:])
	rest := data[13+len(global):]
	for len(rest) > 2 && rest[0] == extension {
		rest = rest[2:]
		for len(rest) > 0 && rest[0] != 0 {
			rest = after(rest, 1+int64(rest[0]))
		}
		rest = after(rest, 1)
	}
	if len(rest) > 10 && rest[0] == descriptor && rest[9]&0x80 != 0 {
		return tableAfter(rest[9], rest[10:])
	}
	return global
}

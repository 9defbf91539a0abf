package imaging

import (
	"image"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

// erase overwrites a patch of a finished image, which is interleaved uint8 if converter is nil.
// The noise does not depend on the layout.
func erase(dst []byte, size image.Point, channels int, converter *resample.Converter, patch *transform.Patch) {
	element := resample.Uint8
	pixelStep := channels
	channelStep := 1
	if converter != nil {
		element = converter.Element()
	}
	if converter != nil && converter.Planar() {
		pixelStep = 1
		channelStep = size.X * size.Y
	}
	noise := patch.Noise
	row := make([]float64, patch.Area.Dx())
	for channel := range channels {
		for i := 0; i < len(row) && patch.Values != nil; i++ {
			row[i] = patch.Values[channel%len(patch.Values)]
		}
		for y := patch.Area.Min.Y; y < patch.Area.Max.Y; y++ {
			if patch.Values == nil {
				noise.Normals(row)
			}
			first := (y*size.X+patch.Area.Min.X)*pixelStep + channel*channelStep
			element.Put(dst[first*element.Size():], row, pixelStep)
		}
	}
}

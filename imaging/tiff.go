package imaging

import (
	"errors"
	"fmt"
	"image"

	"golang.org/x/image/tiff"
)

var tiffFormat = &format{
	name: "tiff", title: "TIFF", extensions: []string{".tif", ".tiff"},
	recognises: func(head []byte) bool { return hasAt(head, 0, "II*\x00") || hasAt(head, 0, "MM\x00*") },
	readHeader: readTIFFHeader,
	decode:     decodeTIFF,
}

// Tags of TIFF 6.0.
const (
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagStripOffsets    = 273
	tagSamplesPerPixel = 277
	tagStripBytes      = 279
	tagPlanar          = 284
	tagT4Options       = 292
	tagT6Options       = 293
	tagPredictor       = 317
	tagTileBytes       = 325
)

// Values of the compression and photometric tags.
const (
	uncompressed = 1
	faxGroup3    = 3
	faxGroup4    = 4
	lzw          = 5
	deflate      = 8
	packBits     = 32773
	oldDeflate   = 32946

	blackIsZero   = 1
	paletteColour = 3
)

var (
	otherCompressions = map[uint32]string{
		2: "CCITT run lengths", 6: "JPEG", 7: "JPEG", 33003: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000",
		34887: "LERC", 34925: "LZMA", 50000: "zstd", 50001: "WebP", 50002: "JPEG XL",
	}
	otherColours = map[uint32]string{5: "CMYK", 6: "YCbCr", 8: "CIELAB"}
	// tiffLimits has what x/image/tiff calls an invalid format, though other readers take it.
	tiffLimits = map[string]string{
		"wrong number of samples": "its samples are not RGB or RGBA, of 8 or 16 bits each",
		"tags are not sorted":     "its tags are out of order",
		"tile size":               "its tiles are very small, or much larger than the image",
		"bad ColorMap length":     "its palette has more than 256 colours",
		"block data size":         "a strip is much longer than its pixels",
	}
)

func readTIFFHeader(f encodedImage) (encodedImage, error) {
	tags := firstDirectory(f.data)
	if err := checkTIFF(tags); err != nil {
		return f, err
	}
	if err := f.readConfig(tiff.DecodeConfig); err != nil {
		return f, explainTIFF(err)
	}
	f.exif = f.data
	if f.isGrey() && tags.number(tagBitsPerSample, 1) == 1 {
		f.depth = 1
	}
	return f, nil
}

// checkTIFF refuses what x/image/tiff would misread, or would refuse without saying what it is.
func checkTIFF(tags directory) error {
	compression := tags.number(tagCompression, uncompressed)
	photometric := tags.number(tagPhotometric, 0)
	samples := tags.number(tagSamplesPerPixel, max(tags.count(tagBitsPerSample), 1))
	fax := compression == faxGroup3 || compression == faxGroup4
	switch {
	case samples > 1 && tags.number(tagPlanar, 1) == 2:
		return unsupported("it is planar: each channel is stored apart")
	case photometric > paletteColour:
		return unsupported("its colours are " + nameOrNumber(otherColours, photometric))
	case samples != max(tags.count(tagBitsPerSample), 1):
		return unsupported(fmt.Sprintf("it does not give the depth of each of its %d samples", samples))
	case tags.number(tagPredictor, 1) > 2:
		return unsupported("it has the predictor for floating-point samples")
	case !fax && tags.number(tagFillOrder, 1) == 2:
		return unsupported("the bits of its bytes are in reverse order")
	case photometric == paletteColour && tags.number(tagBitsPerSample, 1) > 8:
		return unsupported(tiffLimits["bad ColorMap length"])
	case compression == faxGroup3 && tags.number(tagT4Options, 0)&1 != 0:
		return unsupported("it has Group 3 fax coding in two dimensions")
	case compression == lzw && hasOldLZW(tags):
		return unsupported("it has the LZW coding of TIFF 5")
	case hasZero(tags, tagStripBytes), hasZero(tags, tagTileBytes):
		return unsupported("it is sparse: some strips or tiles are left out")
	}
	switch compression {
	case 0, uncompressed, faxGroup3, faxGroup4, lzw, deflate, packBits, oldDeflate:
		return nil
	}
	return unsupported("its compression is " + nameOrNumber(otherCompressions, compression))
}

// hasOldLZW looks for a clear code with its low bits first.
func hasOldLZW(tags directory) bool {
	for offset := range tags.numbers(tagStripOffsets) {
		first := after(tags.tiff, int64(offset))
		return len(first) > 1 && first[0] == 0 && first[1]&1 == 1
	}
	return false
}

func hasZero(tags directory, tag uint16) bool {
	for value := range tags.numbers(tag) {
		if value == 0 {
			return true
		}
	}
	return false
}

func nameOrNumber(names map[uint32]string, value uint32) string {
	if name, ok := names[value]; ok {
		return name
	}
	return fmt.Sprint("of type ", value)
}

func explainTIFF(err error) error {
	feature, isUnsupported := errors.AsType[tiff.UnsupportedError](err)
	switch {
	case feature == "sample format":
		return unsupported("its samples are signed or floating-point")
	case feature == "extra samples":
		return unsupported("it has more channels than its grey level or palette index")
	case isUnsupported:
		return unsupported(string(feature))
	}
	return asUnsupported(err, tiffLimits)
}

func decodeTIFF(f encodedImage, region image.Rectangle, scratch *buffer) (raster, error) {
	tags := firstDirectory(f.data)
	compression := tags.number(tagCompression, uncompressed)
	fax := compression == faxGroup3 || compression == faxGroup4
	decoded, err := f.decodeImage(tiff.Decode)
	if err != nil && fax && tags.number(tagT4Options, 0)|tags.number(tagT6Options, 0) != 0 {
		return raster{}, unsupported("its fax coding has fill bits or uncompressed runs")
	}
	if err != nil {
		return raster{}, explainTIFF(err)
	}
	out, err := f.rasterOf(decoded, region, scratch)
	// There the fax codes' "white" runs stand for zeros, and x/image/tiff makes them white all the same.
	if fax && f.isGrey() && tags.number(tagPhotometric, 0) == blackIsZero {
		invert(out.pix)
	}
	return out, err
}

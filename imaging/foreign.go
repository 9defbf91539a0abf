package imaging

import (
	"encoding/binary"
	"regexp"
	"slices"
)

// foreignFormats has the signatures of the images that are not read.
var foreignFormats = []struct {
	offset       int
	magic, title string
}{
	{4, "ftypavi", "AVIF"},
	{4, "ftyphei", "HEIC"},
	{4, "ftyphev", "HEIC"},
	{4, "ftypmif1", "HEIC or AVIF"},
	{4, "ftypmsf1", "HEIC or AVIF"},
	{4, "JXL \r\n", "JPEG XL"},
	{0, "\xff\x0a", "JPEG XL"},
	{4, "jP  \r\n", "JPEG 2000"},
	{0, "\xff\x4f\xff\x51", "JPEG 2000"},
	{0, "II\xbc\x01", "JPEG XR"},
	{0, "II+\x00", "BigTIFF"},
	{0, "MM\x00+", "BigTIFF"},
	{0, "8BPS", "Photoshop"},
	{0, "gimp xcf", "GIMP"},
	{0, "\x76\x2f\x31\x01", "OpenEXR"},
	{0, "#?RADIANCE", "Radiance HDR"},
	{0, "#?RGBE", "Radiance HDR"},
	{128, "DICM", "DICOM"},
	{344, "n+1\x00", "NIfTI"},
	{0, "NRRD000", "NRRD"},
	{0, "SIMPLE  =", "FITS"},
	{0, "P7\n", "PAM"},
	{0, "PF\n", "PFM"},
	{0, "Pf\n", "PFM"},
	{0, "qoif", "QOI"},
	{0, "DDS |", "DDS"},
	{0, "\xabKTX ", "KTX"},
	{0, "BLP1", "BLP"},
	{0, "BLP2", "BLP"},
	{0, "icns\x00", "ICNS"},
	{0, "\x01\xda\x00", "SGI"},
	{0, "\x01\xda\x01", "SGI"},
	{0, "\x59\xa6\x6a\x95", "Sun raster"},
	{0, "\x8aMNG\r\n", "MNG"},
	{0, "DanM", "MSP"},
	{0, "Image type: ", "IM"},
	{0, "/* XPM */", "XPM"},
	{0, "%!PS", "PostScript"},
	{0, "\xc5\xd0\xd3\xc6", "PostScript"},
	{0, "%PDF-", "PDF"},
}

var (
	svgText = regexp.MustCompile(`(?is)^\s*<(\?xml.*<)?svg`)
	xbmText = regexp.MustCompile(`^\s*#define \S*width`)
)

// foreignFormat names the format of an image that is not read, or gives "".
func foreignFormat(data []byte) string {
	for _, f := range foreignFormats {
		if hasAt(data, f.offset, f.magic) {
			return f.title
		}
	}
	head := upTo(data, textHead)
	switch {
	case svgText.Match(head):
		return "SVG"
	case xbmText.Match(head):
		return "XBM"
	case len(data) < 22: // the shortest of the headers below, with a pixel
		return ""
	case isIcon(data):
		return "ICO"
	case isPCX(data):
		return "PCX"
	case isHeadlessBMP(data):
		return "DIB"
	case isTGA(data):
		return "TGA"
	}
	return ""
}

// These formats have no signature that raw pixels could not have, so several fields must agree.

func isIcon(data []byte) bool {
	const firstOffsetAt = 18
	count := uint32(binary.LittleEndian.Uint16(data[4:]))
	starts := hasAt(data, 0, "\x00\x00\x01\x00") || hasAt(data, 0, "\x00\x00\x02\x00")
	return starts && count > 0 && binary.LittleEndian.Uint32(data[firstOffsetAt:]) == 6+16*count
}

func isPCX(data []byte) bool {
	return data[0] == 10 && data[1] <= 5 && data[2] == 1 && slices.Contains([]byte{1, 2, 4, 8}, data[3])
}

func isHeadlessBMP(data []byte) bool {
	const planesAt = 12
	return slices.Contains(bmpInfoSizes, binary.LittleEndian.Uint32(data)) && hasAt(data, planesAt, "\x01\x00")
}

func isTGA(data []byte) bool {
	const sizeAt, depthAt = 12, 16
	hasPalette := data[2]&7 == 1
	return slices.Contains([]byte{1, 2, 3, 9, 10, 11}, data[2]) &&
		(hasPalette && data[1] == 1 || hasAt(data, 1, "\x00") && hasAt(data, 3, "\x00\x00\x00\x00")) &&
		!hasAt(data, sizeAt, "\x00\x00") && !hasAt(data, sizeAt+2, "\x00\x00") &&
		slices.Contains([]byte{1, 8, 15, 16, 24, 32}, data[depthAt])
}

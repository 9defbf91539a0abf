// Package jpeg reads JPEG headers and decodes any region of a JPEG with libjpeg-turbo.
package jpeg

import (
	"bytes"
	"image"
)

// Header is what a JPEG says of itself before its first scan.
type Header struct {
	Size image.Point
	// Components is 1, 3 or 4.
	Components  int
	Progressive bool
	Arithmetic  bool
	// EXIF is the TIFF structure of the EXIF segment, a view of the file.
	EXIF []byte

	ycck, rgbCoded bool
	multiScan      bool
	// sampling is the largest sampling factor on each axis, and blocks the
	// number of 8x8 blocks that all components have in that many of the image's.
	sampling image.Point
	blocks   int
	// factors has each component's sampling factors, as the file does.
	factors [4]byte
	// packed is true if scans holds packed coefficients.
	packed bool
	// scans begins at the first scan's entropy-coded data.
	scans []byte
}

// ReadHeader parses the segments before the first scan. It allocates nothing.
func ReadHeader(data []byte) (Header, error) {
	var h Header
	if len(data) < 2 || data[0] != 0xff || data[1] != markerSOI {
		return h, corrupt("it has no start marker")
	}
	rest := data[2:]
	for {
		marker, body, ok := nextSegment(&rest)
		switch {
		case !ok:
			return h, truncated("it ends inside its header")
		case marker == markerEOI:
			return h, corrupt("it ends before any image data")
		case marker == markerSOS:
			if h.Components == 0 || len(body) == 0 {
				return h, corrupt("a scan comes before the frame header")
			}
			h.multiScan = h.Progressive || int(body[0]) < h.Components
			h.scans = rest
			return h, nil
		case isFrame(marker):
			if err := h.readFrame(marker, body); err != nil {
				return h, err
			}
		case marker == markerAPP1 && h.EXIF == nil && bytes.HasPrefix(body, []byte("Exif\x00\x00")):
			h.EXIF = body[6:]
		case marker == markerAPP14 && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
			h.rgbCoded = body[11] == 0
			h.ycck = body[11] == 2
		}
	}
}

// readFrame parses a frame header (T.81 B.2.2).
func (h *Header) readFrame(marker byte, body []byte) error {
	if h.Components != 0 {
		return corrupt("it has two frame headers")
	}
	if len(body) < 6 || len(body) != 6+3*int(body[5]) {
		return corrupt("its frame header has the wrong length")
	}
	h.Size = image.Pt(int(body[3])<<8|int(body[4]), int(body[1])<<8|int(body[2]))
	h.Components = int(body[5])
	h.Progressive = marker&3 == 2
	h.Arithmetic = marker&8 != 0
	switch {
	case marker == markerJPEGLS:
		return unsupported("it is JPEG-LS")
	case marker&3 == 3:
		return unsupported("it is a lossless JPEG")
	case marker&4 != 0:
		return unsupported("it is a hierarchical JPEG")
	case body[0] != 8:
		return unsupported("it has %d-bit samples, and only 8-bit ones are read", body[0])
	case h.Size.X == 0:
		return corrupt("its width is 0")
	case h.Size.Y == 0:
		return unsupported("its height is left to a DNL marker")
	case h.Components != 1 && h.Components != 3 && h.Components != 4:
		return unsupported("it has %d colour components", h.Components)
	}
	for c := range h.Components {
		x := int(body[7+3*c] >> 4)
		y := int(body[7+3*c] & 15)
		if x < 1 || x > 4 || y < 1 || y > 4 {
			return corrupt("a component has sampling factors of %d and %d", x, y)
		}
		h.sampling = image.Pt(max(h.sampling.X, x), max(h.sampling.Y, y))
		h.blocks += x * y
		h.factors[c] = body[7+3*c]
	}
	return nil
}

// Kind names the coding and colours, as in "progressive rgb".
func (h *Header) Kind() string {
	kind := "rgb"
	switch {
	case h.Components == 1:
		kind = "grey"
	case h.Components == 3 && h.rgbCoded:
		kind = "rgb-coded"
	case h.Components == 4 && h.ycck:
		kind = "ycck"
	case h.Components == 4:
		kind = "cmyk"
	}
	if h.Progressive {
		kind = "progressive " + kind
	}
	if h.Arithmetic {
		kind = "arithmetic " + kind
	}
	return kind
}

// samplesPerBand bounds the samples in one row of block groups, each row of blocks rounded up to a multiple of 8.
func (h *Header) samplesPerBand() int {
	return (ceilDiv(h.Size.X, 8*h.sampling.X)*h.blocks + 7*h.Components*h.sampling.Y) * 64
}

// SpareBytes is the room, alignment included, for a file whose coefficients are all held until its last scan.
func (h *Header) SpareBytes() int {
	if !h.multiScan {
		return 0
	}
	return 2*h.samplesPerBand()*ceilDiv(h.Size.Y, 8*h.sampling.Y) + 32
}

// WorkingBytes bounds the memory that a decode takes, SpareBytes included and the pixels not.
func (h *Header) WorkingBytes() int64 { return int64(64<<10 + 6*h.samplesPerBand() + h.SpareBytes()) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

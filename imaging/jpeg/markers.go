package jpeg

import "bytes"

// The second byte of each marker (T.81 table B.1).
const (
	markerTEM    = 0x01
	markerDHT    = 0xc4
	markerJPG    = 0xc8
	markerDAC    = 0xcc
	markerRST0   = 0xd0
	markerSOI    = 0xd8
	markerEOI    = 0xd9
	markerSOS    = 0xda
	markerAPP1   = 0xe1
	markerAPP14  = 0xee
	markerJPEGLS = 0xf7
)

func isFrame(marker byte) bool {
	return marker == markerJPEGLS ||
		marker&0xf0 == 0xc0 && marker != markerDHT && marker != markerJPG && marker != markerDAC
}

// nextSegment advances rest past the next segment or end marker. Like libjpeg,
// it steps over whatever lies between: entropy-coded data, restarts, stray bytes.
func nextSegment(rest *[]byte) (marker byte, body []byte, ok bool) {
	for data := *rest; ; {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 || i+1 == len(data) {
			return 0, nil, false
		}
		data = data[i+1:]
		marker = data[0]
		if marker <= markerTEM || marker == 0xff || markerRST0 <= marker && marker <= markerSOI {
			continue
		}
		if marker == markerEOI {
			*rest = data[1:]
			return marker, nil, true
		}
		if len(data) < 3 {
			return 0, nil, false
		}
		end := 1 + max(2, int(data[1])<<8|int(data[2]))
		if end > len(data) {
			return 0, nil, false
		}
		*rest = data[end:]
		return marker, data[3:end], true
	}
}

// CountScans counts the scans without decoding them, and fails if the end
// marker is missing: decoding a region may stop before it would meet a cut.
func (h *Header) CountScans() (int64, error) {
	if !h.multiScan && bytes.HasSuffix(h.scans, []byte{0xff, markerEOI}) {
		return 1, nil
	}
	scans := int64(1)
	rest := h.scans
	for {
		marker, _, ok := nextSegment(&rest)
		switch {
		case !ok:
			return 0, truncated("it has no end marker")
		case marker == markerEOI:
			return scans, nil
		case marker == markerSOS:
			scans++
		}
	}
}

package imaging

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"math"
)

// netpbmFormat is PBM, PGM and PPM, both raw and plain (as decimal text).
var netpbmFormat = &format{
	name: "pnm", title: "PPM, PGM or PBM", extensions: []string{".ppm", ".pgm", ".pbm", ".pnm"},
	recognises: isNetpbm,
	readHeader: readNetpbmHeader,
	decode:     decodeNetpbm,
}

const errNetpbmCut = truncated("it ends before its last pixel")

var errNotANumber = errors.New("it has other text where a number should be")

// netpbm reads one file from its start.
type netpbm struct {
	rest          []byte
	plain, bitmap bool
	// layout lacks only its samples.
	layout raster
}

// isNetpbm looks at the whole header, since a table or a cell may also start with "P1".
func isNetpbm(head []byte) bool {
	if len(head) < 4 || head[0] != 'P' || head[1] < '1' || head[1] > '6' || head[2] == '\t' || !isSpace(head[2]) {
		return false
	}
	p, err := parseNetpbm(head)
	if err == nil && p.plain {
		_, err = p.sample()
	}
	if errors.Is(err, errNetpbmCut) {
		return head[2] != ' '
	}
	return err == nil
}

func parseNetpbm(data []byte) (netpbm, error) {
	kind := data[1] - '1'
	p := netpbm{rest: data[2:], plain: kind < 3, bitmap: kind%3 == 0, layout: raster{channels: 1, depth: 1}}
	fields := []int{0, 0, 1} // width, height and the largest sample, which a bitmap leaves out
	for i := range fields {
		if p.bitmap && i == 2 {
			break
		}
		number, err := p.number(math.MaxInt)
		if err != nil {
			return p, err
		}
		fields[i] = number
	}
	white := fields[2]
	if white < 1 || white > math.MaxUint16 {
		return p, errors.New("its largest value is not from 1 to 65535")
	}
	p.rest = after(p.rest, 1) // a single space
	p.layout.rect = image.Rect(0, 0, fields[0], fields[1])
	if kind%3 == 2 {
		p.layout.channels = 3
	}
	switch {
	case white > math.MaxUint8:
		p.layout.depth = 16
	case !p.bitmap:
		p.layout.depth = 8
	}
	if white != 1<<p.layout.depth-1 {
		p.layout.white = uint32(white)
	}
	p.layout.stride = rowBytes(fields[0], p.layout.channels, p.layout.depth)
	return p, nil
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// number reads up to this many digits, after any spaces and comments.
func (p *netpbm) number(digits int) (int, error) {
	for len(p.rest) > 0 && (isSpace(p.rest[0]) || p.rest[0] == '#') {
		end := 1
		if p.rest[0] == '#' {
			end = bytes.IndexAny(p.rest, "\r\n")
		}
		if end < 0 {
			return 0, errNetpbmCut
		}
		p.rest = p.rest[end:]
	}
	if len(p.rest) == 0 {
		return 0, errNetpbmCut
	}
	value := 0
	for ; digits > 0 && len(p.rest) > 0 && !isSpace(p.rest[0]) && p.rest[0] != '#'; digits-- {
		digit := p.rest[0] - '0'
		value = 10*value + int(digit)
		if digit > 9 || value > math.MaxInt32 {
			return 0, errNotANumber
		}
		p.rest = p.rest[1:]
	}
	return value, nil
}

// sample reads one of a plain file. A bitmap's need no spaces between them.
func (p *netpbm) sample() (int, error) {
	digits := math.MaxInt
	if p.bitmap {
		digits = 1
	}
	value, err := p.number(digits)
	if err == nil && value >= 1<<p.layout.depth {
		err = errors.New("a sample is above the largest value that its header allows")
	}
	return value, err
}

func readNetpbmHeader(f encodedImage) (encodedImage, error) {
	p, err := parseNetpbm(f.data)
	f.size = p.layout.rect.Size()
	f.depth = p.layout.depth
	f.colours = grey
	if p.layout.channels == 3 {
		f.colours = rgb
	}
	f.rasterBytes = int64(p.layout.stride) * int64(f.size.Y)
	if p.layout.holds(p.layout.channels) {
		f.plainChannels = p.layout.channels
	}
	return f, err
}

func decodeNetpbm(f encodedImage, _ image.Rectangle, scratch *buffer) (raster, error) {
	p, err := parseNetpbm(f.data)
	if err != nil {
		return raster{}, err
	}
	p.layout.pix = scratch.take(int(f.rasterBytes))
	if p.plain {
		err = p.readPlain()
	} else if copy(p.layout.pix, p.rest) < len(p.layout.pix) {
		err = errNetpbmCut
	}
	if p.bitmap { // where 1 is black
		invert(p.layout.pix)
	}
	return p.layout, err
}

func (p *netpbm) readPlain() error {
	m := &p.layout
	clear(m.pix)
	for y := range m.rect.Dy() {
		row := m.row(y)
		for i := range m.rect.Dx() * m.channels {
			value, err := p.sample()
			switch {
			case err != nil:
				return err
			case m.depth == 16:
				binary.BigEndian.PutUint16(row[2*i:], uint16(value))
			case m.depth == 8:
				row[i] = byte(value)
			default:
				row[i/8] |= byte(value) << (7 - i%8)
			}
		}
	}
	return nil
}

func invert(pix []byte) {
	for i := range pix {
		pix[i] ^= 0xff
	}
}

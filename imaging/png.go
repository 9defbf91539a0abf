package imaging

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"

	"batchwell/imaging/resample"
)

var plainPNGChannels = map[string]int{"grey": 1, "rgb": 3, "rgba": 4}

// decodePlainPNG decodes the usual PNG, of 8 bits and not interlaced, twice as
// fast as image/png. It leaves every other one to that, and every flaw too.
func (w *Renderer) decodePlainPNG(f *file, wanted int) (resample.Image, bool) {
	const interlaceAt = 28
	channels := plainPNGChannels[f.colours]
	if f.format != pngFormat || f.depth != 8 || channels < wanted || f.data[interlaceAt] != 0 {
		return resample.Image{}, false
	}
	// Each row follows the byte that names its filter, and the first has a row of zeros above it.
	stride := 1 + f.size.X*channels
	rows := w.decoded.take(stride * (1 + f.size.Y))
	clear(rows[:stride])
	if !inflatePNG(rows[stride:], f.data) {
		return resample.Image{}, false
	}
	for at := stride; at < len(rows); at += stride {
		if !unfilter(rows[at], rows[at+1:at+stride], rows[at+1-stride:at], channels) {
			return resample.Image{}, false
		}
	}
	return narrowed(resample.Image{Pix: rows[stride+1:], Stride: stride, Channels: channels, Rect: image.Rectangle{Max: f.size}}, wanted), true
}

// inflatePNG reports whether the file is whole and its data fills dst exactly.
func inflatePNG(dst, file []byte) bool {
	const signature, framing = 8, 12
	var data []io.Reader
	for rest := file[signature:]; ; {
		if len(rest) < framing || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-framing) {
			return false
		}
		end := 8 + int(binary.BigEndian.Uint32(rest))
		if crc32.ChecksumIEEE(rest[4:end]) != binary.BigEndian.Uint32(rest[end:]) {
			return false
		}
		if hasAt(rest, 4, "IEND") {
			break
		}
		if hasAt(rest, 4, "IDAT") {
			data = append(data, bytes.NewReader(rest[8:end]))
		}
		rest = rest[end+4:]
	}
	inflater, err := zlib.NewReader(io.MultiReader(data...))
	if err == nil {
		_, err = io.ReadFull(inflater, dst)
	}
	if err != nil {
		return false
	}
	// Reading past the end checks the sum.
	n, err := inflater.Read(make([]byte, 1))
	return n == 0 && errors.Is(err, io.EOF)
}

// unfilter undoes one of the five filters of the PNG specification's section 9.
func unfilter(filter byte, row, above []byte, channels int) bool {
	above = above[:len(row)]
	switch filter {
	case 0:
	case 1:
		for i := channels; i < len(row); i++ {
			row[i] += row[i-channels]
		}
	case 2:
		for i := range row {
			row[i] += above[i]
		}
	case 3:
		for i := range channels {
			row[i] += above[i] / 2
		}
		for i := channels; i < len(row); i++ {
			row[i] += byte((int(row[i-channels]) + int(above[i])) / 2)
		}
	case 4:
		for i := range channels {
			row[i] += above[i]
		}
		for i := channels; i < len(row); i++ {
			row[i] += byte(paeth(int32(row[i-channels]), int32(above[i]), int32(above[i-channels])))
		}
	default:
		return false
	}
	return true
}

// paeth picks the neighbour nearest to left+up-corner, with masks: no branch could be predicted.
func paeth(left, up, corner int32) int32 {
	distance := func(d int32) int32 { return d ^ d>>31 - d>>31 }
	toLeft, toUp, toCorner := distance(up-corner), distance(left-corner), distance(left+up-2*corner)
	upIsNearer := (toUp - toLeft) >> 31
	best, toBest := left^(left^up)&upIsNearer, toLeft^(toLeft^toUp)&upIsNearer
	return best ^ (best^corner)&((toCorner-toBest)>>31)
}

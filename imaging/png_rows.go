package imaging

import (
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"
)

// adam7 has the first pixel and the spacing of each pass of an interlaced image (section 8.2).
var adam7 = []struct{ first, step image.Point }{
	{image.Pt(0, 0), image.Pt(8, 8)},
	{image.Pt(4, 0), image.Pt(8, 8)},
	{image.Pt(0, 4), image.Pt(4, 8)},
	{image.Pt(2, 0), image.Pt(4, 4)},
	{image.Pt(0, 2), image.Pt(2, 4)},
	{image.Pt(1, 0), image.Pt(2, 2)},
	{image.Pt(0, 1), image.Pt(1, 2)},
}

// filteredBytes is the room for rows that each follow the byte that names their filter, below a row of zeros.
func filteredBytes(size image.Point, channels, depth int) int {
	return (1 + rowBytes(size.X, channels, depth)) * (1 + size.Y)
}

// inflatePNG fills the raster's pix and stride. It ignores data past the last pixel.
func (m *raster) inflatePNG(compressed io.Reader, interlaced bool, scratch *buffer) error {
	inflater, err := zlib.NewReader(compressed)
	if err != nil {
		return err
	}
	room := scratch.take(filteredBytes(m.rect.Size(), m.channels, m.depth))
	if interlaced {
		err = m.readInterlaced(inflater, room)
	} else {
		err = m.readRows(inflater, room)
	}
	if err != nil {
		return err
	}
	// Reading past the end checks the sum.
	_, err = inflater.Read(make([]byte, 1))
	if errors.Is(err, zlib.ErrChecksum) {
		return err
	}
	return nil
}

func (m *raster) readRows(inflater io.Reader, room []byte) error {
	m.stride = 1 + rowBytes(m.rect.Dx(), m.channels, m.depth)
	m.pix = room[m.stride+1:]
	clear(room[:m.stride])
	_, err := io.ReadFull(inflater, room[m.stride:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return truncated("its data ends before its last pixel")
	}
	pixelBytes := rowBytes(1, m.channels, m.depth)
	for at := m.stride; at < len(room) && err == nil; at += m.stride {
		err = unfilter(room[at], room[at+1:at+m.stride], room[at+1-m.stride:at], pixelBytes)
	}
	return err
}

func (m *raster) readInterlaced(inflater io.Reader, room []byte) error {
	m.stride = rowBytes(m.rect.Dx(), m.channels, m.depth)
	m.pix = room
	clear(room)
	for _, pass := range adam7 {
		reach := m.rect.Size().Sub(pass.first).Add(pass.step).Sub(image.Pt(1, 1))
		size := image.Pt(reach.X/pass.step.X, reach.Y/pass.step.Y)
		reduced := raster{rect: image.Rectangle{Max: size}, channels: m.channels, depth: m.depth}
		if reduced.rect.Empty() {
			continue
		}
		if err := reduced.readRows(inflater, make([]byte, filteredBytes(size, m.channels, m.depth))); err != nil {
			return err
		}
		for y := range size.Y {
			m.spread(m.row(pass.first.Y+y*pass.step.Y), reduced.row(y), pass.first.X, pass.step.X)
		}
	}
	return nil
}

// spread puts the pixels of src at every step-th place of a row that started as zeros.
func (m *raster) spread(row, src []byte, first, step int) {
	pixelBytes := m.channels * m.depth / 8
	for x := first; x < m.rect.Dx(); x += step {
		i := x / step
		if m.depth >= 8 {
			copy(row[x*pixelBytes:][:pixelBytes], src[i*pixelBytes:])
			continue
		}
		bit := x * m.depth
		row[bit/8] |= byte(sampleAt(src, i, m.depth)) << (8 - m.depth - bit%8)
	}
}

// unfilter undoes one of the five filters of section 9.
func unfilter(filter byte, row, above []byte, pixelBytes int) error {
	above = above[:len(row)]
	switch filter {
	case 0:
	case 1:
		for i := pixelBytes; i < len(row); i++ {
			row[i] += row[i-pixelBytes]
		}
	case 2:
		for i := range row {
			row[i] += above[i]
		}
	case 3:
		for i := range pixelBytes {
			row[i] += above[i] / 2
		}
		for i := pixelBytes; i < len(row); i++ {
			row[i] += byte((int(row[i-pixelBytes]) + int(above[i])) / 2)
		}
	case 4:
		for i := range pixelBytes {
			row[i] += above[i]
		}
		for i := pixelBytes; i < len(row); i++ {
			row[i] += byte(paeth(int32(row[i-pixelBytes]), int32(above[i]), int32(above[i-pixelBytes])))
		}
	default:
		return fmt.Errorf("a row has the filter %d", filter)
	}
	return nil
}

// paeth picks the neighbour nearest to left+up-corner, with masks: no branch could be predicted.
func paeth(left, up, corner int32) int32 {
	distance := func(d int32) int32 { return d ^ d>>31 - d>>31 }
	toLeft := distance(up - corner)
	toUp := distance(left - corner)
	toCorner := distance(left + up - 2*corner)
	upIsNearer := (toUp - toLeft) >> 31
	best := left ^ (left^up)&upIsNearer
	toBest := toLeft ^ (toLeft^toUp)&upIsNearer
	return best ^ (best^corner)&((toCorner-toBest)>>31)
}

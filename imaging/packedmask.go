package imaging

import (
	"image"

	"github.com/klauspost/compress/snappy"
)

// PackMask compresses a mask's classes, whose long runs shrink many times. The result is valid until the next call.
func (r *Renderer) PackMask(c Classes) []byte {
	if snappy.MaxEncodedLen(len(c.Data)) < 0 {
		return nil
	}
	return snappy.Encode(r.stored.take(snappy.MaxEncodedLen(len(c.Data))), c.Data)
}

// UnpackMask gives back the classes that PackMask was given, valid until the next call.
func (r *Renderer) UnpackMask(packed []byte, size image.Point, depth int) (c Classes, ok bool) {
	want := int(area(size)) * depth
	length, err := snappy.DecodedLen(packed)
	if err != nil || length != want {
		return Classes{}, false
	}
	data, err := snappy.Decode(r.stored.take(want), packed)
	return Classes{Size: size, Depth: depth, Data: data}, err == nil
}

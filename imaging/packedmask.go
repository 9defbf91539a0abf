package imaging

import (
	"image"

	"github.com/klauspost/compress/s2"
)

// PackMask compresses a mask's classes, whose long runs shrink many times. The result is valid until the next call.
func (r *Renderer) PackMask(c Classes) []byte {
	if s2.MaxEncodedLen(len(c.Data)) < 0 {
		return nil
	}
	return s2.Encode(r.stored.take(s2.MaxEncodedLen(len(c.Data))), c.Data)
}

// UnpackMask gives back the classes that PackMask was given, valid until the next call.
func (r *Renderer) UnpackMask(packed []byte, size image.Point, depth int) (c Classes, ok bool) {
	want := int(area(size)) * depth
	length, err := s2.DecodedLen(packed)
	if err != nil || length != want {
		return Classes{}, false
	}
	data, err := s2.Decode(r.stored.take(want), packed)
	return Classes{Size: size, Depth: depth, Data: data}, err == nil
}

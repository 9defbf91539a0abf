package npy

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// maxRank is NumPy's.
const maxRank = 64

// header is what a file's dictionary says, as numpy.lib.format describes it:
//
//	{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
type header struct {
	elementType             string
	bigEndian, fortranOrder bool
	shape                   tensor.Shape
}

func parseHeader(content []byte) (h header, data []byte, err error) {
	dictionary, data, ok := cutDictionary(content)
	if !ok {
		return h, nil, damaged("has no whole header")
	}
	descr := valueOf(dictionary, "'descr'", ",}")
	order := valueOf(dictionary, "'fortran_order'", ",}")
	h.shape, ok = parseShape(valueOf(dictionary, "'shape'", ")"))
	h.fortranOrder = string(order) == "True"
	if !ok || len(descr) == 0 || !h.fortranOrder && string(order) != "False" {
		return h, nil, damaged("has a header that cannot be read: %s", fault.Quote(dictionary))
	}
	descr = bytes.Trim(descr, "'")
	h.bigEndian = bytes.HasPrefix(descr, []byte(">"))
	h.elementType = string(bytes.TrimLeft(descr, "<>|="))
	return h, data, nil
}

// cutDictionary skips the magic, two bytes of version, and a length of two bytes or, from version 2, of four.
func cutDictionary(content []byte) (dictionary, data []byte, ok bool) {
	const lengthAt = len(magic) + 2
	if !Is(content) || len(content) < lengthAt+4 {
		return nil, nil, false
	}
	length := int(binary.LittleEndian.Uint16(content[lengthAt:]))
	rest := content[lengthAt+2:]
	if content[len(magic)] > 1 {
		length = int(binary.LittleEndian.Uint32(content[lengthAt:]))
		rest = content[lengthAt+4:]
	}
	if length > len(rest) {
		return nil, nil, false
	}
	return rest[:length], rest[length:], true
}

// valueOf returns what follows a key and its colon, up to any of the closing characters.
func valueOf(dictionary []byte, key, closing string) []byte {
	_, rest, _ := bytes.Cut(dictionary, []byte(key))
	end := max(bytes.IndexAny(rest, closing), 0)
	return bytes.Trim(rest[:end], ": ")
}

// parseShape reads a tuple without its closing bracket. Python 2 wrote an L after each size.
func parseShape(tuple []byte) (shape tensor.Shape, ok bool) {
	sizes, ok := bytes.CutPrefix(tuple, []byte("("))
	if !ok {
		return nil, false
	}
	for written := range bytes.FieldsFuncSeq(sizes, func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		size, err := strconv.ParseInt(string(written), 10, 32)
		if err != nil || size < 0 || len(shape) == maxRank {
			return nil, false
		}
		shape = append(shape, int(size))
	}
	return shape, true
}

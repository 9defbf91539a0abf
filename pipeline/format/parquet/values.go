package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	meta "github.com/parquet-go/parquet-go/format"
)

// values gives the values of a page that are not null, as cells hold them.
type values interface {
	appendNext(dst []byte, n int) ([]byte, error)
}

// fixedValues are end to end.
type fixedValues struct {
	rest  []byte
	width int
}

func (v *fixedValues) appendNext(dst []byte, n int) ([]byte, error) {
	size := n * v.width
	if size > len(v.rest) {
		return dst, errShortPage
	}
	dst = append(dst, v.rest[:size]...)
	v.rest = v.rest[size:]
	return dst, nil
}

// plainStrings each follow their length. rest runs to the end of the page.
type plainStrings struct {
	rest []byte
	site *site
}

func (v *plainStrings) appendNext(dst []byte, n int) ([]byte, error) {
	for range n {
		text, rest, err := cutSized(v.rest)
		if err != nil {
			return dst, err
		}
		v.rest = rest
		dst = v.appendOne(dst, text)
	}
	return dst, nil
}

func (v *plainStrings) appendOne(dst, text []byte) []byte {
	if v.site.keeps(len(text)) {
		return appendReference(dst, v.site.locate(v.site.size-len(v.rest)-len(text), len(text)))
	}
	return appendString(dst, text)
}

// decodedStrings are as the library gives them: string i lies from offsets[i] to offsets[i+1].
type decodedStrings struct {
	data    []byte
	offsets []uint32
}

func (v *decodedStrings) appendNext(dst []byte, n int) ([]byte, error) {
	if n >= len(v.offsets) {
		return dst, errShortPage
	}
	for i := range n {
		dst = appendString(dst, v.data[v.offsets[i]:v.offsets[i+1]])
	}
	v.offsets = v.offsets[n:]
	return dst, nil
}

// bitValues are booleans.
type bitValues struct{ hybrid }

func (v *bitValues) appendNext(dst []byte, n int) ([]byte, error) {
	dst = extend(dst, n)
	added := dst[len(dst)-n:]
	err := v.readLevels(added)
	for i := range added {
		added[i] &= 1
	}
	return dst, err
}

// packedRun reads bits that have no header.
func packedRun(data []byte, width uint) hybrid {
	return hybrid{width: width, packed: data, left: len(data) * 8 / int(width)}
}

// valuesOf reads at most count values from data, which is the end of the page's content.
func (c *copier) valuesOf(p *page, encoding meta.Encoding, data []byte, count int) (values, error) {
	t := &c.leaf.elementType
	isDelta := encoding == meta.DeltaBinaryPacked || encoding == meta.DeltaLengthByteArray ||
		encoding == meta.DeltaByteArray
	switch {
	case p.strings != nil:
		return p.strings, nil
	case len(data) == 0:
		// A page of nulls may have nothing, not even its encoding's header.
		return &fixedValues{width: 1}, nil
	case encoding == meta.RLEDictionary, encoding == meta.PlainDictionary: //nolint:staticcheck // old files have it
		return c.dictionary.valuesOf(data)
	case encoding == meta.Plain && t.physical == meta.Boolean:
		return &bitValues{packedRun(data, 1)}, nil
	case encoding == meta.Plain && t.physical == meta.ByteArray:
		return &plainStrings{rest: data, site: p.site}, nil
	case encoding == meta.Plain:
		return &fixedValues{data, t.width}, nil
	case encoding == meta.RLE && t.physical == meta.Boolean:
		runs, _, err := cutSized(data)
		return &bitValues{hybrid{rest: runs, width: 1}}, err
	case encoding == meta.ByteStreamSplit && t.width > 0:
		if err := c.reserve(len(data)); err != nil {
			return nil, err
		}
		joined, err := new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(c.decoded[:0], data, t.width)
		return &fixedValues{joined, t.width}, undecodable(err)
	case isDelta:
		return c.deltaValues(encoding, data, count)
	}
	return nil, unsupported("it has %v values in the encoding %v", t.physical, encoding)
}

func undecodable(err error) error {
	if err != nil {
		return damagef("its values cannot be decoded: %v", err)
	}
	return nil
}

// cutUvarint splits off a number that an int32 holds.
func cutUvarint(data []byte) (n int, rest []byte, ok bool) {
	read, size := binary.Uvarint(data)
	if size <= 0 || read > math.MaxInt32 {
		return 0, nil, false
	}
	return int(read), data[size:], true
}

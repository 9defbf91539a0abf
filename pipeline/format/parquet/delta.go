package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/delta"
	meta "github.com/parquet-go/parquet-go/format"
)

const errDeltaHeader = damage("its delta encoding has a bad header")

// deltaValues decodes a page whole, once it has measured what that will take.
func (c *copier) deltaValues(encoding meta.Encoding, data []byte, most int) (values, error) {
	t := &c.leaf.elementType
	count, rest, err := skipDeltas(data, most)
	if err != nil {
		return nil, err
	}
	// Each value takes a number, or its two lengths and an offset.
	const perValue = 12
	size := perValue*count + len(rest)
	if err := c.reserve(size); err != nil {
		return nil, err
	}
	if encoding == meta.DeltaByteArray {
		shared, err := c.sharedSize(data, rest, most)
		if err != nil {
			return nil, err
		}
		if err := c.reserve(size + shared); err != nil {
			return nil, err
		}
	}
	dst := c.decoded[:0]
	switch {
	case encoding == meta.DeltaBinaryPacked && t.physical == meta.Int32:
		numbers, err := new(delta.BinaryPackedEncoding).DecodeInt32(unsafecast.Slice[int32](dst), data)
		return &fixedValues{unsafecast.Slice[byte](numbers), t.width}, undecodable(err)
	case encoding == meta.DeltaBinaryPacked && t.physical == meta.Int64:
		numbers, err := new(delta.BinaryPackedEncoding).DecodeInt64(unsafecast.Slice[int64](dst), data)
		return &fixedValues{unsafecast.Slice[byte](numbers), t.width}, undecodable(err)
	case encoding == meta.DeltaLengthByteArray && t.physical == meta.ByteArray:
		joined, offsets, err := new(delta.LengthByteArrayEncoding).DecodeByteArray(dst, data, nil)
		return &decodedStrings{joined, offsets}, undecodable(err)
	case encoding == meta.DeltaByteArray && t.physical == meta.ByteArray:
		joined, offsets, err := new(delta.ByteArrayEncoding).DecodeByteArray(dst, data, nil)
		return &decodedStrings{joined, offsets}, undecodable(err)
	case encoding == meta.DeltaByteArray && t.physical == meta.FixedLenByteArray:
		joined, err := new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(dst, data, t.width)
		return &fixedValues{joined, t.width}, undecodable(err)
	}
	return nil, damagef("it has %v values in the encoding %v", t.physical, encoding)
}

// sharedSize is the number of bytes that strings repeat of those before them.
func (c *copier) sharedSize(prefixes, suffixes []byte, most int) (size int, err error) {
	if _, _, err := skipDeltas(suffixes, most); err != nil {
		return 0, err
	}
	lengths, err := new(delta.BinaryPackedEncoding).DecodeInt32(unsafecast.Slice[int32](c.decoded)[:0], prefixes)
	for _, length := range lengths {
		size += int(uint32(length))
	}
	return size, undecodable(err)
}

// skipDeltas counts the numbers that data starts with, of which there may be most, and gives what follows them.
func skipDeltas(data []byte, most int) (count int, rest []byte, err error) {
	blockSize, rest, _ := cutUvarint(data)
	miniBlocks, rest, _ := cutUvarint(rest)
	count, rest, ok := cutUvarint(rest)
	_, first := binary.Varint(rest)
	if !ok || first <= 0 || miniBlocks == 0 || blockSize < miniBlocks || count > most {
		return 0, nil, errDeltaHeader
	}
	rest = rest[first:]
	miniSize := blockSize / miniBlocks
	for left := count - 1; left > 0; {
		_, least := binary.Varint(rest)
		if least <= 0 || len(rest)-least < miniBlocks {
			return 0, nil, errShortPage
		}
		widths := rest[least:][:miniBlocks]
		rest = rest[least+miniBlocks:]
		for i := 0; i < miniBlocks && left > 0; i++ {
			if widths[i] > 64 {
				return 0, nil, errDeltaHeader
			}
			rest = rest[min(miniSize*int(widths[i])/8, len(rest)):]
			left -= miniSize
		}
	}
	return count, rest, nil
}

package tfrecord

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"batchwell/pipeline/fault"
)

// A frame is a length and its checksum, then the data and its checksum. These are the
// bytes before a record's data, and those before and after it together.
const (
	HeaderSize = 12
	Overhead   = HeaderSize + checksumSize
)

const checksumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(data, castagnoli), -15) + 0xa282ead8
}

// Append adds one framed record to dst.
func Append(dst, record []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(len(record)))
	dst = binary.LittleEndian.AppendUint32(dst, checksum(dst[len(dst)-8:]))
	dst = append(dst, record...)
	return binary.LittleEndian.AppendUint32(dst, checksum(record))
}

// Length reads the header at the start of data. It is false if there is none,
// or if the header's checksum is wrong.
func Length(data []byte) (uint64, bool) {
	if len(data) < HeaderSize || binary.LittleEndian.Uint32(data[8:]) != checksum(data[:8]) {
		return 0, false
	}
	return binary.LittleEndian.Uint64(data), true
}

// Data checks one whole framed record and returns its data.
func Data(frame []byte) ([]byte, error) {
	length, ok := Length(frame)
	if !ok || len(frame) < Overhead || length != uint64(len(frame)-Overhead) {
		return nil, BadHeader()
	}
	end := len(frame) - checksumSize
	data := frame[HeaderSize:end:end]
	stored := binary.LittleEndian.Uint32(frame[end:])
	if computed := checksum(data); stored != computed {
		return nil, fault.Content("corrupt_record",
			"the record's data is corrupt: its stored checksum (CRC) is %08x, and its bytes give "+
				"%08x", stored, computed).
			WithHint(`copy or write the file again, or set "on_error": "skip" to leave such records out`)
	}
	return data, nil
}

// BadHeader is the error for broken framing, past which no record can be found.
func BadHeader() *fault.Error {
	return fault.New(fault.BadData, "corrupt_file",
		"the file is corrupt: expected a TFRecord header here, and found bytes whose checksum (CRC) does not match").
		WithHint(`copy or write the file again, or leave it out of "files"`)
}

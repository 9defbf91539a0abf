package tfrecord

import (
	"bytes"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/rowfile"
)

// FuzzFraming requires that an accepted file is exactly its frames, end to end.
func FuzzFraming(f *testing.F) {
	three := bytes.Repeat(Append(nil, []byte("record")), 3)
	f.Add(three)
	f.Add(three[:30])
	f.Fuzz(func(t *testing.T, file []byte) {
		Format{}.Recognize(file)
		var again []byte
		s := rowfile.StreamScanner(bytes.NewReader(file))
		err := eachFrame(s, limit.Defaults().Record, func([]byte) {}, func(offset, size int64) error {
			data, err := Data(file[offset : offset+size])
			again = Append(again, data)
			return err
		})
		if err == nil && !bytes.Equal(again, file) || err != nil && fault.From(err).Offset == nil {
			t.Fatal(err)
		}
	})
}

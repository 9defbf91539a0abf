package coco

import (
	"bytes"
	"encoding/json"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

func FuzzIndex(f *testing.F) {
	f.Add([]byte(`{"images": [{"id": 1}, {"id": "1"}], "annotations": [{"segmentation": [[1]], "image_id": 2}]}`))
	f.Add([]byte("\ufeff" + `{"annotations": null, "categories": [{"id": 1, "name": "a"}], "images": [{"id": 1.0}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		found, err := readIndex(bytes.NewReader(text), limit.Defaults(), func(int64) error { return nil })
		if err != nil {
			if fault.From(err).Kind == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		reached := make([]bool, len(found.Annotations))
		for _, e := range found.Entries {
			l := loaded{file: &file{index: found}, entry: e, text: bytes.Clone(text[e.Offset:][:e.Size])}
			for i, a := range l.annotations() {
				l.text = append(l.text, text[a.Offset:][:a.Size]...)
				reached[int(e.From)+i] = true
			}
			p := parser{current: &l}
			p.assemble()
			if !json.Valid(p.text) {
				t.Fatalf("a record is %s", p.text)
			}
		}
		for i := range reached {
			if !reached[i] {
				t.Fatalf("annotation %d is in no record", i)
			}
		}
	})
}

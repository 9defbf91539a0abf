package jsonl

import (
	"bytes"
	"encoding/base64"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

// imageKeys are those of an image as Hugging Face stores it.
var imageKeys = []string{"bytes", "path"}

func mayHoldImages(row []byte) bool {
	return bytes.Contains(row, []byte(`bytes"`)) && bytes.Contains(row, []byte(`path"`))
}

// openImages replaces the structs that were just looked up, if they are images, by their bytes.
// One without bytes becomes the file at its path, and a list of such becomes their paths.
func (p *parser) openImages(f *file, path string, v *record.Value) (err error) {
	if f.images == nil || v.Kind != record.Bytes || !p.document.FoundOnly(imageKeys) {
		return nil
	}
	if err := p.document.Lookup(path+".bytes", v, p.alloc); err != nil {
		return err
	}
	if v.Kind == record.Bytes {
		return p.decodeBase64(path, v)
	}
	err = p.document.Lookup(path+".path", v, p.alloc)
	if err == nil && v.Kind == record.Bytes && len(v.Offsets) == 0 {
		v.Kind = record.File
		v.File, err = f.images.Find(p.ctx, v.Bytes[0])
	}
	return err
}

func (p *parser) decodeBase64(path string, v *record.Value) error {
	for i, text := range v.Bytes {
		room, err := p.alloc.Alloc(base64.StdEncoding.DecodedLen(len(text)))
		if err != nil {
			return err
		}
		size, err := base64.StdEncoding.Decode(room, text)
		if err != nil {
			return fault.Content("bad_json", "expected base64 in %s, and found %s",
				fault.Quote(path+".bytes"), fault.Quote(text)).
				WithHint(`write the image's bytes as base64, or write null there and name its file in "path"`)
		}
		v.Bytes[i] = room[:size]
	}
	return nil
}

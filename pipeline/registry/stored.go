package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"

	"batchwell/pipeline/fault"
)

const (
	folder        = "datasets"
	formatVersion = 1
	// readingVersion rises when a spec that opened may be refused, or have other records.
	readingVersion = 1
)

// stored is the file of one entry.
type stored struct {
	Version int      `json:"version"`
	ID      string   `json:"id"`
	Files   []string `json:"files"`
	Records *int64   `json:"records,omitempty"`
	// Reading is the readingVersion under which Records was counted.
	Reading  int             `json:"reading,omitempty"`
	Checksum uint32          `json:"spec_crc32"`
	Spec     json.RawMessage `json:"spec"`
}

func nameOf(id string) string { return folder + "/" + id }

func (r *Registry) write(entry Entry, spec []byte) error {
	content, err := json.Marshal(stored{
		Version: formatVersion, ID: entry.ID, Files: entry.Files, Records: entry.Records, Reading: readingVersion,
		Checksum: crc32.ChecksumIEEE(spec), Spec: spec,
	})
	if err != nil {
		return err
	}
	if present, err := r.dir.ReadFile(nameOf(entry.ID)); err == nil && bytes.Equal(present, content) {
		return nil
	}
	return r.dir.Write(nameOf(entry.ID), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func (r *Registry) read(id string) (stored, error) {
	content, err := r.dir.ReadFile(nameOf(id))
	if errors.Is(err, fs.ErrNotExist) {
		return stored{}, lost(id, "is gone from the state folder")
	}
	if err != nil {
		return stored{}, err
	}
	var file stored
	err = json.Unmarshal(content, &file)
	switch {
	case file.Version > formatVersion:
		return stored{}, lost(id, "was stored by a newer version of the server")
	case err != nil, file.Version != formatVersion, file.ID != id, file.Checksum != crc32.ChecksumIEEE(file.Spec):
		return stored{}, lost(id, "is damaged")
	}
	if file.Reading != readingVersion {
		file.Records = nil
	}
	return file, nil
}

func lost(id, how string) error {
	return fault.New(fault.NotFound, "spec_lost", "the spec of dataset %s %s", fault.Quote(id), how).
		WithHint("register the spec again")
}

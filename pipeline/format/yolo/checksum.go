package yolo

import (
	"context"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// checksum covers the bytes of the records' label files, which are read once for each version of the listings.
func (d *dataset) checksum(ctx context.Context, served *detection.Dataset) (record.Digest, error) {
	r := d.request
	key := derived.NewKey("yolo checksum", version, string(served.Version[:]), string(served.Fingerprint[:]))
	stored, ok := r.Derived.Load(key)
	if ok && len(stored) == len(record.Digest{}) {
		return record.Digest(stored), nil
	}
	var rows []storage.Row
	for _, e := range d.entries {
		if e.labelled {
			rows = append(rows, e.label)
		}
	}
	labels, err := detection.Checksum(ctx, r, d.labels, rows, func([]byte) error { return nil })
	if err != nil {
		return record.Digest{}, err
	}
	sum := format.NewHasher().Add(string(served.Fingerprint[:]), 0).Add(string(labels[:]), 0).Sum()
	r.Derived.Save(key, sum[:])
	return sum, nil
}

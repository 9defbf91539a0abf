package voc

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/record"
)

// indexVersion must rise when the same files would give another index, or other values.
const indexVersion = 1

// index is what only reading every XML file tells. For a list that is all of its
// folder's, so that the lists for training and for testing number the classes alike.
type index struct {
	Names    []string
	Checksum record.Digest
}

func (d *dataset) loadIndex(ctx context.Context) (found index, err error) {
	r := d.request
	key := derived.NewKey("voc index", indexVersion, d.xml.Key())
	stored, ok := r.Derived.Load(key)
	if ok && json.Unmarshal(stored, &found) == nil {
		return found, nil
	}
	found, err = d.buildIndex(ctx)
	if err != nil {
		return found, err
	}
	stored, err = json.Marshal(found)
	r.Derived.Save(key, stored)
	return found, err
}

// buildIndex takes no names from a damaged file, whose record tells what is wrong with it.
func (d *dataset) buildIndex(ctx context.Context) (index, error) {
	var mutex sync.Mutex
	names := map[string]bool{}
	gather := func(content []byte) error {
		parsed, _ := parseXML(content)
		mutex.Lock()
		defer mutex.Unlock()
		for _, name := range parsed.names {
			names[name] = true
		}
		return d.request.Limits.Vocabulary.Check(int64(len(names)))
	}
	checksum, err := detection.Checksum(ctx, d.request, d.xml, detection.Ending(d.xml, ".xml"), gather)
	return index{Names: slices.Sorted(maps.Keys(names)), Checksum: checksum}, err
}

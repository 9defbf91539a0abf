package infer

import (
	"context"

	"batchwell/pipeline/spec"
)

// Sources gives each key's feature as Run would, but with no default, pad or folder of images.
// It is nil for a key that no record has, or that no feature fits.
func Sources(ctx context.Context, in Input, keys []spec.Key) ([]*spec.Feature, error) {
	schema := in.Data.Schema()
	features := make([]*spec.Feature, len(keys))
	var readings []reading
	for i, key := range keys {
		features[i] = declaredFor(schema, key)
		if features[i] == nil {
			readings = append(readings, reading{Key: key, Optional: true})
		}
	}
	if readings == nil {
		return features, nil
	}
	found, err := surveyOf(ctx, in, readings)
	if err != nil {
		return nil, err
	}
	fields := fieldsOf(schema)
	tallies := found.Tallies
	for i, key := range keys {
		if features[i] != nil {
			continue
		}
		p := &proposal{tally: tallies[0], field: fields[key]}
		tallies = tallies[1:]
		p.propose(in.Data.Len() - found.Unreadable.Count)
		if p.leftOut == "" {
			features[i] = p.feature
		}
	}
	return features, nil
}

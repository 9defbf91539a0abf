package infer

import (
	"maps"
	"slices"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

var findingKinds = map[spec.Kind]string{
	spec.KindNumbers: kindNumbers, spec.KindLabels: kindLabels, spec.KindText: kindText,
	spec.KindImage: kindImage, spec.KindBoxes: kindBoxes, spec.KindMask: kindMask,
}

// declaredProposals gives the features that the format itself proposes.
func declaredProposals(schema record.Schema) (proposals []*proposal) {
	for _, name := range slices.Sorted(maps.Keys(schema.Features)) {
		proposals = append(proposals, declare(spec.Named(name), schema.Features[name]))
	}
	if schema.Features != nil {
		return proposals
	}
	for _, field := range schema.Fields {
		if field.Feature != nil {
			p := declare(field.Key, field.Feature)
			p.nameSource()
			proposals = append(proposals, p)
		}
	}
	return proposals
}

func declare(key spec.Key, declared *spec.Feature) *proposal {
	f := clone(declared)
	finding := &Finding{Kind: findingKinds[f.Kind()]}
	switch {
	case f.DType == tensor.Bytes:
		finding.Kind = kindBytes
	case finding.Kind == "":
		finding.Kind = kindNumbers
	}
	return &proposal{tally: &tally{Reading: reading{Key: key}}, values: &elements{}, feature: f, finding: finding}
}

// declaredFor gives a copy of the format's own feature for a key, or nil.
func declaredFor(schema record.Schema, key spec.Key) *spec.Feature {
	for _, field := range schema.Fields {
		if field.Key == key && field.Feature != nil {
			return clone(field.Feature)
		}
	}
	f := schema.Features[key.Name]
	if f != nil && (f.From == nil || slices.Equal(f.From, spec.OneOrMore[spec.Key]{key})) {
		return clone(f)
	}
	return nil
}

// adopt completes a feature that says nothing of its type. It ties it to no other feature.
func adopt(f, declared *spec.Feature) {
	f.DType = declared.DType
	if f.Kind() == spec.KindNumbers && f.ImageName() == "" {
		f.Image = declared.Image
		f.Vocabulary = declared.Vocabulary
		f.Unknown = declared.Unknown
	}
	if len(f.Shape) == 0 {
		f.Shape = declared.Shape
	}
}

// clone keeps a spec from changing what its source shares with others.
func clone(f *spec.Feature) *spec.Feature {
	holder := spec.Spec{Features: map[string]*spec.Feature{"f": f}}
	return holder.Clone().Features["f"]
}

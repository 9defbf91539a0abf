package infer

import (
	"encoding/json"
	"math"
	"strconv"

	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// required is true for a feature that no value can stand in for: a made-up image or array would pass for data.
func (p *proposal) required() bool {
	f := p.feature
	whole := p.is(spec.KindImage, spec.KindMask, spec.KindLabels) || p.packed != nil
	return whole && (len(f.Shape) == 0 || f.Shape[0] != tensor.Varying)
}

// proposeStandIns picks a pad and a default that the data does not hold.
func (p *proposal) proposeStandIns() {
	f := p.feature
	if p.leftOut != "" || p.is(spec.KindImage, spec.KindLabels) || p.packed != nil {
		return
	}
	shown := p.values.Traits
	lacksElements := shown.has(null) || shown.has(writtenMissing) && !f.DType.IsText()
	hasEmptyItems := p.list != nil && shown.has(emptyText)
	if lacksElements || hasEmptyItems || p.finding.Missing > 0 && !f.Shape.Varies() {
		p.proposeDefault()
	}
	if !f.Shape.Varies() || f.DType == tensor.Bool {
		return
	}
	if !f.DType.IsText() {
		f.Pad = p.unusedNumber()
	} else if shown.has(emptyText) {
		f.Pad = "<none>"
	}
}

func (p *proposal) proposeDefault() {
	f := p.feature
	if f.DType == tensor.Bool {
		f.DType = tensor.Int8 // A bool has no value to spare.
	}
	switch {
	case f.DType.IsText():
		f.Default = ""
	case f.DType.IsFloat():
		f.Default = tensor.NaNName
	default:
		f.Default = p.unusedNumber()
	}
}

func (p *proposal) unusedNumber() any {
	isFloat := p.feature.DType.IsFloat()
	least := p.values.numberRange().Least
	switch {
	case least > -1:
		return json.Number("-1")
	case isFloat && least > -exactFloat32:
		return json.Number(strconv.FormatFloat(math.Floor(least)-1, 'f', -1, 64))
	case isFloat:
		return tensor.NaNName
	case p.values.Ints.Least > math.MinInt64:
		return json.Number(strconv.FormatInt(p.values.Ints.Least-1, 10))
	}
	return json.Number(strconv.FormatInt(math.MaxInt64, 10))
}

// fillRows keeps a group's lists in step. Unless all have their gaps in the same rows, each gap takes a default.
func fillRows(proposals []*proposal) {
	var lists []*proposal
	inStep := true
	for _, p := range proposals {
		if len(p.feature.Shape) > 0 {
			lists = append(lists, p)
			inStep = inStep && p.Rows == lists[0].Rows
		}
	}
	for _, p := range lists {
		if !inStep && !p.is(spec.KindImage) && p.values.Traits.has(emptyText) {
			p.proposeDefault()
		}
	}
}

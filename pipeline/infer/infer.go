// Package infer reads a whole dataset and proposes features that fit every record.
//
// A survey tallies the values under each key, and is kept in the state folder. Each tally
// becomes a proposal, and then masks, boxes and the lists of a group are tied together.
package infer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

const (
	// A proposed batch has up to usualBatch records and about batchBytes.
	usualBatch = 32
	batchBytes = 128 << 20
)

// Input is a dataset and the means to read it.
type Input struct {
	Data    record.Source
	Scanner stream.Scanner
	Lister  *listing.Lister
	Derived *derived.Store
	Limits  limit.Set
}

// Run proposes a spec for the records that given reads.
func Run(ctx context.Context, in Input, given *spec.Spec) (*Report, error) {
	schema := in.Data.Schema()
	if err := checkKeyCount(in, len(schema.Fields)); err != nil {
		return nil, err
	}
	found, err := surveyUndeclared(ctx, in)
	if err != nil {
		return nil, err
	}
	about := in.Data.Describe()
	report := &Report{
		Spec:     given.Reading(),
		Format:   about.Format,
		Files:    about.Files,
		Records:  in.Data.Len(),
		Features: map[string]*Finding{},
		Warnings: append([]string{}, about.Warnings...),
		trims:    map[string]int64{},
	}
	report.Spec.Features = map[string]*spec.Feature{}
	report.skipFlawed(found.Unreadable, "cannot be read")
	if found.TooManyPaths {
		report.warn(`JSON objects have over %d nested fields, so none is inferred; name yours in "from"`, maxPaths)
	}
	proposals, err := report.proposeEach(ctx, in, found)
	if err != nil {
		return nil, err
	}
	proposals = append(report.tieTogether(proposals, in), declaredProposals(schema)...)
	if len(proposals) == 0 {
		return nil, nothingFound(in, found, report)
	}
	report.findPadding(proposals)
	for _, p := range proposals {
		report.add(p)
	}
	report.Order = orderOf(proposals, schema)
	report.Spec.Batch.Size = new(batchSize(proposals))
	return report, nil
}

func (r *Report) proposeEach(ctx context.Context, in Input, found *survey) ([]*proposal, error) {
	fields := fieldsOf(in.Data.Schema())
	search := &folderSearch{in: in, table: in.Data.Describe().FirstFile}
	var proposals []*proposal
	for _, t := range joinExtensions(withoutEmptyLists(found.Tallies)) {
		p := &proposal{tally: t, field: fields[t.Reading.Key]}
		if p.Names.mayNameImages(p.key()) {
			r.SoughtImages = true
			if err := p.findImages(ctx, in, search); err != nil {
				return nil, err
			}
		}
		p.propose(r.Records - found.Unreadable.Count)
		p.proposeStandIns()
		p.doubt = cmp.Or(p.doubt, p.doubtOfAudio(), p.doubtOfCommas(), p.doubtOfSpaces(), p.doubtOfArrays())
		if p.doubt == nil && in.Data.Schema().Table {
			p.doubt = p.doubtOfText()
		}
		if p.doubt != nil {
			r.refuse(p.doubt.At(fault.Place{File: search.table}))
		}
		proposals = append(proposals, p)
	}
	leaveOutUnsoundPaths(proposals)
	return r.dropLeftOut(proposals), nil
}

func (r *Report) tieTogether(proposals []*proposal, in Input) []*proposal {
	schema := in.Data.Schema()
	if schema.Fields == nil {
		leaveOutStrays(proposals, r.Records)
		proposals = r.dropLeftOut(proposals)
		r.checkLayouts(proposals, in)
	}
	for _, p := range proposals {
		if p.required() && p.finding.Missing*2 > r.Records && r.Refusal == nil {
			p.leftOut = "most records lack it, and nothing can stand in for it"
		}
	}
	proposals = r.dropLeftOut(proposals)
	tieMasks(proposals)
	proposals = r.dropLeftOut(proposals)
	if schema.GroupBy != nil {
		fillRows(proposals)
	}
	boxes := proposeBoxes(proposals)
	if boxes != nil {
		proposals = append(proposals, boxes)
	}
	return proposals
}

// checkLayouts refuses records of several kinds. The draft reads the first kind that cannot be made up.
func (r *Report) checkLayouts(proposals []*proposal, in Input) {
	group := mixedLayouts(proposals)
	if group == nil {
		return
	}
	r.refuse(layoutsDiffer(group).At(fault.Place{File: in.Data.Describe().FirstFile}))
	required := slices.DeleteFunc(group, func(p *proposal) bool { return !p.required() })
	for _, p := range required[min(len(required), 1):] {
		p.leftOut = "no record has both it and " + required[0].key().String()
	}
}

func (r *Report) dropLeftOut(proposals []*proposal) []*proposal {
	return slices.DeleteFunc(proposals, func(p *proposal) bool {
		if p.leftOut != "" {
			r.warn("%v is left out: %s", p.key(), p.leftOut)
		}
		return p.leftOut != ""
	})
}

func fieldsOf(schema record.Schema) map[spec.Key]record.Field {
	fields := map[spec.Key]record.Field{spec.Named("__key__"): {Name: true}}
	for _, field := range slices.Concat(schema.Unlisted, schema.Fields) {
		fields[field.Key] = field
	}
	return fields
}

// orderOf lists the features as the files do their sources. Those made from several come last.
func orderOf(proposals []*proposal, schema record.Schema) (names []string) {
	positions := map[spec.Key][2]int64{}
	for i, field := range schema.Fields {
		positions[field.Key] = [2]int64{0, int64(i + 1)}
	}
	rank := func(p *proposal) []int64 {
		position := cmp.Or(positions[p.key()], p.Position, [2]int64{math.MaxInt64})
		return position[:]
	}
	compare := func(a, b *proposal) int { return slices.Compare(rank(a), rank(b)) }
	for _, p := range slices.SortedStableFunc(slices.Values(proposals), compare) {
		names = append(names, p.name())
	}
	return names
}

// batchSize takes each image to be as large as the largest of its sample.
func batchSize(proposals []*proposal) int {
	recordBytes := int64(1)
	for _, p := range proposals {
		if p.Images.Sampled == 0 || !p.is(spec.KindImage) {
			continue
		}
		count := 1
		if len(p.feature.Shape) > 0 {
			count = p.Counts.Most
		}
		pixels := int64(p.Images.Height[1]) * int64(p.Images.Width[1])
		recordBytes += 3 * pixels * int64(count*p.feature.DType.Size())
	}
	return int(min(max(batchBytes/recordBytes, 1), usualBatch))
}

func nothingFound(in Input, found *survey, report *Report) error {
	if found.Unreadable.Count > 0 {
		return found.Unreadable.first()
	}
	const detail = "no features can be inferred: the files hold %d records, and none has a usable value"
	problem := fault.New(fault.BadData, "no_features", detail, report.Records).
		WithHint(`check that "files" names the data, or give "features"`)
	if len(report.Warnings) > 0 {
		problem.Detail += "; " + report.Warnings[len(report.Warnings)-1]
	}
	return problem.At(fault.Place{File: in.Data.Describe().FirstFile})
}

package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/format"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/where"
)

// compiler makes a plan, stage by stage.
type compiler struct {
	engine *Engine
	ctx    context.Context
	files  *selections
	// account is charged for the spec, the split, the lengths and the vocabularies.
	account *keep.Account
	scanner stream.Scanner
	// lister tells watch of the image folders that are looked at.
	lister *listing.Lister
	watch  *storage.Watch

	plan   *stream.Plan
	report *infer.Report
	parts  []PartDescription
	// inferred lists the features whose types the spec left open.
	inferred []*spec.Feature
	// columns is what stages have asked to know of every record, and afterColumns what they do with it.
	columns      []*column.Column
	afterColumns []func() error
	// collected has the values of each vocabulary that names files.
	collected map[string]spec.Vocabulary
	// expression is nil without "where".
	expression *where.Expression
}

func (e *Engine) compile(ctx context.Context, b *keep.Build, s *spec.Spec, files *selections) (*outcome, error) {
	began := time.Now()
	c := &compiler{engine: e, ctx: ctx, files: files, account: e.kept.NewAccount()}
	c.lister, c.watch = e.lister.Watch()
	c.plan = &stream.Plan{Spec: s.Clone()}
	c.scanner = stream.Scanner{Resources: e.resources}
	c.scanner.Progress = func(done, total int64) { b.Report(done, total, "records") }
	stages := []func() error{
		c.parseFilter,
		c.index,
		c.inferFeatures,
		c.chargeSpec,
		c.findImageFolders,
		c.learn,
		c.split,
		c.filter,
		c.measure,
		c.balance,
		c.fillColumns,
		c.compileFeatures,
		c.checkKeys,
		c.prepareSource,
		c.arrange,
		c.noteMisreadFields,
		c.stopWatching,
	}
	for _, stage := range stages {
		if err := fault.Contain(stage); err != nil {
			c.close()
			return nil, err
		}
	}
	b.OnClose(c.close)
	e.giveCache(c.plan, s.ID(), c.plan.Order.Unshuffled().Len(0))
	watch, source := c.watch, c.plan.Source
	changed := func(ctx context.Context) bool { return watch.Changed(ctx) || format.Outdated(ctx, source) }
	result := &outcome{plan: c.plan, report: c.report, parts: c.parts, changed: changed}
	if c.watch.Blind() && c.sawImageFiles() {
		result.expireAfter(reuseFactor * time.Since(began))
	}
	return result, nil
}

// giveCache starts a dataset's use of the cache, which chooses the form of its entries by the number of records.
func (e *Engine) giveCache(plan *stream.Plan, id string, records int64) {
	if e.cache != nil {
		plan.Images = e.cache.View(id, records)
		plan.Rows = plan.Images.Beside()
		plan.Instance = rand.Text()
	}
}

func (c *compiler) close() {
	c.account.Close()
	if c.plan.Source != nil {
		c.plan.Source.Close()
	}
}

func (c *compiler) index() error {
	s := c.plan.Spec
	source, err := c.engine.library.Open(c.ctx, c.files.of(s.Files), s)
	if err != nil {
		return err
	}
	description := source.Describe()
	c.plan.Source = source
	c.plan.Remote = description.Remote
	c.plan.Warnings = slices.Clone(description.Warnings)
	c.plan.Order = order.Data{
		Records:     source.Len(),
		Fingerprint: source.Fingerprint(), Checksum: source.Checksum(), Misread: description.Misread,
	}
	if by := source.Schema().GroupBy; by != nil {
		c.plan.Order.Fingerprint = fingerprintWith(c.plan.Order.Fingerprint, nil, by)
	}
	return nil
}

func (c *compiler) inferInput() infer.Input {
	config := c.engine.config
	return infer.Input{
		Data: c.plan.Source, Scanner: c.scanner, Lister: c.lister, Limits: config.Limits, Derived: c.engine.derived,
	}
}

func (c *compiler) inferFeatures() (err error) {
	s := c.plan.Spec
	for _, f := range s.Features {
		if f.DType == 0 {
			c.inferred = append(c.inferred, f)
		}
	}
	if s.Features != nil {
		err = infer.DTypes(c.ctx, c.inferInput(), s)
	} else {
		c.report, err = infer.Run(c.ctx, c.inferInput(), s)
	}
	if err != nil {
		return err
	}
	if c.report != nil {
		s.Features = c.report.Spec.Clone().Features
		c.inferred = slices.Collect(maps.Values(s.Features))
		c.plan.Warnings = slices.Clone(c.report.Warnings)
	}
	return s.Complete(c.engine.config.Limits)
}

// chargeSpec counts the spec and what is compiled from it, at a few times its text.
func (c *compiler) chargeSpec() error {
	const perPlan, perFeature, perByte = 16 << 10, 1 << 10, 8
	s := c.plan.Spec
	return c.account.Charge("the spec", int64(perPlan+perFeature*len(s.Features)+perByte*len(s.Canonical())))
}

// findImageFolders fails early for a wrong dir, where every record would.
func (c *compiler) findImageFolders() error {
	for _, name := range c.plan.Spec.Names() {
		dirs := c.plan.Spec.Features[name].Dir()
		if dirs == nil {
			continue
		}
		remote, err := finder.New(c.lister, dirs).Check(c.ctx)
		if err != nil {
			return fault.From(err).At(fault.Place{Feature: name})
		}
		c.plan.Remote = c.plan.Remote || remote
	}
	return nil
}

func (c *compiler) filler() column.Filler {
	return column.Filler{Scanner: c.scanner, Store: c.engine.derived}
}

// fillColumns makes the one pass for all that the stages before it asked.
func (c *compiler) fillColumns() error {
	if err := c.filler().Fill(c.ctx, c.plan.Source, c.columns); err != nil {
		return err
	}
	for _, finish := range c.afterColumns {
		if err := finish(); err != nil {
			return err
		}
	}
	c.columns = nil
	c.afterColumns = nil
	return nil
}

func (c *compiler) environment() feature.Environment {
	config := c.engine.config
	find := func(dirs []string) (feature.Finder, error) { return finder.New(c.lister, dirs), nil }
	return feature.Environment{Limits: config.Limits, Vocabularies: c.collected, Finder: find}
}

func (c *compiler) compileFeatures() (err error) {
	c.plan.ID = c.plan.Spec.ID()
	c.plan.Features, err = feature.Compile(c.standardized(), c.environment())
	c.publishVocabularies()
	return err
}

// noteMisreadFields finds what a version 1 cursor had otherwise, among the values that this spec serves.
func (c *compiler) noteMisreadFields() error {
	data := &c.plan.Order
	for _, field := range c.plan.Source.Schema().Fields {
		if field.Misread == "" && field.Renumbered == "" {
			continue
		}
		for _, f := range c.plan.Spec.Features {
			if !slices.Contains(f.From, field.Key) {
				continue
			}
			data.Misread = cmp.Or(data.Misread, field.Misread)
			if f.Vocabulary != nil && (f.Vocabulary.Files != nil || slices.Contains(c.inferred, f)) {
				data.Misread = cmp.Or(data.Misread, field.Renumbered)
			}
		}
	}
	return nil
}

func (c *compiler) stopWatching() error {
	c.watch.Stop()
	return c.account.Charge("the image folders", c.watch.Size())
}

// sawImageFiles is true if the plan depends on a manifest's images, whose changes its key does not show.
func (c *compiler) sawImageFiles() bool {
	if c.report != nil {
		return c.report.SoughtImages
	}
	by := c.plan.Spec.Features[c.plan.Spec.Batch.By]
	return by != nil && by.Dir() != nil
}

// prepareSource does the work that the first batch would otherwise wait for, where its progress can be seen.
func (c *compiler) prepareSource() error {
	return record.Prepare(c.ctx, c.plan.Source, c.plan.Features.Keys)
}

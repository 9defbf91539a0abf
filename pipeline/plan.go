package pipeline

import (
	"context"
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// plan is a spec compiled against its files. It is immutable and shared by all its streams.
type plan struct {
	spec     *spec.Spec
	data     record.Source
	features *feature.Set
	order    order.Data
	// remote is true if records or their images come from an object store.
	remote bool
	// cache holds images, and abridged the rest of their records under keys that include id.
	cache, abridged *cache.View
	id              string

	vocabularies map[string][]string
	// report is set if the features were inferred.
	report   *infer.Report
	warnings []string
	// tables is charged for the spec, the split, the bucket lengths and the vocabularies.
	tables *memory.Arena
}

func (p *plan) close() {
	p.tables.Close()
	if p.data != nil {
		p.data.Close()
	}
}

// compiler makes a plan, step by step.
type compiler struct {
	*plan
	engine  *Engine
	ctx     context.Context
	files   selections
	scanner stream.Scanner
	// indexed gets the progress of indexing, in bytes.
	indexed func(done, total int64)
}

func (e *Engine) compile(s *spec.Spec, files selections, report func(*fault.Progress)) (*plan, error) {
	progressIn := func(unit string) func(done, total int64) {
		return func(done, total int64) { report(&fault.Progress{Done: done, Total: total, Unit: unit}) }
	}
	c := &compiler{
		plan:   &plan{spec: s.Clone(), tables: e.indexMemory.NewArena()},
		engine: e, ctx: e.ctx, files: files, indexed: progressIn("bytes"),
		scanner: stream.Scanner{Pool: e.pool, Memory: e.streamMemory, Progress: progressIn("records")},
	}
	if e.cache != nil {
		c.cache, c.abridged = e.cache.View(), e.cache.UncountedView()
	}
	compiled := false
	defer func() {
		if !compiled {
			c.close()
		}
	}()
	for _, step := range []func() error{
		c.index, c.inferSchema, c.chargeSpec, c.findImageFolders, c.collectVocabularies, c.compileFeatures, c.checkKeys, c.split, c.measureBuckets,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	compiled = true
	return c.plan, nil
}

// hold counts memory that the plan keeps for as long as it is open.
func (c *compiler) hold(what string, bytes int64) error {
	if c.tables.Charge(bytes) == nil {
		return nil
	}
	refusal := c.engine.indexMemory.Refusal(what, c.tables.Size()+bytes)
	if refusal.Kind == fault.TooLarge {
		return refusal.WithHint("start the server with a higher --memory-limit")
	}
	return refusal
}

// chargeSpec counts the spec and what is compiled from it, at a few times its text.
func (c *compiler) chargeSpec() error {
	const perFeature, perByte = 1 << 10, 8
	return c.hold("the spec", int64(perFeature*len(c.spec.Features)+perByte*len(c.spec.Canonical())))
}

func (c *compiler) index() (err error) {
	data, err := c.engine.library.OpenFor(c.ctx, c.files.records, c.spec.Keys(), c.indexed)
	if err != nil {
		return err
	}
	c.data = data
	c.remote, c.warnings = c.data.Describe().Remote, slices.Clone(c.data.Describe().Warnings)
	c.order = order.Data{
		Records: c.data.Len(), Fingerprint: c.data.Fingerprint(),
		BatchSize: *c.spec.Batch.Size, DropRemainder: c.spec.Batch.Remainder == spec.RemainderDrop,
	}
	if c.data.Schema().GroupBy != nil {
		c.order.Fingerprint = fingerprintWith(c.order.Fingerprint, nil, c.spec.CSV.GroupBy)
	}
	return nil
}

func (c *compiler) inferSchema() (err error) {
	config := c.engine.config
	input := infer.Input{Data: c.data, Scanner: c.scanner, Tree: config.Tree, Limits: config.Limits}
	if c.spec.Features != nil {
		err = infer.DTypes(c.ctx, input, c.spec)
	} else if c.report, err = infer.Run(c.ctx, input, c.spec); err == nil {
		c.spec.Features, c.warnings = c.report.Spec.Clone().Features, c.report.Warnings
	}
	if err != nil {
		return err
	}
	return c.spec.Complete(config.Limits)
}

// findImageFolders fails early for a wrong dir, where every record would.
func (c *compiler) findImageFolders() error {
	tree := c.engine.config.Tree
	for _, name := range c.spec.Names() {
		for _, dir := range c.spec.Features[name].Dir() {
			folder, err := tree.Stat(c.ctx, dir)
			if err != nil {
				return fault.From(err).At(fault.Place{Feature: name})
			}
			c.remote = c.remote || tree.Blob(folder).Remote()
		}
	}
	return nil
}

func (c *compiler) compileFeatures() (err error) {
	config := c.engine.config
	c.id = c.spec.ID()
	c.features, err = feature.Compile(c.spec, feature.Environment{Tree: config.Tree, Limits: config.Limits, Vocabularies: c.vocabularies})
	return err
}

func (p *plan) outputs() map[string]batch.Output {
	outputs := map[string]batch.Output{}
	for _, layout := range p.features.Layouts {
		outputs[layout.Name] = layout.Output
	}
	return outputs
}

// records counts an epoch's records, after the split.
func (p *plan) records() int64 {
	if p.order.Subset != nil {
		return p.order.Subset.Len()
	}
	return p.data.Len()
}

// sawImageFiles is true if the plan depends on a manifest's images, whose changes its key does not show.
func (p *plan) sawImageFiles() bool {
	if p.report != nil {
		return p.report.SoughtImages
	}
	by := p.spec.Features[p.spec.Batch.By]
	return by != nil && by.Dir() != nil
}

// readsFiles is true if extracting a record waits for files or workers, and so must not hold a worker.
func (p *plan) readsFiles() bool { return p.features.HasImages || p.data.Schema().HasFiles }

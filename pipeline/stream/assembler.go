package stream

import (
	"context"
	"net"
	"sync"
	"time"

	"batchwell/metrics"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
)

// Encoder turns a batch into a message, which may point into the batch. It runs on a worker.
type Encoder func(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error)

// assembly is what the assemblers of one stream or check share.
type assembly struct {
	plan     *Plan
	schedule *order.Schedule
	// encode is nil for a check, which decodes all of each image and makes no message.
	encode Encoder
	// skips picks the errors that only leave a record out, up to maxSkipped in a task.
	skips      func(*fault.Error) bool
	maxSkipped int64
	// emptied has, by step, what was skipped from a batch that its substitute now stands for.
	emptied sync.Map
}

func (a *assembly) execute(ctx context.Context, resources *Resources) (*executor, error) {
	load := workload{schedule: a.schedule, chunk: chunkSize(a.plan.Source)}
	if a.plan.readsFiles() {
		load.chunk = 1
	}
	switch {
	case a.plan.Remote && a.plan.readsFiles():
		load.waiters = remoteFileRunners
	case a.plan.Remote:
		load.waiters = remoteRecordRunners
	}
	load.newHandler = func(scope Scope) (handler, error) { return a.newAssembler(scope, resources.Metrics) }
	return newExecutor(ctx, resources, load)
}

// assembler is the handler that takes records through read, parse, decode and transform into a batch.
type assembler struct {
	shared     *assembly
	scope      Scope
	metrics    *metrics.Metrics
	extractor  *feature.Extractor
	readsFiles bool
	// rows is nil unless the cache keeps the rest of each record beside its images.
	rows *rowCache
}

func (a *assembly) newAssembler(scope Scope, metrics *metrics.Metrics) (handler, error) {
	plan := a.plan
	extractor, err := plan.Features.NewExtractor(plan.Source, scope.Images)
	if err != nil {
		return nil, err
	}
	extractor.Seed = a.schedule.Seed()
	h := &assembler{shared: a, scope: scope, metrics: metrics, extractor: extractor}
	h.readsFiles = plan.readsFiles()
	if a.encode == nil {
		scope.Images.Thorough = true
		return h, nil
	}
	scope.Images.Cache = plan.Images
	if plan.Rows != nil && extractor.Recalls() {
		h.rows = &rowCache{plan: plan, scope: scope, extractor: extractor}
	}
	return h, nil
}

func (h *assembler) start(t *task) error {
	if t.draft == nil {
		plan := h.shared.plan
		t.draft = &draft{builder: batch.NewBuilder(plan.Features.Layouts, plan.Spec.Batch)}
	}
	return t.draft.builder.Start(t.count, &t.output, &t.scratch)
}

func (h *assembler) fill(t *task, from, to int) error {
	h.extractor.Epoch = t.step.Epoch
	if h.rows != nil {
		hit, err := h.rows.extract(t, from)
		if hit || err != nil {
			return err
		}
	}
	start := time.Now()
	err := h.extractor.Reader.Load(h.scope.ctx, t.records[from:to], h.scope.Temporary)
	h.metrics.AddStage(metrics.Read, time.Since(start))
	if err != nil {
		return err
	}
	return h.scope.compute(h.readsFiles, func() error {
		h.extract(t, from, to)
		return nil
	})
}

func (h *assembler) extract(t *task, from, to int) {
	start := time.Now()
	images := h.scope.Images
	images.Spent = 0
	images.Uncached = 0
	for slot := from; slot < to; slot++ {
		err := h.extractor.Extract(h.scope.ctx, slot-from, t.records[slot], t.draft.builder.Columns, slot)
		if err != nil {
			h.reject(t, slot, err)
			if t.stopsBefore(slot) {
				break
			}
		} else if h.rows != nil && images.Uncached == 0 {
			h.rows.store(t.records[slot])
		}
	}
	h.extractor.Trim()
	h.metrics.AddStage(metrics.Parse, time.Since(start)-images.Spent)
}

func (h *assembler) reject(t *task, slot int, err error) {
	if h.scope.ctx.Err() == nil && h.shared.skips(fault.From(err)) {
		t.skip(slot, err, h.shared.maxSkipped)
	} else {
		t.fail(slot, err)
	}
}

func (h *assembler) finish(t *task) error {
	plan := h.shared.plan
	t.draft.sortOut(t, plan.Spec.Batch.Remainder == spec.RemainderPad)
	if h.shared.encode == nil {
		return nil
	}
	if skipped, ok := h.shared.emptied.Load(t.step); ok {
		t.draft.batch.Skipped = skipped.([]*fault.Error)
	}
	err := h.scope.compute(false, func() error { return h.encode(t) })
	if err != nil {
		return plan.locate(h.scope.ctx, err, h.scope.Temporary)
	}
	return nil
}

func (h *assembler) encode(t *task) (err error) {
	start := time.Now()
	d := t.draft
	if err := d.builder.Finish(&d.batch, d.kept); err != nil {
		return err
	}
	t.noteCost()
	if !d.builder.NeedsScratch() {
		t.scratch.Free()
		d.builder.Forget()
	}
	d.batch.Cursor = h.shared.schedule.Cursor(t.step)
	d.delivery.Batch = &d.batch
	d.delivery.Message, err = h.shared.encode(&d.batch, &t.message)
	t.noteCost()
	h.metrics.AddStage(metrics.Encode, time.Since(start))
	return err
}

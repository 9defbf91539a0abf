package stream

import (
	"context"
	"net"
	"sync"
	"time"

	"batchwell/metrics"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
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
	load := workload{schedule: a.schedule, chunk: chunkRecords}
	for _, plan := range a.plan.sources() {
		load.chunk = min(load.chunk, chunkSize(plan.Source))
		if plan.readsFiles() {
			load.chunk = 1
		}
		if plan.Remote {
			load.waiters = max(load.waiters, resources.waiters(plan.readsFiles()))
		}
	}
	load.newHandler = func(scope Scope) (handler, error) {
		scope.Images.Thorough = a.encode == nil
		readers := make([]*partReader, len(a.plan.sources()))
		return &assembler{shared: a, scope: scope, metrics: resources.Metrics, readers: readers}, nil
	}
	return newExecutor(ctx, resources, load)
}

// assembler is the handler that takes records through read, parse, decode and transform into a batch.
type assembler struct {
	shared  *assembly
	scope   Scope
	metrics *metrics.Metrics
	// readers has one for each source that has come up.
	readers []*partReader
	// These are storage for listing a chunk's records by source.
	slots, others []int
	numbers       []int64
}

// partReader reads one source for one goroutine.
type partReader struct {
	extractor  *feature.Extractor
	readsFiles bool
	images     *cache.View
	// rows is nil unless the cache keeps the rest of each record beside its images.
	rows *rowCache
	// excerpts is nil unless the cache keeps long records for packing.
	excerpts *excerptCache
}

func (h *assembler) reader(t *task, source int) (*partReader, error) {
	if r := h.readers[source]; r != nil {
		return r, nil
	}
	plan := h.shared.plan.sources()[source]
	extractor, err := plan.Features.NewExtractor(plan.Source, h.scope.Images)
	if err != nil {
		return nil, err
	}
	extractor.Seed = order.PartSeed(h.shared.schedule.Seed(), source)
	r := &partReader{extractor: extractor, readsFiles: plan.readsFiles()}
	if h.shared.encode != nil {
		r.images = h.shared.plan.Images
	}
	if r.images != nil && extractor.Recalls() {
		r.rows = &rowCache{view: h.shared.plan.Rows, plan: plan, scope: h.scope, extractor: extractor}
	}
	packed := h.shared.plan.Spec.Batch.Mode == spec.ModePacked
	// Images depend on the epoch's draws.
	if r.images != nil && packed && !plan.Features.HasImages && t.draft.builder.Excerpts() {
		r.excerpts = &excerptCache{plan: h.shared.plan, source: source, scope: h.scope}
	}
	h.readers[source] = r
	return r, nil
}

func (h *assembler) start(t *task) error {
	plan := h.shared.plan
	if t.draft == nil {
		t.draft = &draft{builder: batch.NewBuilder(plan.Features.Layouts, plan.Spec.Batch)}
	}
	err := t.draft.builder.Start(t.count(), &t.output, &t.scratch)
	if err != nil || plan.Spec.Batch.Mode != spec.ModePacked {
		return err
	}
	t.draft.listRows(&t.slots)
	return t.draft.builder.LayOut(t.draft.rows)
}

func (h *assembler) fill(t *task, from, to int) error {
	h.slots = h.slots[:0]
	for slot := from; slot < to; slot++ {
		h.slots = append(h.slots, slot)
	}
	if len(h.readers) == 1 {
		return h.read(t, 0, h.slots, t.slots.Records[from:to])
	}
	for rest := h.slots; len(rest) > 0; {
		source := t.slots.Parts[rest[0]]
		count := h.moveToFront(rest, t.slots.Parts, source)
		h.numbers = pick(h.numbers, t.slots.Records, rest[:count])
		if err := h.read(t, int(source), rest[:count], h.numbers); err != nil {
			return err
		}
		rest = rest[count:]
	}
	return nil
}

// moveToFront puts the slots of one part first, keeps the order of both kinds, and counts that part's.
func (h *assembler) moveToFront(slots []int, parts []int64, part int64) int {
	front := slots[:0]
	h.others = h.others[:0]
	for _, slot := range slots {
		if parts[slot] == part {
			front = append(front, slot)
		} else {
			h.others = append(h.others, slot)
		}
	}
	copy(slots[len(front):], h.others)
	return len(front)
}

// read fills slots, in ascending order, with these records of one source.
func (h *assembler) read(t *task, source int, slots []int, numbers []int64) error {
	r, err := h.reader(t, source)
	if err != nil {
		return err
	}
	h.scope.Images.Cache = r.images
	if r.rows != nil {
		r.extractor.Epoch = t.epochOf(slots[0])
		hit, err := r.rows.extract(t, slots[0])
		if hit || err != nil {
			return err
		}
	}
	if r.excerpts != nil {
		slots, err = r.excerpts.recall(t, slots)
		if len(slots) == 0 {
			return err
		}
		if len(slots) < len(numbers) {
			h.numbers = pick(h.numbers, t.slots.Records, slots)
			numbers = h.numbers
		}
	}
	start := time.Now()
	err = r.extractor.Reader.Load(h.scope.ctx, numbers, h.scope.Temporary)
	h.metrics.AddStage(metrics.Read, time.Since(start))
	if err != nil {
		return err
	}
	return h.scope.compute(r.readsFiles, func() error {
		h.extract(t, r, slots, numbers)
		return nil
	})
}

func (h *assembler) extract(t *task, r *partReader, slots []int, numbers []int64) {
	start := time.Now()
	images := h.scope.Images
	images.Spent = 0
	images.Uncached = 0
	packed := h.shared.plan.Spec.Batch.Mode == spec.ModePacked
	columns := t.draft.builder.Columns
	for loaded, slot := range slots {
		r.extractor.Epoch = t.epochOf(slot)
		err := r.extractor.Extract(h.scope.ctx, loaded, numbers[loaded], columns, slot)
		if err == nil && packed {
			err = checkPacks(t, slot, r.extractor.Reader, loaded)
		}
		if err != nil {
			h.reject(t, slot, err)
			if t.stopsBefore(slot) {
				break
			}
		} else if r.rows != nil && images.Uncached == 0 {
			r.rows.store(numbers[loaded])
		} else if r.excerpts != nil {
			r.excerpts.store(t, slot)
		}
	}
	r.extractor.Trim()
	h.metrics.AddStage(metrics.Parse, time.Since(start)-images.Spent)
}

func checkPacks(t *task, slot int, reader record.Reader, loaded int) error {
	if err := t.draft.builder.CheckPacks(slot); err != nil {
		return fault.From(err).At(reader.Place(loaded))
	}
	return nil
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
	t.draft.sortOut(t, &plan.Order)
	if h.shared.encode == nil {
		return nil
	}
	if skipped, ok := h.shared.emptied.Load(t.step); ok {
		t.draft.batch.Skipped = skipped.([]*fault.Error)
	}
	err := h.scope.compute(false, func() error { return h.encode(t) })
	if err != nil {
		return plan.Locate(h.scope.ctx, err, h.scope.Temporary)
	}
	return nil
}

func (h *assembler) finishBatch(t *task) error {
	d := t.draft
	if h.shared.plan.Spec.Batch.Mode != spec.ModePacked {
		return d.builder.Finish(&d.batch, d.kept)
	}
	var parts []int64
	if d.batch.Parts != nil {
		parts = append([]int64{}, t.slots.Parts...)
	}
	d.dropSkipped(t.count())
	return d.builder.FinishPacked(&d.batch, d.rows, t.slots.Records, parts)
}

func (h *assembler) encode(t *task) (err error) {
	start := time.Now()
	d := t.draft
	if err := h.finishBatch(t); err != nil {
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

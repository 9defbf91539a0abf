package pipeline

import (
	"time"

	"batchwell/imaging"
	"batchwell/metrics"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/work"
)

// lane is a goroutine that takes a run's records through read, parse, decode
// and transform. The last lane to leave a job finishes and encodes its batch.
type lane struct {
	*run
	worker    *work.Lane
	buffers   memory.Arena
	images    *picture.Loader
	extractor *feature.Extractor
	metrics   *metrics.Metrics
	// recalls is true if the cache keeps the rest of each record beside its images,
	// so that a later epoch reads nothing from the disk or the store.
	recalls bool
}

func (r *run) newLane() *lane {
	l := &lane{run: r, worker: r.share.NewLane(), buffers: memory.Arena{Account: r.account}, metrics: r.engine.config.Metrics}
	l.images = r.engine.newLoader(l.worker, &l.buffers)
	if l.images.Thorough = r.encode == nil; !l.images.Thorough {
		l.images.Cache = r.cache
	}
	l.recalls = l.images.Cache != nil && r.features.HasInlineImages() && r.data.Schema().Fields == nil
	return l
}

func (e *Engine) newLoader(worker *work.Lane, buffers *memory.Arena) *picture.Loader {
	return &picture.Loader{Tree: e.config.Tree, Limits: &e.config.Limits, Metrics: e.config.Metrics, Lane: worker, Buffers: buffers}
}

func (l *lane) serve() {
	for j := range l.tickets {
		j.begin.Do(func() { l.attempt(j, -1, func() error { return l.start(j) }) })
		for {
			from := int(j.taken.Add(int64(l.chunk))) - l.chunk
			if int64(from) >= j.stopAt.Load() {
				break
			}
			l.attempt(j, from, func() error { return l.fill(j, from, min(from+l.chunk, j.count)) })
			j.chunkCost.Store(max(j.chunkCost.Load(), l.buffers.Free()))
		}
		if j.helpers.Add(-1) == 0 {
			j.err = l.finish(j)
			l.buffers.Free()
			j.done <- struct{}{}
		}
	}
}

// attempt runs a part of a job. Its error or panic fails the job at slot.
func (l *lane) attempt(j *job, slot int, part func() error) {
	if err := fault.Contain(part); err != nil {
		l.note(j, slot, err, false)
	}
}

// fill loads and extracts the records of some slots.
func (l *lane) fill(j *job, from, to int) (err error) {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	if l.extractor == nil {
		if l.extractor, err = l.features.NewExtractor(l.data, l.images); err != nil {
			return err
		}
	}
	l.extractor.Seed, l.extractor.Epoch = l.schedule.Seed(), j.step.Epoch
	if l.recalls && l.recall(j, from) {
		return nil
	}
	start := time.Now()
	err = l.extractor.Reader.Load(l.ctx, j.records[from:to], &l.buffers)
	l.metrics.AddStage(metrics.Read, time.Since(start))
	if err != nil {
		return err
	}
	if l.readsFiles() {
		l.extract(j, from, to)
		return nil
	}
	return l.worker.Do(l.ctx, func(*imaging.Worker) error {
		l.extract(j, from, to)
		return nil
	})
}

func (l *lane) extract(j *job, from, to int) {
	start := time.Now()
	l.images.Spent, l.images.Uncached = 0, 0
	for slot := from; slot < to; slot++ {
		err := l.extractor.Extract(l.ctx, slot-from, j.records[slot], j.builder.Columns, slot)
		if err != nil && (!l.note(j, slot, err, true) || int64(slot) >= j.stopAt.Load()) {
			break
		}
		if l.recalls && err == nil && l.images.Uncached == 0 {
			l.remember(j.records[slot])
		}
	}
	l.extractor.Trim()
	l.metrics.AddStage(metrics.Parse, time.Since(start)-l.images.Spent)
}

func (l *lane) finish(j *job) (err error) {
	defer fault.Recover(&err)
	if err := j.sortOut(); err != nil {
		return err
	}
	j.batch.Epoch, j.batch.Index, j.cost = j.step.Epoch, j.step.Index, j.output.Size()+j.scratch.Size()
	if l.encode == nil {
		return nil
	}
	if err := l.worker.Do(l.ctx, func(*imaging.Worker) error { return l.assemble(j) }); err != nil {
		return l.locate(l.ctx, err, &l.buffers)
	}
	return nil
}

func (l *lane) assemble(j *job) (err error) {
	start := time.Now()
	if err := j.builder.Finish(&j.batch, j.slots); err != nil {
		return err
	}
	j.cost = j.output.Size() + j.scratch.Size()
	if !j.builder.NeedsScratch() {
		j.scratch.Free()
		j.builder.Forget()
	}
	j.batch.Cursor, j.delivery.Batch = l.schedule.Cursor(j.step), &j.batch
	j.delivery.Message, err = l.encode(&j.batch, &j.message)
	j.cost = max(j.cost, j.output.Size()+j.scratch.Size()+j.message.Size())
	l.metrics.AddStage(metrics.Encode, time.Since(start))
	return err
}

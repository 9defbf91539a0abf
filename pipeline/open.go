package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

const (
	// maxOpening bounds the datasets being opened at once.
	maxOpening = 256
	// An outcome that cannot be checked is repeated for this many times as long as it took.
	reuseFactor = 10
	// failureTime is how long at most a fault of the data or the spec is repeated before the data is read again.
	failureTime = 10 * time.Second
)

// outcome is what came of compiling one spec on one version of its files.
type outcome struct {
	plan *stream.Plan
	// report is set if the features were inferred.
	report *infer.Report
	parts  []PartDescription
	// failure stands in place of a plan, so that ranks which ask one after another do not each read the data.
	failure error
	began   time.Time
	// asOf is how old a listing that the outcome rests on may be.
	asOf time.Time
	// changed, if it is set, checks what the plan depends on beside its key: image folders, or a mix's parts.
	changed func(context.Context) bool
	// expiry is set for an outcome whose grounds cannot be watched. It counts from its first call.
	expiry func() time.Time
}

func (o *outcome) expireAfter(life time.Duration) {
	o.expiry = sync.OnceValue(func() time.Time { return time.Now().Add(life) })
}

func (o *outcome) startExpiry() {
	if o.expiry != nil {
		o.expiry()
	}
}

// stale is true if the outcome must be made again, though its key is the same.
func (o *outcome) stale(ctx context.Context) bool {
	return o.expiry != nil && time.Now().After(o.expiry()) || o.changed != nil && o.changed(ctx)
}

// Open returns the dataset as its files are now. Indexing outlives ctx: if its
// deadline comes first, the error has the code "indexing" and the progress.
func (e *Engine) Open(ctx context.Context, s *spec.Spec) (*Dataset, error) {
	dataset, err := e.open(ctx, s)
	if err != nil {
		return nil, err
	}
	if report := dataset.hold.Value.report; report != nil && report.Refusal != nil {
		dataset.Close()
		return nil, report.Refusal
	}
	return dataset, nil
}

func (e *Engine) open(ctx context.Context, s *spec.Spec) (*Dataset, error) {
	// Fixing the moment lets all that the spec names be listed once.
	hold, err := e.holdOutcome(keep.WithAsOf(ctx, keep.AsOf(ctx)), s)
	if err != nil {
		return nil, e.refuseForGood(err)
	}
	hold.Value.startExpiry()
	if failure := hold.Value.failure; failure != nil {
		hold.Release()
		return nil, failure
	}
	return &Dataset{resources: e.resources, plan: hold.Value.plan, hold: hold}, nil
}

func (e *Engine) holdOutcome(ctx context.Context, s *spec.Spec) (*keep.Hold[*outcome], error) {
	if s.Mix != nil {
		return e.holdFresh(ctx, s.ID(), func(ctx context.Context, b *keep.Build) (*outcome, error) {
			return e.compileMix(ctx, b, s)
		})
	}
	if err := e.library.Check(s); err != nil {
		return nil, err
	}
	files, err := e.selectFiles(ctx, s)
	defer files.release()
	if err != nil {
		return nil, err
	}
	return e.holdFresh(ctx, s.ID()+files.version, func(ctx context.Context, b *keep.Build) (*outcome, error) {
		return e.prepare(ctx, b, s, files)
	})
}

func (e *Engine) holdFresh(
	ctx context.Context, key string, prepare keep.Builder[*outcome],
) (*keep.Hold[*outcome], error) {
	asked := time.Now()
	for {
		if opening, _ := e.outcomes.Count(); opening >= maxOpening {
			return nil, fault.New(fault.Overloaded, "overloaded", "%d datasets are being indexed already", maxOpening).
				WithHint("try again shortly")
		}
		hold, err := e.outcomes.Get(ctx, key, prepare)
		if err != nil {
			return nil, err
		}
		// What was begun after the caller came is as fresh as can be.
		isNew := hold.Value.began.After(asked) && !hold.Value.asOf.Before(keep.AsOf(ctx))
		if isNew || !hold.Value.stale(ctx) {
			return hold, nil
		}
		hold.Discard()
	}
}

func (e *Engine) prepare(ctx context.Context, b *keep.Build, s *spec.Spec, files *selections) (*outcome, error) {
	began := time.Now()
	result, err := e.compile(ctx, b, s, files)
	if err != nil {
		lasting := []fault.Kind{fault.BadData, fault.Invalid, fault.TooLarge}
		if !slices.Contains(lasting, fault.From(err).Kind) {
			return nil, err
		}
		result = &outcome{failure: err}
		result.expireAfter(min(reuseFactor*time.Since(began), failureTime))
	}
	result.began = began
	result.asOf = keep.AsOf(ctx)
	return result, nil
}

// refuseForGood turns 429 into 413 if no other dataset holds memory, so that waiting cannot help.
func (e *Engine) refuseForGood(err error) error {
	opening, open := e.outcomes.Count()
	if !errors.Is(err, memory.ErrExhausted) || fault.From(err).Kind != fault.Overloaded || opening+open > 0 {
		return err
	}
	return fault.New(fault.TooLarge, "memory_limit",
		"the dataset's file table, indexes and columns need more than the %s that the memory limit leaves for them",
		humanize.IBytes(uint64(e.kept.Size()))).
		WithHint("start the server with a higher --memory-limit").WithCause(err)
}

package work

import (
	"context"

	"batchwell/imaging"
)

// NewPool is the former New.
func NewPool(size int, _ int64) *Pool { return New(size) }

// ScratchUsed has moved to picture.Decoders.
func (p *Pool) ScratchUsed() int64 { return 0 }

// Close has moved to picture.Decoders.
func (p *Pool) Close() {}

// Lane is the former way to a share.
type Lane struct{ Share *Share }

// NewLane makes a lane.
func (s *Share) NewLane() *Lane { return &Lane{s} }

// Do is Share.Do.
func (l *Lane) Do(ctx context.Context, task func(*imaging.Worker) error) error {
	return l.Share.Do(ctx, func() error { return task(nil) })
}

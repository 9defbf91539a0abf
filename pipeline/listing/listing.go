package listing

import (
	"context"
	"sync/atomic"
	"time"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/storage"
)

const (
	// A listing that takes this long may outlast the request for it.
	slowListing = time.Second
	// collectWithin is how long at least such a listing waits for its caller to ask again.
	collectWithin = time.Minute
	// collectFactor adds this many times as long as the listing took.
	collectFactor = 5

	listOfFiles     = "the list of files"
	listingOverhead = 2 << 10
)

// A listing is a file table, and the means to tell whether it still holds.
type listing struct {
	table *fileTable
	watch *storage.Watch
	// rewrites is the table's count when the listing ended.
	rewrites int64

	began time.Time
	took  time.Duration
	// isRetry is true if the one before was out of date before anyone had it.
	isRetry bool
	// collected is true once a caller has had it.
	collected atomic.Bool
	// checked is when it was last known to hold.
	checked moment
}

func (l *listing) isSlow() bool { return l.took >= slowListing }

// serves says whether the listing will do for a caller that came at this time.
func (l *listing) serves(ctx context.Context, came time.Time, isFirst bool) bool {
	if !l.began.Before(came) {
		return true
	}
	// Only listing again shows what has changed where folders have no times.
	if l.watch.Blind() && l.began.Before(keep.AsOf(ctx)) {
		return false
	}
	if !l.changed(ctx) {
		return true
	}
	// Otherwise a large folder that is always being written to would never open.
	return l.isRetry && isFirst && l.isSlow() && time.Since(l.began) < collectFactor*l.took+collectWithin
}

func (l *listing) changed(ctx context.Context) bool {
	return l.table.Rewrites() != l.rewrites || l.watch.Changed(ctx) || l.table.hasChangedFile()
}

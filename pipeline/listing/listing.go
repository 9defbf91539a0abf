package listing

import (
	"context"
	"time"

	"batchwell/pipeline/storage"
)

const (
	// A listing that takes this long may outlast the request for it.
	slowListing = time.Second
	// collectWithin is how long at least such a listing waits for its caller to ask again.
	collectWithin = time.Minute
	// Where folders have no times, a slow listing then serves for this many times as long as it took.
	trustFactor = 4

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
	// collected is when a caller first had it, and checked when it was last known to hold.
	collected, checked moment
}

func (l *listing) isSlow() bool { return l.took >= slowListing }

// serves says whether the listing will do for a caller that came at this time.
func (l *listing) serves(ctx context.Context, came time.Time, isFirst bool) bool {
	if !l.began.Before(came) {
		return true
	}
	awaited := isFirst && l.isSlow() && time.Since(l.began) < (1+trustFactor)*l.took+collectWithin
	switch {
	case l.changed(ctx):
		// Otherwise a large folder that is always being written to would never open.
		return awaited && l.isRetry
	case !l.watch.Blind():
		return true
	case isFirst:
		return awaited
	}
	return l.isSlow() && time.Since(l.collected.get()) < trustFactor*l.took
}

func (l *listing) changed(ctx context.Context) bool {
	return l.table.Rewrites() != l.rewrites || l.watch.Changed(ctx) || l.table.hasChangedFile()
}

package keep

import (
	"context"
	"time"
)

type asOfKey struct{}

// WithAsOf says when the work was asked for: what shows the data as it was then, or later, is new enough.
// A build has the moment of the caller that began it.
func WithAsOf(ctx context.Context, asked time.Time) context.Context {
	return context.WithValue(ctx, asOfKey{}, asked)
}

// AsOf is the moment of WithAsOf, or else now.
func AsOf(ctx context.Context) time.Time {
	asked, given := ctx.Value(asOfKey{}).(time.Time)
	if !given {
		return time.Now()
	}
	return asked
}

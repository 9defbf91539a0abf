package storage

import (
	"context"
	"math/rand/v2"
	"time"
)

// patience says how long to bear with a store that gives nothing.
type patience struct {
	stall                    time.Duration // for one byte
	tries                    int
	firstPause, longestPause time.Duration
}

// A store that is down is reported in about five seconds and a stalled one in
// twenty. Clients then ask again from their cursor.
var defaultPatience = patience{
	stall: 10 * time.Second, tries: 10, firstPause: 25 * time.Millisecond, longestPause: time.Second,
}

// retry repeats a request, with backoff, while its failure may pass. It
// returns a fault, errAbsent or the context's error.
func (p patience) retry(ctx context.Context, request func() error) error {
	began := time.Now()
	pause := p.firstPause
	for try := 1; ; try++ {
		err := request()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		mayPass, problem := storeFault(err)
		if !mayPass || try == p.tries || time.Since(began) > p.stall*3/2 {
			return problem
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
		pause = min(2*pause, p.longestPause)
	}
}

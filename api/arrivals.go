package api

import (
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/keep"
)

const (
	// repeatWithin is how soon a request must be repeated to keep its arrival.
	repeatWithin = time.Minute
	maxArrivals  = 1 << 14
)

// arrivals has when the requests first came that were told to ask again. A request uses no listing of an
// object store that began before it came, so without this a listing that outlasts IndexWait would serve nobody.
type arrivals struct {
	mu sync.Mutex
	// kept has the longest kept first. Equal requests each have their own.
	kept []arrival
}

type arrival struct {
	request xxh3.Uint128
	came    time.Time
	lapses  time.Time
}

// date gives a call the arrival of the request that it repeats, or else its own.
func (a *arrivals) date(c *call, body []byte) {
	line := c.request.Method + " " + c.request.RequestURI
	c.arrival = a.take(arrival{request: xxh3.Hash128Seed(body, xxh3.HashString(line)), came: c.began})
	c.ctx = keep.WithAsOf(c.ctx, c.arrival.came)
}

func (a *arrivals) take(own arrival) arrival {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(a.kept) > 0 && own.came.After(a.kept[0].lapses) {
		a.kept = a.kept[1:]
	}
	at := slices.IndexFunc(a.kept, func(kept arrival) bool { return kept.request == own.request })
	if at < 0 {
		return own
	}
	first := a.kept[at]
	a.kept = slices.Delete(a.kept, at, at+1)
	return first
}

// keepFor must come before the answer that tells the call to ask again.
func (a *arrivals) keepFor(c *call) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c.arrival.lapses = time.Now().Add(repeatWithin)
	if len(a.kept) < maxArrivals {
		a.kept = append(a.kept, c.arrival)
	}
}

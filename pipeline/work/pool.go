// Package work shares a fixed number of workers among all streams, by time used.
package work

import (
	"container/heap"
	"context"
	"sync"
	"time"
)

// credit is how far a share that has been idle may lag behind the busy ones.
const credit = 20 * time.Millisecond

// Pool bounds how many goroutines compute at once. A worker is a turn on a processor.
type Pool struct {
	size int

	mu      sync.Mutex
	busy    int
	waiting queue
	// clock is the time used by the share that was served last.
	clock time.Duration
}

// New makes a pool of this many workers.
func New(workers int) *Pool { return &Pool{size: workers} }

// Size is the number of workers.
func (p *Pool) Size() int { return p.size }

// Busy is the number of workers in use.
func (p *Pool) Busy() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.busy
}

// Share is one stream's claim on the pool. When workers are scarce, the share
// that has used the least time goes first. It is safe for concurrent use.
type Share struct {
	pool *Pool
	used time.Duration
	// usual is a running mean of its tasks' times.
	usual time.Duration
}

// NewShare makes a share.
func (p *Pool) NewShare() *Share { return &Share{pool: p} }

// Do runs task, on the caller's goroutine, when it is this share's turn. A task
// must not wait for a client, a remote store or another task.
func (s *Share) Do(ctx context.Context, task func() error) error {
	s.acquire()
	defer s.release(time.Now())
	if err := ctx.Err(); err != nil {
		return err
	}
	return task()
}

func (s *Share) acquire() {
	p := s.pool
	p.mu.Lock()
	s.used = max(s.used, p.clock-credit)
	if p.busy < p.size {
		p.busy++
		p.clock = max(p.clock, s.used)
		p.mu.Unlock()
		return
	}
	w := waiters.Get().(*waiter)
	w.rank = s.used
	heap.Push(&p.waiting, w)
	p.mu.Unlock()
	<-w.turn
	waiters.Put(w)
}

func (s *Share) release(since time.Time) {
	spent := time.Since(since)
	p := s.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	s.charge(spent)
	if len(p.waiting) == 0 {
		p.busy--
		return
	}
	next := heap.Pop(&p.waiting).(*waiter)
	p.clock = max(p.clock, next.rank)
	next.turn <- struct{}{}
}

// charge counts a task at no more than a few times the usual: one that the
// system put aside for a while would otherwise starve its stream for long.
func (s *Share) charge(spent time.Duration) {
	spent = min(spent, max(4*s.usual, time.Millisecond))
	s.usual += (spent - s.usual) / 4
	s.used += spent
}

// waiter is a goroutine that waits for its turn.
type waiter struct {
	// rank is the time that its share had used when it came.
	rank time.Duration
	turn chan struct{}
}

var waiters = sync.Pool{New: func() any { return &waiter{turn: make(chan struct{}, 1)} }}

// queue is a heap, with the lowest rank first.
type queue []*waiter

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].rank < q[j].rank }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(w any)        { *q = append(*q, w.(*waiter)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	w := (*q)[last]
	*q = (*q)[:last]
	return w
}

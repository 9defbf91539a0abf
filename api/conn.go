package api

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"batchwell/pipeline/memory"
)

const (
	gatherSize = 64 << 10
	// maxPoll is how long a blocked write goes without checking on its client.
	maxPoll = time.Second
)

var errStalled = errors.New("the client took nothing for the whole of --idle-timeout")

// listener accepts conns.
type listener struct {
	net.Listener
	idle time.Duration
	// abandoned ends every blocked write.
	abandoned atomic.Bool
}

func (l *listener) Accept() (net.Conn, error) {
	inner, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	unpace(inner.(*net.TCPConn))
	return &conn{Conn: inner, listener: l}, nil
}

// conn does two things beneath net/http. It fails a write only when the client
// stops taking bytes, however long the write is. And it can gather writes:
// net/http makes three of each flushed chunk, and TLS one per 16 KiB.
type conn struct {
	net.Conn
	listener *listener
	// trusted is set once the client's user has been checked. Requests on a connection do not overlap.
	trusted bool

	mu        sync.Mutex
	gathering bool
	pending   []byte
	err       error
	// vector and parts are here so that a write allocates nothing.
	vector net.Buffers
	parts  [2][]byte
}

type connKey struct{}

func withConn(ctx context.Context, c net.Conn) context.Context {
	if secure, ok := c.(*tls.Conn); ok {
		c = secure.NetConn()
	}
	return context.WithValue(ctx, connKey{}, c)
}

func connOf(ctx context.Context) *conn { return ctx.Value(connKey{}).(*conn) }

func (c *conn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.gathering && c.err == nil && len(c.pending)+len(data) <= gatherSize {
		if c.pending == nil {
			c.pending = memory.Get(gatherSize)[:0]
		}
		c.pending = append(c.pending, data...)
		return len(data), nil
	}
	if err := c.send(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// flush sends what was gathered, and says whether to gather from now on.
func (c *conn) flush(gather bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.gathering = gather
	return c.send(nil)
}

// send writes what is pending and then data, in one system call if the socket has room.
func (c *conn) send(data []byte) error {
	if c.err == nil && len(c.pending)+len(data) > 0 {
		c.vector = append(c.parts[:0], c.pending, data)
		c.err = c.writeVector()
		clear(c.parts[:])
	}
	if c.pending != nil {
		memory.Put(c.pending)
		c.pending = nil
	}
	return c.err
}

func (c *conn) writeVector() error {
	poll := min(c.listener.idle/4, maxPoll)
	for idle := time.Duration(0); idle < c.listener.idle && !c.listener.abandoned.Load(); idle += poll {
		if err := c.SetWriteDeadline(time.Now().Add(poll)); err != nil {
			return err
		}
		written, err := c.vector.WriteTo(c.Conn)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		if written > 0 {
			idle = -poll
		}
	}
	return errStalled
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

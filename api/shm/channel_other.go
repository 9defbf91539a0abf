//go:build !linux

package shm

import (
	"context"
	"errors"
	"net"
	"time"

	"batchwell/pipeline/memory"
)

// Channel needs Linux.
type Channel struct{}

// Dial finds no channel on this system.
func Dial(net.Conn, time.Duration, *memory.Budget) *Channel { return nil }

// HasOffer is never reached on this system.
func (*Channel) HasOffer() bool { return false }

// Put is never reached on this system.
func (*Channel) Put(context.Context, net.Buffers, int) (bool, error) {
	return false, errors.ErrUnsupported
}

// Close is never reached on this system.
func (*Channel) Close() {}

package shm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/memory"
)

const (
	// mostOffers is the most that a packet holds.
	mostOffers = 16
	noBuffer   = -1
)

// Channel receives the buffers that one stream's client offers. It belongs to one goroutine.
type Channel struct {
	conn     *net.UnixConn
	patience time.Duration
	mappings mappings
	rights   []byte
	// offers has the descriptors that were received and not yet taken.
	offers []int
}

// Dial connects to the client of a TCP connection. It gives nil unless that client listens on this machine, as this
// process's user. Put waits for an offer for up to patience. Buffers stay mapped as far as mapped has room.
func Dial(stream net.Conn, patience time.Duration, mapped *memory.Budget) *Channel {
	// The name is that of the connection itself, so a client behind a proxy or a tunnel is not found.
	name := fmt.Sprintf("@batchwell %s %s", stream.RemoteAddr(), stream.LocalAddr())
	conn, err := net.DialUnix("unixpacket", nil, &net.UnixAddr{Name: name})
	if err != nil {
		return nil
	}
	if !isOwnUser(conn) {
		conn.Close()
		return nil
	}
	const descriptorSize = 4
	rights := make([]byte, unix.CmsgSpace(mostOffers*descriptorSize))
	return &Channel{conn: conn, patience: patience, mappings: mappings{budget: mapped}, rights: rights}
}

func isOwnUser(conn *net.UnixConn) (own bool) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		own = err == nil && int(peer.Uid) == os.Geteuid()
	})
	return err == nil && own
}

// HasOffer reports whether Put would not wait.
func (c *Channel) HasOffer() bool { return len(c.offers) > 0 }

// Put takes the client's next offer, and reports whether it copied the message of size bytes there. If not, the
// message must go over the stream. The only error is os.ErrDeadlineExceeded, when patience or ctx ends first.
func (c *Channel) Put(ctx context.Context, message net.Buffers, size int) (bool, error) {
	if !c.HasOffer() {
		err := c.receive(ctx)
		if !c.HasOffer() {
			return false, err
		}
	}
	fd := c.offers[0]
	c.offers = c.offers[1:]
	if fd == noBuffer {
		return false, nil
	}
	defer unix.Close(fd)
	return c.mappings.write(fd, message, size), nil
}

// receive reads a packet, which has a byte for each offer and a descriptor for each of the first ones.
// A channel that the client has closed offers nothing.
func (c *Channel) receive(ctx context.Context) error {
	// These fail only on a closed connection, as the read then does.
	_ = c.conn.SetReadDeadline(time.Now().Add(c.patience))
	stop := context.AfterFunc(ctx, func() { _ = c.conn.SetReadDeadline(time.Now()) })
	defer stop()
	var packet [mostOffers]byte
	count, length, _, _, err := c.conn.ReadMsgUnix(packet[:], c.rights)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	if err != nil {
		// The client counts the batch that now goes over the stream against an offer, so none may be read later.
		c.conn.Close()
		return nil
	}
	c.offers = descriptorsIn(c.rights[:length])
	for len(c.offers) < count {
		c.offers = append(c.offers, noBuffer)
	}
	return nil
}

func descriptorsIn(rights []byte) []int {
	messages, _ := unix.ParseSocketControlMessage(rights)
	if len(messages) == 0 {
		return nil
	}
	descriptors, _ := unix.ParseUnixRights(&messages[0])
	return descriptors
}

// Close lets go of all the client's memory.
func (c *Channel) Close() {
	c.conn.Close()
	c.mappings.keepNewest(0)
	for _, fd := range c.offers {
		if fd != noBuffer {
			unix.Close(fd)
		}
	}
}

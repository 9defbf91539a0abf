// Package shm hands large messages to a client on this machine in memory that the client lends, which takes one
// copy where a socket takes two and fresh pages. docs/api.md has the protocol.
package shm

// LeastSize is the size from which a batch takes one of the client's offers.
const LeastSize = 128 << 10

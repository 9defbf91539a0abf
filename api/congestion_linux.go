package api

import (
	"net"

	"golang.org/x/sys/unix"
)

// unpace turns off a paced congestion control, such as BBR, for a client on
// this machine. No network lies between, and its timers cost a tenth of the rate.
func unpace(c *net.TCPConn) {
	raw, err := c.SyscallConn()
	if err != nil || !c.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() {
		return
	}
	// A failure only leaves the connection as it was.
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno")
	})
}

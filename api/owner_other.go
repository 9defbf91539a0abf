//go:build !linux

package api

import "net"

// checkOwner passes every client: only Linux tells who owns a TCP connection.
func checkOwner(net.Conn) error { return nil }

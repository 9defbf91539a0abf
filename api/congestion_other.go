//go:build !linux

package api

import "net"

func unpace(*net.TCPConn) {}

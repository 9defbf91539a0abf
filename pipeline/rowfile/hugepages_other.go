//go:build !linux

package rowfile

func adviseHugePages([]byte) {}

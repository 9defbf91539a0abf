//go:build !linux

package storage

import "errors"

const statFlags = 0

func openDirect(string, uint64) (int, error) { return -1, errors.ErrUnsupported }

func isFUSE(int) bool { return false }

package shm

import (
	"net"
	"slices"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/memory"
)

// mostMappings is more buffers than a client has in rotation.
const mostMappings = 64

// mappings keeps a client's buffers mapped, since mapping one costs more than filling it.
type mappings struct {
	budget *memory.Budget
	// kept has the least recently used first.
	kept []mapping
}

type mapping struct {
	device, inode uint64
	data          []byte
}

// write copies a message to the start of a buffer, and reports whether it could.
func (m *mappings) write(fd int, message net.Buffers, size int) bool {
	// Memory that could be truncated would kill the process.
	seals, err := unix.FcntlInt(uintptr(fd), unix.F_GET_SEALS, 0)
	if err != nil || seals&unix.F_SEAL_SHRINK == 0 {
		return false
	}
	var file unix.Stat_t
	if unix.Fstat(fd, &file) != nil || file.Size < int64(size) {
		return false
	}
	buffer := m.take(&file)
	if len(buffer.data) < size {
		buffer.unmap()
		// Mapping costs time, and a client may offer any size.
		length := int(min(file.Size, 2*int64(size)))
		buffer.data, err = unix.Mmap(fd, 0, length, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_POPULATE)
		if err != nil {
			return false
		}
	}
	rest := buffer.data
	for _, part := range message {
		rest = rest[copy(rest, part):]
	}
	m.keep(buffer)
	return true
}

// take removes a file's mapping from those that are kept. It has no data if there was none.
func (m *mappings) take(file *unix.Stat_t) mapping {
	for i, buffer := range m.kept {
		if buffer.device == file.Dev && buffer.inode == file.Ino {
			m.kept = slices.Delete(m.kept, i, i+1)
			m.budget.Give(int64(len(buffer.data)))
			return buffer
		}
	}
	return mapping{device: file.Dev, inode: file.Ino}
}

func (m *mappings) keep(buffer mapping) {
	m.keepNewest(mostMappings - 1)
	for !m.budget.TryTake(int64(len(buffer.data))) {
		if len(m.kept) == 0 {
			buffer.unmap()
			return
		}
		m.keepNewest(len(m.kept) - 1)
	}
	m.kept = append(m.kept, buffer)
}

func (m *mappings) keepNewest(count int) {
	older := max(len(m.kept)-count, 0)
	for _, buffer := range m.kept[:older] {
		m.budget.Give(int64(len(buffer.data)))
		buffer.unmap()
	}
	m.kept = slices.Delete(m.kept, 0, older)
}

func (m mapping) unmap() {
	if m.data != nil {
		_ = unix.Munmap(m.data) // It fails only for what is not a mapping.
	}
}

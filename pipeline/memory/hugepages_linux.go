package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// AdviseHugePages asks for huge pages around a new block. Without them, a shuffle over gigabytes spends a third of
// its time on page tables. The heap lays blocks side by side, so the next ones fill the rest of the page.
func AdviseHugePages(block []byte) {
	const hugePage = 2 << 20
	address := uintptr(unsafe.Pointer(&block[0]))
	start := address &^ (hugePage - 1)
	end := (address + uintptr(len(block)) + hugePage - 1) &^ (hugePage - 1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_HUGEPAGE) // it is only advice
}

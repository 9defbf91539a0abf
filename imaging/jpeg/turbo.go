//go:build cgo

package jpeg

/*
#cgo pkg-config: libjpeg
#cgo linux LDFLAGS: -ldl
#cgo noescape bw_decode
#cgo nocallback bw_decode
#cgo noescape bw_pack
#cgo nocallback bw_pack
#cgo noescape bw_unpack
#cgo nocallback bw_unpack
#include "shim.h"
*/
import "C"

import (
	"strings"
	"sync"
	"unsafe"

	"batchwell/internal/cpu"
)

// Available says whether this build has libjpeg-turbo.
const Available = true

// Version is the version of the libjpeg-turbo that is loaded.
var Version = sync.OnceValue(func() string {
	shared := C.bw_library_path()
	if shared == nil {
		return C.GoString(C.bw_compiled_version())
	}
	return versionIn(C.GoString(shared))
})

var causes = map[C.int]Cause{C.BW_CORRUPT: Corrupt, C.BW_TRUNCATED: Truncated, C.BW_UNSUPPORTED: Unsupported}

// kernels says how coefficients are packed and unpacked.
var kernels = cpu.Chosen

func init() { C.bw_make_tables() }

func (h *Header) newJob(t Target) C.bw_job {
	return C.bw_job{
		image_width: C.uint(h.Size.X), image_height: C.uint(h.Size.Y),
		x: C.uint(t.Rect.Min.X), y: C.uint(t.Rect.Min.Y),
		width: C.uint(t.Rect.Dx()), height: C.uint(t.Rect.Dy()),
		shrink: C.uint(t.Shrink), channels: C.int(t.Channels), avx2: flag(kernels >= cpu.AVX2),
		stride: C.size_t(t.Stride), spare_size: C.size_t(len(t.Spare)),
	}
}

func (h *Header) decode(t Target, data []byte) (int, error) {
	job := h.newJob(t)
	size := C.size_t(len(data))
	if h.packed {
		job.header_size = C.size_t(len(data[:len(data)-len(h.scans)]))
		return outcome(&job, C.bw_unpack(&job, pointer(data), size, pointer(t.Pix)))
	}
	return outcome(&job, C.bw_decode(&job, pointer(data), size, pointer(t.Pix), pointer(t.Spare)))
}

func (h *Header) pack(dst, data, spare []byte) (size, warnings int, err error) {
	job := h.newJob(Target{Channels: h.Components, Shrink: 1, Spare: spare})
	job.out_size = C.size_t(len(dst))
	warnings, err = outcome(&job, C.bw_pack(&job, pointer(data), C.size_t(len(data)), pointer(dst), pointer(spare)))
	return int(job.out_size), warnings, err
}

// encode gives nil if the library cannot write such a file.
func (s *sampleFile) encode(pixels []byte) []byte {
	style := C.bw_style{
		width: C.int(s.size.X), height: C.int(s.size.Y), components: C.int(s.components),
		quality: C.int(s.quality), restart_interval: C.int(s.restartInterval),
		transformed: flag(s.transformed), progressive: flag(s.progressive), arithmetic: flag(s.arithmetic),
	}
	for c, factors := range s.factors {
		style.across[c] = C.int(factors >> 4)
		style.down[c] = C.int(factors & 15)
	}
	out := make([]byte, 4*len(pixels)+16<<10)
	size := C.bw_encode(&style, pointer(pixels), pointer(out), C.size_t(len(out)))
	if size == 0 {
		return nil
	}
	return out[:size]
}

func outcome(job *C.bw_job, status C.int) (warnings int, err error) {
	if status == C.BW_OK {
		return int(job.warnings), nil
	}
	message := job.message // a copy, so that job stays on the stack
	reason := strings.TrimPrefix(C.GoString(&message[0]), "Corrupt JPEG data: ")
	if status == C.BW_NO_MEMORY {
		panic("jpeg: " + reason) // no fault of the file, so never an error that may be skipped
	}
	return 0, &Error{causes[status], reason}
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

func pointer(b []byte) *C.uchar { return (*C.uchar)(unsafe.SliceData(b)) }

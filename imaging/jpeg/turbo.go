//go:build cgo

package jpeg

/*
#cgo pkg-config: libjpeg
#cgo linux LDFLAGS: -ldl
#cgo noescape bw_decode
#cgo nocallback bw_decode
#include "shim.h"
*/
import "C"

import (
	"strings"
	"sync"
	"unsafe"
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

func (h *Header) decode(t Target, data []byte) (int, error) {
	job := C.bw_job{
		image_width: C.uint(h.Size.X), image_height: C.uint(h.Size.Y),
		x: C.uint(t.Rect.Min.X), y: C.uint(t.Rect.Min.Y),
		width: C.uint(t.Rect.Dx()), height: C.uint(t.Rect.Dy()),
		shrink: C.uint(t.Shrink), channels: C.int(t.Channels),
		stride: C.size_t(t.Stride), spare_size: C.size_t(len(t.Spare)),
	}
	status := C.bw_decode(&job, pointer(data), C.size_t(len(data)), pointer(t.Pix), pointer(t.Spare))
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

func pointer(b []byte) *C.uchar { return (*C.uchar)(unsafe.SliceData(b)) }

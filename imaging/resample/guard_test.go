//go:build linux || darwin

package resample

import (
	"bytes"
	"os"
	"runtime/debug"
	"syscall"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

// fenced is memory between two pages that fault when touched.
type fenced []byte

func newFenced(t *testing.T) fenced {
	const size = 1 << 20
	page := os.Getpagesize()
	all, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(all) })
	if err := syscall.Mprotect(all[page:page+size], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return all[page : page+size : page+size]
}

// hold copies content so that it touches one of the fences.
func hold[T any](f fenced, content []T, atEnd bool) []T {
	if atEnd {
		f = f[len(f)-len(content)*int(unsafe.Sizeof(content[0])):]
	}
	held := unsafe.Slice((*T)(unsafe.Pointer(&f[0])), len(content))
	copy(held, content)
	return held
}

func TestResizeTouchesOnlyItsRows(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	const canary = 0xa5
	sources := newFenced(t)
	destinations := newFenced(t)
	paths := everyPath()
	checkOften(t, func(t *rapid.T) {
		src, op := drawOp(t)
		atEnd := rapid.Bool().Draw(t, "at end")
		gap := rapid.IntRange(0, 70).Draw(t, "gap")
		src = needed(src, op)
		src.Pix = hold(sources, src.Pix, atEnd)
		dst := blank(op.Window.Size(), src.Channels)
		rowBytes := dst.Stride
		dst.Stride += gap
		for _, r := range paths {
			dst.Pix = hold(destinations, bytes.Repeat([]byte{canary}, dst.Rect.Dy()*dst.Stride-gap), atEnd)
			r.Resize(dst, src, op)
			for at := rowBytes; at < len(dst.Pix); at += dst.Stride {
				if bytes.Count(dst.Pix[at:at+gap], []byte{canary}) != gap {
					t.Fatalf("%s wrote after row %d", r.kernels.name, at/dst.Stride)
				}
			}
			requireWithin(t, r.kernels.name, cut(dst, dst.Rect, false, false), r.result(src, op), 0)
		}
	})
}

// The kernels also load and store past the useful part of the scratch. This
// fences each slice of each job at the end of what was allocated for it.
func TestKernelsStayInsideTheirScratch(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	a := newFenced(t)
	b := newFenced(t)
	c := newFenced(t)
	d := newFenced(t)
	rapid.Check(t, func(t *rapid.T) {
		src, op := drawOp(t)
		atEnd := rapid.Bool().Draw(t, "at end")
		for _, k := range available {
			guarded := *k
			guarded.horizontal = func(j *horizontalJob) {
				job := *j
				job.starts = hold(a, j.starts[:cap(j.starts)], atEnd)[:len(j.starts)]
				job.weights = hold(b, j.weights, atEnd)
				job.dst[0] = hold(c, j.dst[0], atEnd)
				job.rows[0] = hold(d, j.rows[0], atEnd)
				k.horizontal(&job)
				copy(j.dst[0], job.dst[0])
			}
			guarded.vertical = func(j *verticalJob) {
				job := *j
				job.ring = hold(a, j.ring, atEnd)
				job.weights = hold(b, j.weights, atEnd)
				k.vertical(&job)
			}
			guarded.pick = func(j *pickJob) {
				job := *j
				job.dst = hold(a, j.dst, atEnd)
				job.src = hold(b, j.src, atEnd)
				k.pick(&job)
				copy(j.dst, job.dst)
			}
			requireWithin(t, k.name, (&Resampler{kernels: &guarded}).result(src, op), new(Resampler).result(src, op), 0)
		}
	})
}

func TestConvertTouchesOnlyItsSlices(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	sources := newFenced(t)
	destinations := newFenced(t)
	checkOften(t, func(t *rapid.T) {
		c := drawConversion(t)
		atEnd := rapid.Bool().Draw(t, "at end")
		want := c.run(&portable, make([]byte, c.bytes()))
		c.src.Pix = hold(sources, c.src.Pix, atEnd)
		for _, k := range available {
			if !bytes.Equal(c.run(k, hold(destinations, make([]byte, c.bytes()), atEnd)), want) {
				t.Fatalf("%s differs", k.name)
			}
		}
	})
}

package resample

import "math"

// portable defines the results: the assembly must give the same bytes.
var portable = kernels{
	name:       "portable",
	lanes:      maxChannels,
	horizontal: horizontalPortable,
	vertical:   verticalPortable,
	pick:       pickPortable,
}

// The kernels keep two sums as the halves of one number, so that one multiplication serves both.
// A negative lower half borrows from the upper one.
const bothHalves = 1 + 1<<32

// outsideOf has the bits that are clear if both halves, once shifted, lie from 0 to high, which is all ones.
func outsideOf(high, shift int32) int64 {
	return ^(((int64(high)+1)<<shift - 1) & math.MaxInt32 * bothHalves)
}

// clampHalves gives back any borrow, and bounds what each half will be once shifted.
func clampHalves(sums int64, low, high, shift int32) int64 {
	first := int32(sums)
	second := int32((sums - int64(first)) >> 32)
	first = min(max(first>>shift, low), high) << shift
	second = min(max(second>>shift, low), high) << shift
	return int64(uint32(first)) | int64(second)<<32
}

func pickPortable(j *pickJob) {
	for i := range j.shuffles {
		s := &j.shuffles[i]
		dst := j.dst[s.to:][:s.length]
		src := (*[shuffleBytes]byte)(j.src[s.from:])
		for k, from := range s.order[:s.length] {
			dst[k] = src[from%shuffleBytes]
		}
	}
}

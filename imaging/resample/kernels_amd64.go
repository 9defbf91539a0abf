//go:build !purego

package resample

import "batchwell/internal/cpu"

var byPath = []*kernels{
	cpu.Portable: &portable,
	cpu.AVX2: {
		name: "avx2", vectorBytes: avx2Bytes, lanes: 4,
		horizontal: horizontalAVX2, vertical: verticalUpToAVX2, pick: pickAVX2,
	},
	cpu.AVX512: {
		name: "avx512", vectorBytes: avx512Bytes, lanes: 16,
		horizontal: horizontalAVX512, vertical: verticalUpToAVX512, pick: pickAVX2,
	},
}

const (
	avx2Bytes   = 32
	avx512Bytes = 64
)

func verticalUpToAVX2(j *verticalJob) {
	if len(j.dst) < avx2Bytes {
		verticalPortable(j)
	} else {
		verticalAVX2(j)
	}
}

func verticalUpToAVX512(j *verticalJob) {
	if len(j.dst) < avx512Bytes {
		verticalUpToAVX2(j)
	} else {
		verticalAVX512(j)
	}
}

// normalizeVectors converts the leading whole periods of src and returns their length.
func (c *Converter) normalizeVectors(dst, src []byte, n *normalization) int {
	samples := len(src) - len(src)%period
	wide := c.vectorBytes == avx512Bytes
	switch {
	case samples == 0 || c.vectorBytes == 0 || c.element == Float64:
		return 0
	case c.element == Float32 && wide:
		toFloat32AVX512(&dst[0], &src[0], samples, n)
	case c.element == Float32:
		toFloat32AVX2(&dst[0], &src[0], samples, n)
	case c.element == Float16 && wide:
		toFloat16AVX512(&dst[0], &src[0], samples, n)
	case c.element == Float16:
		toFloat16AVX2(&dst[0], &src[0], samples, n)
	case wide:
		toBFloat16AVX512(&dst[0], &src[0], samples, n)
	default:
		toBFloat16AVX2(&dst[0], &src[0], samples, n)
	}
	return samples
}

// extractVectors fills the leading whole vectors of dst and returns their length.
func (c *Converter) extractVectors(dst, src []byte, channel int) int {
	pixels := len(dst) - len(dst)%avx2Bytes
	orders := &c.extraction[channel][0][0]
	switch {
	case pixels == 0 || c.vectorBytes == 0:
		return 0
	case c.channels == 2:
		extractOf2AVX2(&dst[0], &src[0], pixels, orders)
	case c.channels == 3:
		extractOf3AVX2(&dst[0], &src[0], pixels, orders)
	default:
		extractOf4AVX2(&dst[0], &src[0], pixels, orders)
	}
	return pixels
}

//go:noescape
func horizontalAVX2(j *horizontalJob)

//go:noescape
func horizontalAVX512(j *horizontalJob)

//go:noescape
func verticalAVX2(j *verticalJob)

//go:noescape
func verticalAVX512(j *verticalJob)

//go:noescape
func pickAVX2(j *pickJob)

//go:noescape
func toFloat16AVX2(dst, src *byte, samples int, n *normalization)

//go:noescape
func toFloat16AVX512(dst, src *byte, samples int, n *normalization)

//go:noescape
func toBFloat16AVX2(dst, src *byte, samples int, n *normalization)

//go:noescape
func toBFloat16AVX512(dst, src *byte, samples int, n *normalization)

//go:noescape
func toFloat32AVX2(dst, src *byte, samples int, n *normalization)

//go:noescape
func toFloat32AVX512(dst, src *byte, samples int, n *normalization)

//go:noescape
func extractOf2AVX2(dst, src *byte, pixels int, orders *byte)

//go:noescape
func extractOf3AVX2(dst, src *byte, pixels int, orders *byte)

//go:noescape
func extractOf4AVX2(dst, src *byte, pixels int, orders *byte)

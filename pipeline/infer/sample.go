package infer

// sampleSize is the most records that are looked at closely.
const sampleSize = 256

// sampler picks one record from each of up to sampleSize equal runs. Its place
// in the run is pseudo-random, so that data with a period is seen whole.
type sampler struct{ records, run int64 }

// notSampled is the slot of a record outside the sample.
const notSampled = -1

func newSampler(records int64) sampler {
	return sampler{records: records, run: max((records+sampleSize-1)/sampleSize, 1)}
}

// slot gives a record's place in the sample, or notSampled.
func (s sampler) slot(number int64) int {
	slot := number / s.run
	first := slot * s.run
	length := min(s.run, s.records-first)
	if number-first != int64(mix(slot, 0)%uint64(length)) {
		return notSampled
	}
	return int(slot)
}

// mix hashes two numbers, as SplitMix64 does one.
func mix(a, b int64) uint64 {
	x := uint64(a+1)*0x9e3779b97f4a7c15 + uint64(b)*0xd1b54a32d192ed03
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// slots is a set of sampled records.
type slots [sampleSize / 64]uint64

func (s *slots) add(slot int) { s[slot/64] |= 1 << (slot % 64) }

func (s *slots) merge(other slots) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *slots) meets(other slots) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

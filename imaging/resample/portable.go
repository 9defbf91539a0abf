package resample

// portable defines the results: the assembly must give the same bytes.
var portable = kernels{
	name:       "portable",
	lanes:      maxChannels,
	horizontal: horizontalPortable,
	vertical:   verticalPortable,
	pick:       pickPortable,
}

func (p pair) dot(a, b int32) int32 { return int32(p[0])*a + int32(p[1])*b }

func horizontalPortable(j *horizontalJob) {
	channels := j.channels
	to := maxLanes
	step := channels
	if j.dstStep < 0 {
		to = maxLanes + (len(j.starts)-1)*channels
		step = -channels
	}
	a := j.rows[0]
	n := min(len(a), len(j.rows[1]), len(j.rows[2]), len(j.rows[3]))
	a = a[:n]
	b := j.rows[1][:n]
	c := j.rows[2][:n]
	d := j.rows[3][:n]
	for i, start := range j.starts {
		for channel := range channels {
			at := int(start-j.starts[0])*channels + channel
			sumA := j.round
			sumB := j.round
			sumC := j.round
			sumD := j.round
			for p := range j.pairs {
				weights := j.weights[p*j.plane+i]
				next := at + channels
				sumA += weights.dot(int32(a[at]), int32(a[next]))
				sumB += weights.dot(int32(b[at]), int32(b[next]))
				sumC += weights.dot(int32(c[at]), int32(c[next]))
				sumD += weights.dot(int32(d[at]), int32(d[next]))
				at = next + channels
			}
			j.dst[0][to+channel] = pair{j.narrow(sumA), j.narrow(sumB)}
			j.dst[1][to+channel] = pair{j.narrow(sumC), j.narrow(sumD)}
		}
		to += step
	}
}

func (j *horizontalJob) narrow(sum int32) int16 {
	return int16(min(max(sum>>(j.shift&31), int32(j.low)), int32(j.high)))
}

func verticalPortable(j *verticalJob) {
	var buffer [256]int32
	for done := 0; done < len(j.dst); done += len(buffer) {
		sums := buffer[:min(len(buffer), len(j.dst)-done)]
		slot := j.first
		clear(sums)
		for p := range j.pairs {
			weights := j.weights[p*j.plane]
			for i, samples := range j.ring[slot+done:][:len(sums)] {
				sums[i] += weights.dot(int32(samples[0]), int32(samples[1]))
			}
			slot += j.slot
			if slot == j.ringEnd {
				slot = 0
			}
		}
		dst := j.dst[done:][:len(sums)]
		round := j.round
		shift := j.shift & 31
		for i, sum := range sums {
			dst[i] = byte(min(max((sum+round)>>shift, 0), 255))
		}
	}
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

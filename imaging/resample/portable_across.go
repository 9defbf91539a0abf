package resample

// maxKeptStack bounds the scratch that outlasts a resize. Only extreme reductions need more.
const maxKeptStack = 1 << 14

// stacked holds a sample of rows 0 and 1, and of rows 2 and 3, as the halves of two numbers.
type stacked struct{ upper, lower int64 }

func horizontalPortable(j *horizontalJob) {
	channels := j.channels
	to := maxLanes
	step := channels
	if j.dstStep < 0 {
		to = maxLanes + (len(j.starts)-1)*channels
		step = -channels
	}
	origin := int(j.starts[0])
	samples := j.stack((int(j.starts[len(j.starts)-1]) - origin + 2*j.pairs) * channels)
	j.sums = resized(j.sums, len(j.starts)*channels)
	for i, start := range j.starts {
		taps := samples[(int(start)-origin)*channels:][:2*j.pairs*channels]
		if channels == 3 {
			weighColours((*[3]stacked)(j.sums[to-maxLanes:]), taps, j.weights[i:], j.plane)
		} else {
			weighAny(j.sums[to-maxLanes:][:channels], taps, j.weights[i:], j.plane)
		}
		to += step
	}
	j.narrow()
}

func (j *horizontalJob) stack(samples int) []stacked {
	j.stacked = resized(j.stacked, samples)
	stack := j.stacked
	a := j.rows[0][:len(stack)]
	b := j.rows[1][:len(stack)]
	c := j.rows[2][:len(stack)]
	d := j.rows[3][:len(stack)]
	for i := range stack {
		stack[i] = stacked{int64(a[i]) | int64(b[i])<<32, int64(c[i]) | int64(d[i])<<32}
	}
	return stack
}

func (s stacked) plus(samples stacked, weight int16) stacked {
	return stacked{s.upper + samples.upper*int64(weight), s.lower + samples.lower*int64(weight)}
}

// weighColours is weighAny for three channels, whose sums it keeps in registers.
func weighColours(sums *[3]stacked, taps []stacked, weights []pair, plane int) {
	var red, green, blue stacked
	for at := 0; len(taps) >= 6; at += plane {
		two := &weights[at]
		red = red.plus(taps[0], two[0]).plus(taps[3], two[1])
		green = green.plus(taps[1], two[0]).plus(taps[4], two[1])
		blue = blue.plus(taps[2], two[0]).plus(taps[5], two[1])
		taps = taps[6:]
	}
	sums[0] = red
	sums[1] = green
	sums[2] = blue
}

func weighAny(sums, taps []stacked, weights []pair, plane int) {
	for channel := range sums {
		var sum stacked
		at := 0
		for tap := channel; tap < len(taps); tap += 2 * len(sums) {
			sum = sum.plus(taps[tap], weights[at][0]).plus(taps[tap+len(sums)], weights[at][1])
			at += plane
		}
		sums[channel] = sum
	}
}

// narrow rounds the sums into the ring.
func (j *horizontalJob) narrow() {
	round := int64(j.round) * bothHalves
	shift := j.shift & 31
	outside := outsideOf(int32(j.high), shift)
	upper := j.dst[0][maxLanes:][:len(j.sums)]
	lower := j.dst[1][maxLanes:][:len(j.sums)]
	for i, sum := range j.sums {
		a := sum.upper + round
		b := sum.lower + round
		if (a|b)&outside != 0 {
			a = clampHalves(a, int32(j.low), int32(j.high), shift)
			b = clampHalves(b, int32(j.low), int32(j.high), shift)
		}
		upper[i] = pair{int16(int32(a) >> shift), int16(a >> 32 >> shift)}
		lower[i] = pair{int16(int32(b) >> shift), int16(b >> 32 >> shift)}
	}
}

package resample

import "math"

// blocking is how the horizontal kernel divides its work. It makes a block of
// neighbouring pixels at a time, a sample in each lane. One vector load must
// hold the next few pairs of taps of all of them, and a byte shuffle deals
// those to the lanes.
type blocking struct {
	blockPixels  int
	pairsPerLoad int
}

// cheapestBlocking trades full lanes against few loads.
func (t *table) cheapestBlocking(lanes int) blocking {
	const perBlock, perLoad, perPair = 20, 10, 10 // roughly, in instructions
	best := blocking{}
	lowest := math.MaxInt
	for pixels := lanes / t.channels; pixels >= 1 && best.pairsPerLoad < t.pairs(); pixels-- {
		room := 4*lanes/t.channels - t.spread(pixels)
		perLoaded := room / 2
		if room >= t.taps {
			perLoaded = t.pairs()
		}
		if perLoaded < 1 {
			continue
		}
		cost := 100 * (perBlock + perLoad*ceilDiv(t.pairs(), perLoaded) + perPair*t.pairs()) / pixels
		if cost < lowest {
			best = blocking{pixels, perLoaded}
			lowest = cost
		}
	}
	return best
}

// spread is the furthest apart that the spans of one block begin.
func (t *table) spread(pixels int) int {
	widest := int32(0)
	last := len(t.ends) - 1
	for i := range t.ends {
		widest = max(widest, t.starts[min(i+pixels-1, last)]-t.starts[i])
	}
	return int(widest)
}

// dealLanes says which pixel and channel of a block each lane makes. Mirrored
// blocks are stored from the right, so a flip costs nothing. Either way the
// unused lanes are those that the next block overwrites.
func (j *horizontalJob) dealLanes(lanes int, flip bool) {
	for sample := range lanes {
		lane := sample
		channel := sample % j.channels
		if flip {
			lane = lanes - 1 - sample
			channel = j.channels - 1 - channel
		}
		j.lanePixel[lane] = int32(sample / j.channels)
		j.laneBytes[lane] = [4]byte{byte(channel), zeroByte, byte(channel + j.channels), zeroByte}
	}
	j.pixelBytes = [4]byte{byte(j.channels), 0, byte(j.channels), 0}
}

// planPrefetch spreads the next four rows over the blocks, one row after
// another: memory delivers that faster than four rows side by side.
func (j *horizontalJob) planPrefetch(rowBytes, stride int) {
	j.ahead = resized(j.ahead, ceilDiv(len(j.starts), j.blockPixels))
	step := ceilDiv(rowBytes, max(len(j.ahead)/len(j.rows), 1))
	j.aheadLines = min(ceilDiv(step, cacheLine), j.pairs*len(j.rows))
	row := 0
	offset := 0
	for b := range j.ahead {
		j.ahead[b] = row + offset
		offset += step
		if offset >= rowBytes {
			row += stride
			offset = 0
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

package segmentation

import (
	"fmt"
	"image"
)

// Runs adds run lengths, which go down the columns and start with a run of 0.
func (c *Canvas) Runs(counts []int64) error {
	size := c.pixels.Rect.Max
	all := int64(size.X * size.Y)
	var at int64
	for i, count := range counts {
		if count < 0 || count > all-at {
			return fmt.Errorf("run %d has the length %d, where %d of the image's pixels are left", i, count, all-at)
		}
		if i%2 == 1 {
			c.paintRun(int(at), int(at+count))
		}
		at += count
	}
	if at != all {
		return fmt.Errorf("the runs cover %d of the image's %d pixels", at, all)
	}
	return nil
}

func (c *Canvas) paintRun(start, end int) {
	size := c.pixels.Rect.Max
	for start < end {
		x := start / size.Y
		top := start % size.Y
		bottom := min(top+end-start, size.Y)
		for y := top; y < bottom; y++ {
			c.pixels.Pix[y*size.X+x] = 1
		}
		c.painted = c.painted.Union(image.Rect(x, top, x+1, bottom))
		start += bottom - top
	}
}

// unpackRuns reads compressed counts. Each is a signed number in groups of 5 bits, the lowest first,
// and from the fourth on it is the difference from the last but one.
func unpackRuns(text []byte) (counts []int64, err error) {
	const groupBits, more, longest = 5, 1 << 5, 12 * 5
	var count int64
	bits := 0
	for _, letter := range text {
		group := letter - '0'
		if group >= 2*more || bits == longest {
			return nil, fmt.Errorf("the compressed counts are damaged at count %d", len(counts))
		}
		count |= int64(group&^more) << bits
		bits += groupBits
		if group&more != 0 {
			continue
		}
		count = count << (64 - bits) >> (64 - bits)
		if len(counts) > 2 {
			count += counts[len(counts)-2]
		}
		counts = append(counts, count)
		count = 0
		bits = 0
	}
	if bits > 0 {
		return nil, fmt.Errorf("the compressed counts end inside count %d", len(counts))
	}
	return counts, nil
}

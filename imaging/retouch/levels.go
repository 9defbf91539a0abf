package retouch

import "slices"

// mapLevels changes each value of the colours by itself.
func (p *planes[T]) mapLevels(change func(channel int, value T) T) {
	for c, values := range p.colours() {
		if !isDeep[T]() {
			values = p.table(c)
		}
		for i, value := range values {
			values[i] = change(c, value)
		}
	}
	p.pending = !isDeep[T]()
}

// table gives what each stored value of an 8-bit channel stands for.
func (p *planes[T]) table(channel int) []T {
	table := p.tables[channel][:]
	if !p.pending {
		for i := range table {
			table[i] = T(i)
		}
	}
	return table
}

func (p *planes[T]) flush() {
	if !p.pending {
		return
	}
	p.pending = false
	for c, plane := range p.colours() {
		table := &p.tables[c]
		rest := plane[lookUpVectors(plane, table):]
		for i, value := range rest {
			rest[i] = table[uint8(value)]
		}
	}
}

// histogram counts the pixels of a channel by the high byte of their value.
func (p *planes[T]) histogram(channel int) (counts [256]int) {
	plane := p.channels[channel]
	if isDeep[T]() {
		for _, value := range plane {
			counts[uint16(value)>>8]++
		}
		return counts
	}
	// Neighbours are often equal, and would wait for each other in one table.
	var stored [4][256]int
	for ; len(plane) >= 4; plane = plane[4:] {
		stored[0][uint8(plane[0])]++
		stored[1][uint8(plane[1])]++
		stored[2][uint8(plane[2])]++
		stored[3][uint8(plane[3])]++
	}
	for _, value := range plane {
		stored[0][uint8(value)]++
	}
	for i, value := range p.table(channel) {
		counts[uint8(value)] += stored[0][i] + stored[1][i] + stored[2][i] + stored[3][i]
	}
	return counts
}

func (p *planes[T]) Brighten(factor float64) {
	p.mapLevels(func(_ int, value T) T { return truncated[T](float32(value) * float32(factor)) })
}

func (p *planes[T]) Contrast(factor float64) {
	mean := float32(float64(p.sumOfGreys()) / float64(len(p.channels[0])))
	rest := float64(mean) * float64(float32(1-factor)) // exact, so that fusing it changes nothing
	p.mapLevels(func(_ int, value T) T {
		return truncated[T](float32(float64(float32(value)*float32(factor)) + rest))
	})
}

func (p *planes[T]) Solarize(threshold float64) {
	from := float32(threshold) * float32(level[T](1))
	p.mapLevels(func(_ int, value T) T {
		if float32(value) >= from {
			return ^value
		}
		return value
	})
}

func (p *planes[T]) Posterize(bits int) {
	p.mapLevels(func(_ int, value T) T { return value &^ (white[T]() >> bits) })
}

func (p *planes[T]) AutoContrast() {
	var lows, highs [3]T
	for c := range p.colours() {
		lows[c], highs[c] = p.extremes(c)
	}
	p.mapLevels(func(c int, value T) T {
		if lows[c] == highs[c] {
			return value
		}
		share := float32(highs[c]-lows[c]) * float32(1/float64(white[T]()))
		return truncated[T]((float32(value) - float32(lows[c])) / share)
	})
}

func (p *planes[T]) extremes(channel int) (low, high T) {
	if isDeep[T]() {
		return slices.Min(p.channels[channel]), slices.Max(p.channels[channel])
	}
	low = white[T]()
	for value, count := range p.histogram(channel) {
		if count > 0 {
			low = min(low, T(value))
			high = T(value)
		}
	}
	return low, high
}

// Equalize leaves 256 levels, in a deep image too, as torchvision does.
func (p *planes[T]) Equalize() {
	var tables [3][256]uint8
	for c, plane := range p.colours() {
		tables[c] = equalizer(p.histogram(c), len(plane))
	}
	p.mapLevels(func(c int, value T) T {
		if isDeep[T]() {
			return level[T](tables[c][uint16(value)>>8])
		}
		return T(tables[c][uint8(value)])
	})
}

// equalizer is Pillow's table, which leaves the brightest pixels out of the count.
func equalizer(counts [256]int, pixels int) (table [256]uint8) {
	brightest := 255
	for counts[brightest] == 0 {
		brightest--
	}
	step := (pixels - counts[brightest]) / 255
	darker := 0
	for value, count := range counts {
		table[value] = uint8(value)
		if step > 0 {
			table[value] = uint8(min((darker+step/2)/step, 255))
		}
		darker += count
	}
	return table
}

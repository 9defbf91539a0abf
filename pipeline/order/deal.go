package order

// deal divides the positions [from, to) of an epoch's order among steps and shards.
type deal struct {
	from, to     int64
	size, shards int64
	remainder    Remainder
}

// width is the number of records in a full step.
func (d deal) width() int64 { return d.size * d.shards }

func (d deal) steps() int64 {
	if d.remainder == Drop {
		return (d.to - d.from) / d.width()
	}
	return (d.to - d.from + d.width() - 1) / d.width()
}

// boundary is the position at which a step begins; steps() gives the last one's end.
func (d deal) boundary(step int64) int64 {
	position := min(d.from+step*d.width(), d.to)
	// The last step borrows enough to give each shard a record. With batches of
	// one, that would only move the empty batches to the step before.
	if step > 0 && step == d.steps()-1 && d.size > 1 && d.remainder != Pad {
		return min(position, d.to-d.shards)
	}
	return position
}

// share returns a shard's even part of the positions of a step.
func (d deal) share(step Step, shard int64) (from, to int64) {
	if step.substitution > 0 {
		return 0, 0
	}
	each := (step.to - step.from) / d.shards
	extra := (step.to - step.from) % d.shards
	from = step.from + shard*each + min(shard, extra)
	to = step.from + (shard+1)*each + min(shard+1, extra)
	return from, to
}

// appendFiller appends the positions that fill up a shard's dealt ones.
// They are those after the step's, and go on from the epoch's start.
func (d deal) appendFiller(dst []int64, step Step, shard, dealt int64) []int64 {
	first := step.to + (shard+step.substitution)*d.size
	for i := range d.size - dealt {
		dst = append(dst, (first+i)%step.end)
	}
	return dst
}

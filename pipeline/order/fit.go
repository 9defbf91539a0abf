package order

// fillRows fills one row after another, each gap with the longest piece left that fits it.
// keys are the pieces' sort keys, shortest first. No piece is as long as a row.
func fillRows(keys []int64, width int64) groups {
	if len(keys) == 0 {
		return groups{}
	}
	// Pieces are numbered from 1. fitting has, for each gap, the last that is no longer.
	longest := keys[len(keys)-1] >> offsetBits
	fitting := make([]int32, longest+1)
	for i, key := range keys {
		fitting[key>>offsetBits] = int32(i + 1)
	}
	for gap := range longest {
		fitting[gap+1] = max(fitting[gap+1], fitting[gap])
	}
	left := newUnused(len(keys))
	rows := groups{members: make([]uint32, 0, len(keys))}
	for gap := width; ; {
		piece := left.takeUpTo(fitting[min(gap, longest)])
		switch {
		case piece > 0:
			rows.members = append(rows.members, uint32(keys[piece-1]&offsetMask))
			gap -= keys[piece-1] >> offsetBits
		case len(rows.members) < len(keys):
			rows.close()
			gap = width
		default:
			rows.close()
			return rows
		}
	}
}

// unused leads from each number to the greatest that is no greater and has not been taken, or to 0.
type unused []int32

func newUnused(count int) unused {
	u := make(unused, count+1)
	for i := range u {
		u[i] = int32(i)
	}
	return u
}

func (u unused) takeUpTo(number int32) int32 {
	found := number
	for u[found] != found {
		u[found] = u[u[found]]
		found = u[found]
	}
	u[found] = max(found-1, 0)
	u[number] = u[found]
	return found
}

// fillBudgets cuts the records, shortest first, into batches whose padded size is within budget.
func fillBudgets(lengths []uint32, budget, multiple int64) groups {
	batches := groups{members: make([]uint32, 0, len(lengths))}
	var count int64
	for _, key := range byLength(lengths) {
		padded := max((key>>offsetBits+multiple-1)/multiple*multiple, 1)
		if count > 0 && (count+1)*padded > budget {
			batches.close()
			count = 0
		}
		batches.members = append(batches.members, uint32(key&offsetMask))
		count++
	}
	if count > 0 {
		batches.close()
	}
	return batches
}

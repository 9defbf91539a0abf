package resample

import "batchwell/internal/cpu"

//go:generate go run -C gen . resample ../kernels_amd64.s

// kernels are the inner loops for one kind of processor. Each call does a
// bounded amount of work, because assembly cannot be preempted. The assembly
// reads the fields of the jobs below by name.
type kernels struct {
	name string
	// lanes is the samples that horizontal makes at once, from 4*lanes bytes.
	lanes      int
	horizontal func(*horizontalJob)
	vertical   func(*verticalJob)
	pick       func(*pickJob)
	// vectorBytes is 0 without assembly. Convert goes by it and calls its
	// kernels directly, which keeps its buffer on the stack.
	vectorBytes int
}

// chosen is the kernels in use.
var chosen = byPath[cpu.Chosen]

// zeroByte in a shuffle's order gives a zero.
const zeroByte = 0x80

// horizontalJob filters four rows into two slots of the ring.
type horizontalJob struct {
	rows     [4][]byte // each begins at pixel starts[0]
	dst      [2][]pair // rows 0 and 1, and rows 2 and 3
	starts   []int32   // first source pixel of each output
	weights  []pair
	plane    int
	pairs    int
	channels int

	blockPixels, pairsPerLoad int
	dstFirst, dstStep         int // where in dst the first block goes, and the way to the next

	// Block b prefetches aheadLines cache lines, from ahead[b] bytes into nextRows.
	nextRows   []byte
	ahead      []int
	aheadLines int

	round, shift int32
	low, high    int16 // bounds of a result

	lanePixel  [maxLanes]int32   // within the block
	laneBytes  [maxLanes][4]byte // shuffle order that widens a pixel's and the next one's sample to a pair
	pixelBytes [4]byte           // what moves that order on by a pixel

	stacked, sums []stacked // the portable kernel's scratch
}

// verticalJob weighs consecutive slots of the ring into one output row.
type verticalJob struct {
	dst                  []byte
	ring                 []pair
	first, slot, ringEnd int // in pairs: the first slot, the way to the next, and where that wraps
	weights              []pair
	plane, pairs         int
	round, shift         int32

	weighed []weighedSlot // the portable kernel's scratch
}

// pickJob rearranges the bytes of a row. src and dst have shuffleBytes to spare.
type pickJob struct {
	dst, src []byte
	shuffles []shuffle
	prefetch int
}

// shuffle sets dst[to+i] to src[from+order[i]] for each i below length.
type shuffle struct {
	order            [shuffleBytes]byte
	from, to, length int
}

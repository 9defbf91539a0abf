package tar

import (
	"cmp"
	"slices"

	"batchwell/pipeline/rowfile"
)

// groupSamples sorts members by sample, and samples by their first members. Neighbours with one key are
// in one sample. They join the key's last sample, unless that has one of their extensions already.
func groupSamples(members []member) {
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.name.key, b.name.key), cmp.Compare(a.position, b.position))
	})
	// holder has the last sample with each extension.
	holder := map[uint64]int32{}
	var last member
	for rest := members; len(rest) > 0; {
		run := leadingRun(rest)
		rest = rest[len(run):]
		sample := last.sample
		repeats := func(m member) bool { return holder[m.name.extension] == sample }
		if run[0].name.key != last.name.key || slices.ContainsFunc(run, repeats) {
			sample = run[0].position
		}
		for i := range run {
			run[i].sample = sample
			holder[run[i].name.extension] = sample
		}
		last = run[0]
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.sample, b.sample), cmp.Compare(a.position, b.position))
	})
}

// leadingRun gives the first members that have one key and are neighbours in the shard.
func leadingRun(members []member) []member {
	n := 1
	for n < len(members) && members[n].name.key == members[0].name.key &&
		members[n].position == members[n-1].position+1 {
		n++
	}
	return members[:n]
}

// addRows adds a row for each run of grouped members, and returns each sample's number of rows.
func addRows(x *rowfile.Indexer, members []member) (counts []int64, err error) {
	for len(members) > 0 {
		run := leadingRun(members)
		members = members[len(run):]
		if run[0].position == run[0].sample {
			counts = append(counts, 0)
		}
		counts[len(counts)-1]++
		if err := x.Add(run[0].start, run[len(run)-1].end-run[0].start); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

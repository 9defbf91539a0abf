// Package tar reads WebDataset shards, in which the members with one key make a sample.
package tar

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"

	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
)

const tarBlock = 512

const renumberedStep = "these shards now give other samples: members with one key are joined wherever they lie, " +
	"__meta__ members are left out, and dots in names are told from extensions; start the epoch again"

// Format makes a row of a sample's neighbouring members, with their headers. As a rule that is all of them.
type Format struct{}

// layout is what is stored with a shard's index.
type layout struct {
	// RowCounts has each sample's number of rows, unless all have one.
	RowCounts []int64
	// Renumbered is true if the samples are not simply the runs of members whose names agree up to the first dot.
	Renumbered bool
	Dots       dots
}

// Name implements format.Format.
func (Format) Name() string { return "tar" }

// Recognize implements format.Format.
func (Format) Recognize(head []byte) format.Match {
	if isTar(head) {
		return format.Match{Certainty: format.Verified, What: "a tar archive"}
	}
	return format.Match{}
}

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	return rowfile.Open(ctx, r, f)
}

// Version implements rowfile.Format.
func (Format) Version() int { return 2 }

// isTar goes by the checksum of the first header, which old archives have too.
func isTar(head []byte) bool {
	const sumStart, sumEnd = 148, 156
	if len(head) < tarBlock {
		return len(head) > 262 && string(head[257:262]) == "ustar" && !format.IsText(head)
	}
	// An archive with no members is two blocks of zeros.
	if len(head) >= 2*tarBlock && len(bytes.TrimLeft(head, "\x00")) == 0 {
		return true
	}
	stored, err := strconv.ParseInt(string(bytes.Trim(head[sumStart:sumEnd], " \x00")), 8, 64)
	for i, c := range head[:tarBlock] {
		if i >= sumStart && i < sumEnd {
			c = ' '
		}
		stored -= int64(c)
	}
	return err == nil && stored == 0
}

// Index implements rowfile.Format.
func (Format) Index(ctx context.Context, x *rowfile.Indexer) error {
	shard, err := scanShard(ctx, x)
	if err != nil {
		return err
	}
	found := layout{Dots: shard.settleDots()}
	groupSamples(shard.members)
	counts, err := addRows(x, shard.members)
	if err != nil {
		return err
	}
	if int64(len(counts)) < x.Rows {
		found.RowCounts = counts
	}
	found.Renumbered = int64(len(counts)) != shard.runs
	x.Meta, err = msgpack.Marshal(found)
	return err
}

// Assemble implements rowfile.Format.
func (Format) Assemble(_ context.Context, d *rowfile.Dataset) (assembly rowfile.Assembly, err error) {
	layouts := make([]layout, len(d.Files))
	for i, f := range d.Files {
		if len(f.Meta) == 0 {
			continue
		}
		if err := msgpack.Unmarshal(f.Meta, &layouts[i]); err != nil {
			return assembly, err
		}
		if layouts[i].Renumbered {
			assembly.Misread = renumberedStep
		}
	}
	naming, err := agreeOnDots(d.Files, layouts)
	if err != nil {
		return assembly, err
	}
	assembly.Reading = naming.reading
	assembly.NewParser = func(keys []spec.Key, _ []bool) (rowfile.Parser, error) {
		return newSampleParser(keys, naming, &d.Limits)
	}
	if slices.ContainsFunc(layouts, func(l layout) bool { return l.RowCounts != nil }) {
		assembly.Groups, err = groupRows(d, layouts)
	}
	return assembly, err
}

func groupRows(d *rowfile.Dataset, layouts []layout) (*rowfile.Groups, error) {
	if err := d.Memory.Charge("the list of the shards' samples", 8*d.Rows()); err != nil {
		return nil, err
	}
	starts := make([]int64, 1, d.Rows()+1)
	for i, f := range d.Files {
		counts := layouts[i].RowCounts
		if counts == nil {
			counts = slices.Repeat([]int64{1}, int(f.Rows))
		}
		for _, count := range counts {
			starts = append(starts, starts[len(starts)-1]+count)
		}
	}
	return &rowfile.Groups{Starts: starts}, nil
}

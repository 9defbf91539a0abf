// Package limit states every limit on input, each with the flag that moves it.
package limit

import (
	"github.com/dustin/go-humanize"

	"batchwell/pipeline/fault"
)

// Code is the error code of every refusal.
const Code = "limit_exceeded"

// Limit is one upper bound.
type Limit struct {
	Max int64
	// What names the bounded quantity, as in "a record's size".
	What string
	// Flag is the serve flag that sets Max, without its dashes.
	Flag string
	// Bytes is true if the quantity is a size.
	Bytes bool
}

// Check refuses n if it is past the limit. Call it before allocating.
func (l Limit) Check(n int64) error {
	if n <= l.Max {
		return nil
	}
	return l.refusal("is " + l.Format(n) + ",")
}

// Exceeded is the refusal for a quantity that was not measured to its end.
func (l Limit) Exceeded() *fault.Error { return l.refusal("is") }

func (l Limit) refusal(found string) *fault.Error {
	return fault.New(fault.TooLarge, Code, "%s %s over the limit of %s", l.What, found, l.Format(l.Max)).
		WithHint("ask for less, or start the server with a higher --%s", l.Flag)
}

// Format shows a value of the bounded quantity.
func (l Limit) Format(n int64) string {
	if l.Bytes {
		return humanize.IBytes(uint64(n))
	}
	return humanize.Comma(n)
}

// Set holds all the limits.
type Set struct {
	Body, Features, Transforms, Files, Record, CSVField, Pixels, Scans,
	BatchSize, BatchBytes, Vocabulary, Inflated, Streams, Datasets Limit
	Nesting, Page, Kernel, Sizes Limit
	WhereCost                    Limit
}

// Defaults returns limits set above what real datasets need.
func Defaults() Set {
	return Set{
		Body:       Limit{16 << 20, "the request body", "max-body", true},
		Features:   Limit{4096, "the number of features", "max-features", false},
		Transforms: Limit{32, "the number of transforms of one image", "max-transforms", false},
		Kernel:     Limit{255, "a blur's kernel size", "max-kernel", false},
		Sizes:      Limit{1024, "the number of sizes that a resize draws from", "max-sizes", false},
		Files:      Limit{20_000_000, "the number of files", "max-files", false},
		Record:     Limit{256 << 20, "a record's size", "max-record", true},
		Page:       Limit{1 << 30, "the size of a Parquet page or footer", "max-page", true},
		Nesting:    Limit{64, "the depth of nesting", "max-nesting", false},
		CSVField:   Limit{16 << 20, "a CSV field's size", "max-csv-field", true},
		Pixels:     Limit{128_000_000, "an image's pixel count", "max-pixels", false},
		Scans:      Limit{100, "a progressive JPEG's scan count", "max-scans", false},
		BatchSize:  Limit{1 << 20, "the number of records in a batch", "max-batch-size", false},
		BatchBytes: Limit{2 << 30, "a batch's size", "max-batch-bytes", true},
		Vocabulary: Limit{1_000_000, "the number of values in a vocabulary", "max-vocabulary", false},
		WhereCost:  Limit{1_000_000, "the steps of a where for one record", "max-where-cost", false},
		Inflated:   Limit{64 << 30, "the size of inflated copies", "max-inflated", true},
		Streams:    Limit{1024, "the number of open streams", "max-streams", false},
		Datasets:   Limit{10_000, "the number of registered datasets", "max-datasets", false},
	}
}

// All lists the limits, for setting them from flags.
func (s *Set) All() []*Limit {
	return []*Limit{
		&s.Body, &s.Features, &s.Transforms, &s.Files, &s.Record, &s.CSVField, &s.Pixels, &s.Scans,
		&s.BatchSize, &s.BatchBytes, &s.Vocabulary, &s.Inflated, &s.Streams, &s.Datasets,
		&s.Nesting, &s.Page, &s.WhereCost, &s.Kernel, &s.Sizes,
	}
}

package spec

import "cmp"

// The values of Batch.Mode, Batch.Remainder and Batch.Packing.
const (
	ModePadded   = "padded"
	ModeFixed    = "fixed"
	ModeRagged   = "ragged"
	ModeBucketed = "bucketed"
	ModePacked   = "packed"

	RemainderKeep = "keep"
	RemainderDrop = "drop"
	RemainderPad  = "pad"

	PackingConcat  = "concat"
	PackingBestFit = "best_fit"
)

const (
	defaultBatchSize = 32
	maxRowLength     = 1 << 22
)

// Batch says how records are put together.
type Batch struct {
	// Size counts records, or packed rows. It is nil only beside MaxTokens.
	Size        *int   `json:"size,omitempty"`
	Mode        string `json:"mode,omitempty"`
	By          string `json:"by,omitempty"`
	Remainder   string `json:"remainder,omitempty"`
	PadMultiple *int   `json:"pad_multiple,omitempty"`
	// MaxTokens bounds a bucketed batch's padded values of By.
	MaxTokens *int `json:"max_tokens,omitempty"`
	// Length is that of a packed row.
	Length  *int   `json:"length,omitempty"`
	Packing string `json:"packing,omitempty"`
}

// Measured is true if every record's length of By must be known.
func (b *Batch) Measured() bool { return b.Mode == ModeBucketed || b.Mode == ModePacked }

func (c *checker) batch(s *Spec) {
	b := &s.Batch
	c.choose("batch.mode", &b.Mode, ModePadded, ModeFixed, ModeRagged, ModeBucketed, ModePacked)
	c.choose("batch.remainder", &b.Remainder, RemainderKeep, RemainderDrop, RemainderPad)
	c.batchSize(b)
	c.packing(b)
	if b.PadMultiple != nil {
		c.require(*b.PadMultiple >= 1 && *b.PadMultiple <= maxSize, "batch.pad_multiple",
			"must be from 1 to 2147483647", "use a number such as 8")
		c.require(b.Mode == ModePadded || b.Mode == ModeBucketed, "batch.pad_multiple",
			"applies only where batches are padded", `remove it, or set "mode" to "padded"`)
	}
	if !b.Measured() {
		c.require(b.By == "", "batch.by", "applies only to bucketed and packed batches",
			`set "mode" to "bucketed" or "packed"`)
		return
	}
	if b.Mode == ModePacked && b.By == "" {
		b.By = onlyList(s)
		if s.Features == nil {
			return
		}
	}
	c.require(b.By != "", "batch.by", "is required for "+b.Mode+" batches", "name the feature whose length varies")
	if s.Features == nil {
		return
	}
	by := c.lookUp("batch.by", b.By, s)
	if by != nil && (b.Mode == ModePacked || b.MaxTokens != nil) {
		c.require(isList(by) && by.PadTo == nil, "batch.by",
			`must name a list of numbers or strings without "pad_to", to pack it or to count its tokens`,
			`name a feature with "shape": [-1]; "max_length" cuts long ones`)
	}
}

func (c *checker) batchSize(b *Batch) {
	if b.MaxTokens == nil {
		b.Size = cmp.Or(b.Size, new(defaultBatchSize))
		c.require(*b.Size >= 1, "batch.size", "must be at least 1", "give the number of records in each shard's batch")
		c.fail(c.limits.BatchSize.Check(int64(*b.Size)))
		return
	}
	c.require(b.Mode == ModeBucketed, "batch.max_tokens", "applies only to bucketed batches",
		`set "mode" to "bucketed", and "by" to the feature to count`)
	c.require(b.Size == nil, "batch.max_tokens", "stands in place of batch.size", `remove "size"`)
	c.require(*b.MaxTokens >= 1 && *b.MaxTokens <= maxSize, "batch.max_tokens", "must be from 1 to 2147483647",
		"give the most values, padding included, in each shard's batch")
}

func (c *checker) packing(b *Batch) {
	if b.Mode != ModePacked {
		c.require(b.Length == nil && b.Packing == "", "batch", `takes "length" and "packing" only when it is packed`,
			`set "mode" to "packed"`)
		return
	}
	c.choose("batch.packing", &b.Packing, PackingConcat, PackingBestFit)
	c.require(b.Length != nil && *b.Length >= 1 && *b.Length <= maxRowLength, "batch.length",
		"is required for packed batches, from 1 to 4194304", `give the values in a row, such as "length": 2048`)
}

// isList is true for values along a first axis that varies, and no other that does.
func isList(f *Feature) bool {
	return len(f.Shape) > 0 && f.Shape[:1].Varies() && !f.Shape[1:].Varies() && f.Kind() != KindImage &&
		f.ImageName() == ""
}

// onlyList names the spec's one list, if it has just one.
func onlyList(s *Spec) (only string) {
	for name, f := range s.Features {
		if !isList(f) {
			continue
		}
		if only != "" {
			return ""
		}
		only = name
	}
	return only
}

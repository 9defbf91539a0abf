package spec

import (
	"cmp"
	"fmt"

	"batchwell/pipeline/fault"
)

const (
	maxParts     = 1024
	maxEpochSize = 1 << 40
)

// Part is one dataset of a mix. A key that it leaves out is the spec's.
type Part struct {
	Files    OneOrMore[string]   `json:"files"`
	Weight   *float64            `json:"weight"`
	Format   string              `json:"format,omitempty"`
	CSV      *CSV                `json:"csv,omitempty"`
	Tokens   *Tokens             `json:"tokens,omitempty"`
	Features map[string]*Feature `json:"features,omitempty"`
	Where    string              `json:"where,omitempty"`
	Split    Shares              `json:"split,omitempty"`
	SplitBy  *Key                `json:"split_by,omitempty"`
}

// OfPart is the spec of one part alone. It shares its features with s.
func (s *Spec) OfPart(i int) *Spec {
	part := s.Mix[i]
	alone := *s
	alone.Mix = nil
	alone.EpochSize = nil
	alone.Files = part.Files
	alone.Format = cmp.Or(part.Format, s.Format)
	alone.CSV = cmp.Or(part.CSV, s.CSV)
	alone.Tokens = cmp.Or(part.Tokens, s.Tokens)
	alone.Where = cmp.Or(part.Where, s.Where)
	alone.SplitBy = cmp.Or(part.SplitBy, s.SplitBy)
	if part.Features != nil {
		alone.Features = part.Features
	}
	if part.Split != nil {
		alone.Split = part.Split
	}
	return &alone
}

// Patterns lists the spec's files, or those of all its parts.
func (s *Spec) Patterns() []string {
	patterns := append([]string(nil), s.Files...)
	for _, part := range s.Mix {
		patterns = append(patterns, part.Files...)
	}
	return patterns
}

// InPart says which part of a mix an error is of.
func InPart(err error, i int) error {
	problem := *fault.From(err)
	problem.Detail = fmt.Sprintf("mix[%d]: %s", i, problem.Detail)
	return &problem
}

func (c *checker) mix(s *Spec) {
	c.require(s.Files == nil, "mix", `stands in place of "files"`, `move those files into a part of "mix"`)
	c.require(s.Balance == nil, "balance", `makes a mix of its own, and cannot stand beside "mix"`,
		`write a part for each value, with "where"`)
	if !c.require(len(s.Mix) >= 1 && len(s.Mix) <= maxParts, "mix", "must list from 1 to 1,024 parts",
		`write "mix": [{"files": "a/*", "weight": 3}, {"files": "b/*", "weight": 1}]`) {
		return
	}
	for i, part := range s.Mix {
		c.require(part.Weight != nil && *part.Weight > 0, fmt.Sprintf("mix[%d].weight", i),
			"is required, and must be above 0", "give the part's share of the records, or remove the part")
		if err := s.OfPart(i).Complete(c.limits); err != nil {
			c.fail(InPart(err, i))
		}
	}
}

func (c *checker) epochSize(s *Spec) {
	if s.EpochSize == nil {
		return
	}
	c.require(s.Mix != nil || s.Balance != nil, "epoch_size", `applies only with "mix" or "balance"`,
		`for shorter epochs of one dataset, make it the one part of a "mix"`)
	c.require(*s.EpochSize >= 1 && *s.EpochSize <= maxEpochSize, "epoch_size", "must be from 1 to 1099511627776",
		"give the number of records in an epoch, over all shards")
}

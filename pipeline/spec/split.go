package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
)

const maxShares = 1024

// Shares is the part of the records that a split keeps: where each share begins and ends, in turn.
type Shares []float64

// UnmarshalJSON implements json.Unmarshaler. It takes one share or a list, and puts them in order.
func (s *Shares) UnmarshalJSON(data []byte) error {
	var shares [][]float64
	var only []float64
	if json.Unmarshal(data, &only) == nil {
		shares = [][]float64{only}
	} else if json.Unmarshal(data, &shares) != nil {
		shares = nil
	}
	if shares == nil || slices.ContainsFunc(shares, func(share []float64) bool { return len(share) != 2 }) {
		return errors.New("expected [from, to], such as [0, 0.8], or a list of such shares")
	}
	slices.SortFunc(shares, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	*s = slices.Concat(shares...)
	return nil
}

// MarshalJSON implements json.Marshaler.
func (s Shares) MarshalJSON() ([]byte, error) {
	if len(s) == 2 {
		return json.Marshal([]float64(s))
	}
	return json.Marshal(slices.Collect(slices.Chunk([]float64(s), 2)))
}

// Population names the records from which a feature learns something. It has the spec's split_by unless it gives one.
type Population struct {
	Files   OneOrMore[string] `json:"files"`
	Split   Shares            `json:"split,omitempty"`
	SplitBy *Key              `json:"split_by,omitempty"`
	Where   string            `json:"where,omitempty"`
}

// Population gives the records that a vocabulary is collected from or that standardize measures, or nil.
func (f *Feature) Population() *Population {
	if f.Vocabulary != nil && f.Vocabulary.Files != nil {
		return &f.Vocabulary.Population
	}
	return f.Standardize
}

// Over is s with the records of a population in place of its own.
func (s *Spec) Over(p *Population) *Spec {
	other := *s
	other.Files = p.Files
	other.Split = p.Split
	other.SplitBy = cmp.Or(p.SplitBy, s.SplitBy)
	other.Where = p.Where
	return &other
}

func (c *checker) split(s *Spec) { c.shares("", s.Split, s.SplitBy) }

func (c *checker) population(path string, p *Population) {
	c.patterns(path+".files", p.Files)
	c.shares(path+".", p.Split, p.SplitBy)
}

func (c *checker) shares(prefix string, bounds Shares, by *Key) {
	if bounds == nil {
		c.require(by == nil, prefix+"split_by", `needs "split"`, `add "split": [0, 0.8], and [0.8, 1] for the rest`)
		return
	}
	for share := range slices.Chunk(bounds, 2) {
		c.require(0 <= share[0] && share[0] < share[1] && share[1] <= 1, prefix+"split",
			"must be [from, to] with 0 <= from < to <= 1", "use [0, 0.8] for training and [0.8, 1] for the rest")
	}
	c.require(slices.IsSorted(bounds), prefix+"split", "has shares that overlap", "join those into one")
	c.require(len(bounds) <= 2*maxShares, prefix+"split", "has more than 1,024 shares", "join those that meet")
}

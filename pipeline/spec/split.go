package spec

// Shares is the part of the records that a split keeps.
type Shares []float64

func (c *checker) split(s *Spec) {
	if s.Split == nil {
		c.require(s.SplitBy == nil, "split_by", `needs "split"`, `add "split": [0, 0.8], and [0.8, 1] for the rest`)
		return
	}
	c.require(len(s.Split) == 2 && 0 <= s.Split[0] && s.Split[0] < s.Split[1] && s.Split[1] <= 1,
		"split", "must be [from, to] with 0 <= from < to <= 1", "use [0, 0.8] for training and [0.8, 1] for the rest")
}

func (c *checker) where(s *Spec) {
	c.require(s.Where == "", "where", "is not supported yet", "remove it")
}

package spec

// Tokens says how a flat file of ids is cut into records.
type Tokens struct{}

func (c *checker) tokens(s *Spec) {
	c.require(s.Tokens == nil, "tokens", "is not supported yet", "remove it")
}

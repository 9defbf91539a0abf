package spec

import (
	"cmp"

	"batchwell/pipeline/fault"
)

// TokenTypes are the little-endian types in which a file may hold ids.
var TokenTypes = []string{"uint16", "uint32", "uint8", "int16", "int32", "int64"}

// Tokens says how a flat file of ids is cut into records.
type Tokens struct {
	DType string `json:"dtype"`
	// A record is Length ids, and starts Stride ids after the one before.
	Length int  `json:"length"`
	Stride *int `json:"stride,omitempty"`
}

func (c *checker) tokens(s *Spec) {
	t := s.Tokens
	if t == nil {
		return
	}
	c.require(t.DType != "", "tokens.dtype", "is required",
		"give the type that the ids were written as: one of "+fault.List(TokenTypes))
	c.choose("tokens.dtype", &t.DType, TokenTypes...)
	c.require(t.Length >= 1 && t.Length <= maxSize, "tokens.length", "must be from 1 to 2147483647",
		"give the number of ids in a record, such as 1025 for 1024 inputs and their next ids")
	t.Stride = cmp.Or(t.Stride, new(t.Length))
	c.require(*t.Stride >= 1 && *t.Stride <= maxSize, "tokens.stride", "must be from 1 to 2147483647",
		`give the number of ids from one record's start to the next, or leave it out to use "length"`)
}

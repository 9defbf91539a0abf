package csvtext

import (
	"bytes"
	"slices"

	"batchwell/pipeline/record"
)

// column is a sample of one column's values that are not missing.
type column struct {
	values [][]byte
	// kind is the most frequent one; uniform says that nine values in ten have it.
	kind    kind
	uniform bool
}

// gather makes c the i-th column of rows of one width.
func (c *column) gather(rows sample, i int, notation record.Notation) {
	var counts [kindCount]int
	c.values = c.values[:0]
	c.kind = empty
	for _, row := range rows {
		if i >= len(row.cells) {
			break
		}
		k := kindIn(row.cells[i], notation)
		if k <= marker {
			continue
		}
		c.values = append(c.values, row.cells[i])
		counts[k]++
		if counts[k] > counts[c.kind] {
			c.kind = k
		}
	}
	c.uniform = 10*counts[c.kind] >= 9*len(c.values)
}

func (c *column) has(test func(value []byte) bool) bool { return slices.ContainsFunc(c.values, test) }

func (c *column) holds(cell []byte) bool {
	return c.has(func(value []byte) bool { return bytes.Equal(value, cell) })
}

// isCategorical reports whether few distinct values fill the column.
func (c *column) isCategorical() bool {
	distinct := map[string]bool{}
	for _, value := range c.values {
		distinct[string(value)] = true
	}
	return len(c.values) >= 4 && 2*len(distinct) <= len(c.values)
}

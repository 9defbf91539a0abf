package csv

import (
	"slices"

	"batchwell/pipeline/format/csv/csvtext"
	"batchwell/pipeline/spec"
)

// columnNames lists columns and finds them by name. A column may have none.
type columnNames struct {
	list     []string
	byFolded map[string][]int
}

func newColumnNames(list []string) *columnNames {
	n := &columnNames{byFolded: map[string][]int{}}
	for _, name := range list {
		n.add(name)
	}
	return n
}

func (n *columnNames) add(name string) int {
	column := len(n.list)
	folded := csvtext.Fold(name)
	n.list = append(n.list, name)
	n.byFolded[folded] = append(n.byFolded[folded], column)
	return column
}

// find returns the columns with exactly this name or, if none has it, those
// that have it in another case.
func (n *columnNames) find(name string) []int {
	alike := n.byFolded[csvtext.Fold(name)]
	// Real names have few spellings; past that, only a hostile header would be searched.
	const mostSpellings = 64
	if len(alike) < 2 || len(alike) > mostSpellings {
		return alike
	}
	exact := slices.DeleteFunc(slices.Clone(alike), func(column int) bool { return n.list[column] != name })
	if len(exact) > 0 {
		return exact
	}
	return alike
}

func (n *columnNames) has(key spec.Key) bool { return !key.ByNumber && len(n.find(key.Name)) > 0 }

// place returns the column of each name in a header, adding those that are
// new. Names that repeat take their columns in order.
func (n *columnNames) place(header []string) []int {
	columns := make([]int, len(header))
	taken := map[int]bool{}
	used := map[string]int{}
	for i, name := range header {
		found := n.find(name)
		if used[name] < len(found) && !taken[found[used[name]]] {
			columns[i] = found[used[name]]
		} else {
			columns[i] = n.add(name)
		}
		taken[columns[i]] = true
		used[name]++
	}
	return columns
}

package csv

import (
	"slices"

	"batchwell/pipeline/source/csvtext"
)

// csvNames lists columns and finds them by name. A column may have none.
type csvNames struct {
	list     []string
	byFolded map[string][]int
}

func newCSVNames(list []string) *csvNames {
	n := &csvNames{byFolded: map[string][]int{}}
	for _, name := range list {
		n.add(name)
	}
	return n
}

func (n *csvNames) add(name string) int {
	column, folded := len(n.list), csvtext.Fold(name)
	n.list, n.byFolded[folded] = append(n.list, name), append(n.byFolded[folded], column)
	return column
}

// find returns the columns with exactly this name or, if none has it, those
// that have it in another case.
func (n *csvNames) find(name string) []int {
	alike := n.byFolded[csvtext.Fold(name)]
	// Real names have few spellings; past that, only a hostile header would be searched.
	const mostSpellings = 64
	if len(alike) < 2 || len(alike) > mostSpellings {
		return alike
	}
	if exact := slices.DeleteFunc(slices.Clone(alike), func(column int) bool { return n.list[column] != name }); len(exact) > 0 {
		return exact
	}
	return alike
}

// place returns the column of each name in a header, adding those that are
// new. Names that repeat take their columns in order.
func (n *csvNames) place(header []string) []int {
	columns, taken, used := make([]int, len(header)), map[int]bool{}, map[string]int{}
	for i, name := range header {
		if found := n.find(name); used[name] < len(found) && !taken[found[used[name]]] {
			columns[i] = found[used[name]]
		} else {
			columns[i] = n.add(name)
		}
		taken[columns[i]] = true
		used[name]++
	}
	return columns
}

package infer

// traits is a set of things that at least one value shows.
type traits uint32

const (
	storedInts traits = 1 << iota
	storedFloat32
	storedFloat64
	storedBytes
	storedText
	storedFile

	notUTF8
	emptyText
	fractions
	flags
	// identifiers are digits that no number keeps whole: 007, or twenty of them.
	identifiers
	// hugeInts have no float64.
	hugeInts
	// writtenMissing is a cell such as NA.
	writtenMissing
	// null is a null element, or one of the spec's own markers. No dtype reads it.
	null

	// flat values have no axes of their own.
	flat
	mixedRanks
	// jagged marks a list with an item whose own lists differ in length.
	jagged
	// inDocument marks a key that is a path into documents, and nested one of several keys, as json.label is.
	inDocument
	nested
	rowsDisagree
	// besideImage marks an image in a record that has another under the same name but for its extension.
	besideImage

	bracketed
	innerLists
	quotedItems
	// notListed is a cell that is neither a number nor a list.
	notListed
	// threeItems is a list that is too long for a decimal comma and does not end as thousands do.
	threeItems
	// idleZero is a cell such as 4,20, read with a decimal comma that the spec does not state.
	idleZero

	storedNumbers = storedInts | storedFloat32 | storedFloat64
)

func (t traits) has(wanted traits) bool { return t&wanted != 0 }

func (t *traits) mark(trait traits, shown bool) {
	if shown {
		*t |= trait
	}
}

package feature

import "testing"

func TestAGapInAGroupShiftsNothing(t *testing.T) {
	x := newFixture(t, groups(fields{"item": rowsOf("a,b,c"), "n": rowsOf("1,,3"), "note": rowsOf("x,,")}))
	const items = `"item": {"dtype": "string", "shape": [-1]}, `
	const list = `"shape": [-1], `
	x.expect(items+v(list+`"from": "n", "dtype": "int64", "default": -1`), `["a" "b" "c"] [1 -1 3]`)
	x.expect(v(list+`"from": "note", "dtype": "string", "default": "?"`), `["x" "?" "?"]`)
	x.expect(v(list+`"from": "note", "vocabulary": ["x"], "default": -1`), "[0 -1 -1]")
	x.expect(v(`"shape": [-1, 1], "from": "n", "dtype": "int64", "default": 0`), "[[1] [0] [3]]")
	x.expect(items+v(list+`"from": "absent", "dtype": "int64", "default": 0`), `["a" "b" "c"] [0 0 0]`)
	x.refuse(items+v(list+`"from": "n", "dtype": "int64"`), "rows_disagree", `"item"`, `"n"`, "line 2", `"default"`)

	// Nothing can shift here.
	x.expect(v(list+`"from": ["item", "note"], "dtype": "string"`), `[["a" "x"] ["b" ""] ["c" ""]]`)
	x.expect(v(list+`"from": "n", "dtype": "int64"`), "[1 3]")
	x.expect(items+v(list+`"from": "note", "dtype": "string"`), `["a" "b" "c"] ["x"]`)
}

func TestAGroupOfEmptyCells(t *testing.T) {
	x := newFixture(t, groups(fields{"v": rowsOf(",")}))
	x.expect(v(`"dtype": "int64", "shape": [-1]`), "[]")
	x.expect(v(`"dtype": "int64", "shape": [-1], "default": []`), "[]")
	x.expect(v(`"dtype": "int64", "shape": [-1], "default": 7`), "[7 7]")
	x.expect(v(`"dtype": "int64", "default": 7`), "7")
	x.expect(v(`"dtype": "string"`), `""`)
}

func TestAScalarTakesTheValueThatAGroupsRowsAgreeOn(t *testing.T) {
	x := newFixture(t, groups(fields{"v": rowsOf(",5,5.0,NA"), "s": rowsOf(",a,,a"), "other": rowsOf("1,,2,1")}))
	x.expect(v(`"dtype": "int64", "default": 0`), "5")
	x.expect(v(`"from": "s", "dtype": "string"`), `"a"`)
	x.expect(v(`"from": "s", "vocabulary": ["b", "a"]`), "1")
	x.refuse(v(`"from": "other", "dtype": "int64"`), "rows_disagree", `"1" and "2"`, "line 3")
}

func TestEachRowOfAGroupMayHoldAList(t *testing.T) {
	x := newFixture(t, groups(fields{"v": rowsOf("1 2,3")}))
	x.expect(v(`"dtype": "int64", "shape": [-1, -1]`), "[[1 2] [3 0]]")
	x.expect(v(`"dtype": "int64", "separator": " "`), "[1 2 3]")
	x.expect(v(`"dtype": "string", "separator": " ", "shape": [-1, -1]`), `[["1" "2"] ["3" ""]]`)
}

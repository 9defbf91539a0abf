package feature

import (
	"fmt"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

func TestAnEmptyTextCellTakesTheDefault(t *testing.T) {
	x := newFixture(t, column("a", "", "NA"))
	x.expect(v(`"dtype": "string"`), `"a" | "" | "NA"`)
	x.expect(v(`"dtype": "string", "default": "?"`), `"a" | "?" | "NA"`)
	x.expect(v(`"vocabulary": ["a", "NA"], "default": -1`), "0 | -1 | 1")
	x.expect(v(`"vocabulary": ["a", "NA"], "default": "NA"`), "0 | 1 | 1")
	x.refuse(v(`"vocabulary": ["a", "NA"], "default": "none"`), "invalid_spec", "make the default an id")

	outsideTables := typed(fields{"v": stringsOf("")}, fields{"v": cellsOf("")})
	newFixture(t, outsideTables).expect(v(`"dtype": "string", "default": "?"`), `"" | ""`)
}

func TestTextKeepsItsSpacesAndKeysLoseTheirs(t *testing.T) {
	code := cellsOf("return x")
	code.Verbatim = [][]byte{[]byte("    return x")}
	x := newFixture(t, typed(fields{"v": code, "cls": cellsOf(" cat\n")}))
	x.expect(v(`"dtype": "string"`), `"    return x"`)
	x.expect(v(`"dtype": "string", "separator": " "`), `["return" "x"]`)
	x.expect(v(`"vocabulary": ["a", "return x"]`), "1")
	x.expect(v(`"from": "cls", "vocabulary": ["dog", "cat"]`), "1")
	x.expect(v(`"from": "cls", "vocabulary": [" cat\n", "cat"]`), "0")
}

func TestListsOfWordsNeedASeparatorOrBrackets(t *testing.T) {
	const tags = `"shape": [-1], "vocabulary": ["clear", "haze", "road"]`
	x := newFixture(t, column("clear", "", `["road", "haze"]`, "haze road"))
	x.refuse(v(tags+`, "unknown": -1`), "needs_separator", `"separator": " "`, "record 3")
	x.refuse(v(`"shape": [-1], "dtype": "string"`), "needs_separator")
	x.expect(v(tags+`, "separator": " "`), "[0] | [] | [2 1] | [1 2]")

	x = newFixture(t, column("Action|Sci Fi"))
	x.refuse(v(tags), "needs_separator", `"separator": "|"`)
	x.expect(v(`"dtype": "string", "separator": "|"`), `["Action" "Sci Fi"]`)
	x.expect(v(`"shape": [-1], "vocabulary": ["Action|Sci Fi"]`), "[0]")
	x.expect(v(`"shape": [-1], "dtype": "bytes"`), `["Action|Sci Fi"]`)

	x = newFixture(t, typed(fields{"v": stringsOf("a b", "c"), "caption": cellsOf("a cat")}))
	x.expect(v(`"dtype": "string", "shape": [-1]`), `["a b" "c"]`)
	x.expect(v(`"dtype": "string", "separator": " "`), `["a" "b" "c"]`)
	x.expect(v(`"dtype": "string", "separator": " ", "shape": [-1, -1]`), `[["a" "b"] ["c" ""]]`)
	x.expect(v(`"from": "caption", "dtype": "string", "shape": [-1]`), `["a cat"]`)
}

func TestCollectedKeysAreThoseThatAreLookedUp(t *testing.T) {
	marked := cellsOf("a|NA| b")
	marked.Notation = record.NewNotation(record.Point, []string{"NA"})
	for _, c := range []struct {
		source     *memorySource
		keys, want string
	}{
		{column(" a ", ""), `"shape": []`, `["a" ""]`},
		{column("a", ""), `"default": -1`, `["a"]`},
		{column("a b", "", "['c', 'd e']"), `"separator": " "`, `["a" "b" "c" "d e"]`},
		{typed(fields{"v": marked}), `"separator": "|", "default": -1`, `["a" "b"]`},
		{typed(fields{"v": withNull(stringsOf(" a", "x"), 1)}), `"shape": [-1], "default": -1`, `[" a"]`},
		{groups(fields{"v": rowsOf("a b,,c")}), `"shape": [-1]`, `["a b" "c"]`},
		{typed(fields{"v": intsOf(7, 0, -3, 0)}), `"shape": [-1], "trim": 0`, `["7" "0" "-3"]`},
		{groups(fields{"v": rowsOf(",a")}), `"shape": []`, `["a"]`},
	} {
		x := newFixture(t, c.source)
		f := x.specOf(v(c.keys + `, "vocabulary": {"files": "d"}`)).Features["v"]
		var keys [][]byte
		for _, values := range c.source.records {
			own, _, err := NewKeys(f, c.source.schema).Of(0, new(values["v"]))
			x.must(err)
			keys = append(keys, own...)
		}
		if got := fmt.Sprintf("%q", keys); got != c.want {
			t.Errorf("%s: got %s, want %s", c.keys, got, c.want)
		}
		ids := ""
		for _, key := range keys {
			ids += fmt.Sprintf(", %q: 0", key)
		}
		_, err := x.shown(v(c.keys + `, "vocabulary": {` + ids[1:] + `}`))
		x.must(err)
	}
}

func TestCollectingRefusesWordsWithoutASeparator(t *testing.T) {
	f := newFixture(t, nil).specOf(v(`"shape": [-1], "vocabulary": {"files": "d"}`)).Features["v"]
	_, _, err := NewKeys(f, record.Schema{Table: true}).Of(0, new(cellsOf("haze road")))
	if err == nil || fault.From(err).Code != "needs_separator" || fault.From(err).Skippable {
		t.Errorf("got %v", err)
	}
}

func TestKeysKeyFollowsOnlyWhatDecidesTheKeys(t *testing.T) {
	x := newFixture(t, nil)
	key := func(keys string) string {
		return KeysKey(x.specOf(v(keys + `, "vocabulary": {"files": "d"}`)).Features["v"])
	}
	base := key(`"shape": [-1]`)
	if key(`"shape": [-1], "pad": -1, "dtype": "int8", "unknown": 0`) != base || key(`"separator": " "`) == base {
		t.Errorf("the key is %s", base)
	}
}

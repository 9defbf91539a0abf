package spec

import (
	"strings"
	"testing"
	"unicode/utf8"

	"batchwell/pipeline/fault"
)

// marked has texts with a § before the place at fault, and what their error says.
var marked = map[string]string{
	"{\"files\": \"d\"\n  §\"format\": \"csv\"}": "a comma is missing (add one at the end of line 1)",
	`{"files": ["é" §"b"]}`:                      "a comma is missing",
	`{"split": [0 §1]}`:                          "a comma is missing",
	`{"max_skipped": 1§"files": "d"}`:            "a comma is missing",
	`{"files": "a “b”" §"format": "csv"}`:        "a comma is missing",
	`{§“files”: "d"}`:                            "“ is a curly quote",
	`{"files": §‘d’}`:                            "‘ is a curly quote",
	`{"files§”: "d"}`:                            "” is a curly quote",
	"{\"files\": \"d§”\n}":                       "” is a curly quote",
	`{§'files': 'd'}`:                            "single quotes",
	`{"files": "d", §}`:                          "trailing comma",
	`{"files": "d",§, "a": 1}`:                   "a comma too many",
	`{"files": "d" §// all` + "\n}":              "no comments",
	`{§files: "d"}`:                              "a key is not in double quotes",
	`{"files" §= "d"}`:                           "a colon is missing",
	`{"files": §}`:                               "a value is missing",
	`{"files": ["a"§: 1]}`:                       "no key precedes",
	`{"files": §train.csv}`:                      `write "train.csv"`,
	`{"csv": {"header": §True}}`:                 "write true",
	`{"split": [0, §.5]}`:                        `".5" is not a number`,
	`{"max_skipped": §1_000}`:                    `"1_000" is not a number`,
	`{"split": §(0, 1)}`:                         "round brackets",
	`{"files": "C:§\data"}`:                      "a backslash",
	"{\"files\": \"a§\tb\"}":                     "a tab",
	"{\"files\":§\u00a0\"d\"}":                   "U+00A0",
	"{\"files\": §\"d,\n\"a\": 1}":               "closing quote",
	`{"files": §"d, "a": 1}`:                     "closing quote",
	`{"files": ["d"§}`:                           "the [ at line 1, column 11 is not closed",
	"{\"batch\": {\"size\": 1§}\n":               "add the missing }",
	`{"files": "d"}§}`:                           "text follows its end",
	`§@spec.json`:                                "curl reads a file",
	"{\"files\":\n\"§\xff\"}":                    "not UTF-8",

	"\n§{}": "at least one file",
	"{\"files\": \"d\",\n §\"shuffle\": true}": "unknown key",
	`{"files": "d", §"files": "e"}`:            "twice",
	`{"files": "d", "batch": {§"size": "8"}}`:  "whole number",
	`{"files": "d", §"on_error": "skp"}`:       "must be one of",

	`{"files": "d", "features": {"a": {}, "a.b": {"shape": [], §"dtpye": "int8"}}}`:    "unknown key",
	`{"files": "d", "features": {"a b": {§"dtype": "int"}}}`:                           "not a dtype",
	`{"files": "d", "features": {"v": {"shape": [4], §"boxes": {"image": "v"}}}}`:      "format is required",
	`{"mix": [{"files": "a", "weight": 1}, {"files": "b", §"weight": 0}]}`:             "above 0",
	`{"mix": [{"files": "a", "weight": 1}, {"files": "b", "weight": 1, §"split": 2}]}`: "split",
	`{"mix": [{"weight": 1, "files": "a"}, §{"weight": 1}]}`:                           "at least one file",
	`{"mix": [{"files": "a", "weight": 1}], §"split": [1, 0]}`:                         "split",

	`{"files": "d", "features": {"i": {"image": {"transforms": [{"random_flip": {}},
		{"random_flip": {§"p": 2}}]}}}}`: "from 0 to 1",
}

func unmark(text string) (plain string, place fault.Place) {
	before, after, _ := strings.Cut(text, "§")
	lines := strings.Split(before, "\n")
	place.Line = int64(len(lines))
	place.Column = int64(utf8.RuneCountInString(lines[len(lines)-1]) + 1)
	return before + after, place
}

func TestErrorsNameTheirPlaceAndCause(t *testing.T) {
	for text, cause := range marked {
		plain, place := unmark(text)
		_, err := parse(plain)
		problem := fault.From(err)
		if !strings.Contains(problem.Error(), cause) || problem.Line != place.Line || problem.Column != place.Column {
			t.Errorf("%s\n got %v\nwant %v: %s", text, err, place, cause)
		}
	}
}

func TestEveryRefusalHasALine(t *testing.T) {
	for text := range refusals {
		_, err := parse(text)
		if problem := fault.From(err); problem.Kind == fault.Invalid && problem.Line == 0 && text != "" {
			t.Errorf("%.200s: no line in %v", text, err)
		}
	}
}

func TestProblemsFoundLaterAreLocated(t *testing.T) {
	ofFeature := func(detail string) *fault.Error {
		return fault.New(fault.BadData, "any", "%s", detail).At(fault.Place{Feature: "v"})
	}
	for text, problem := range map[string]*fault.Error{
		`{"files": ["a", §"b/*", "c"]}`:                    fault.New(fault.NotFound, "any", `nothing matches "b/*"`),
		`{"features": {"u": {}, §"v": {}}}`:                ofFeature("the value is too long"),
		`{"features": {"v": {"shape": [], §"from": "x"}}}`: ofFeature(`there is no column "x"`),
		`{"features": {"v": {"boxes": {§"with": []}}}}`:    ofFeature("boxes.with is required"),
	} {
		plain, want := unmark(text)
		if got := Locate(problem, []byte(plain)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
	if got := Locate(fault.Content("any", "the file ends early"), []byte(top(`"format": "csv"`))); got.Line != 0 {
		t.Errorf("damaged data was put at %v", got)
	}
}

func FuzzPlace(f *testing.F) {
	for text := range marked {
		plain, _ := unmark(text)
		f.Add(plain)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := parse(text)
		if err != nil && fault.From(err).Line > int64(strings.Count(text, "\n")+1) {
			t.Errorf("%q has no such line: %v", text, err)
		}
	})
}

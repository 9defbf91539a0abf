package record

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestNumbersEqualStrconvAndExactArithmetic(t *testing.T) {
	numbers := rapid.OneOf(
		rapid.StringMatching(`-?[0-9]{1,9}(\.[0-9]{1,10})?`),
		rapid.StringMatching(`-?[0-9]{1,3}\.[0-9]{14,19}`),
		rapid.StringMatching(`[1-9][0-9]{14,15}\.(5|25|75|125)`),
		rapid.StringMatching(`[-+]?[0-9]{1,21}(\.[0-9]{0,3}0{0,20})?([eE][-+]?[0-9]{1,2})?`),
		rapid.StringMatching(`-?(922337203685477580[6-9]|900719925474099[1-3])(\.0)?`),
		rapid.StringMatching(`-?[1-9][0-9]{0,2}( [0-9]{3}){1,7}(\.[0-9]{1,4})?`),
	)
	comma := NewNotation(Comma, nil)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(numbers, 100, 100).Draw(t, "numbers") {
			standard := strings.ReplaceAll(text, " ", "")
			want, _ := strconv.ParseFloat(standard, 64)
			exact, _ := new(big.Rat).SetString(standard)
			for notation, cell := range map[Notation]string{Plain: text, comma: strings.Replace(text, ".", ",", 1)} {
				number, ok := notation.Float([]byte(cell))
				if !ok || math.Float64bits(number) != math.Float64bits(want) {
					t.Fatalf("%s is %v, want %v", cell, number, want)
				}
				whole, ok := notation.Int([]byte(cell))
				if ok != (exact.IsInt() && exact.Num().IsInt64()) || ok && whole != exact.Num().Int64() {
					t.Fatalf("%s is the integer %d, %v", cell, whole, ok)
				}
			}
		}
	})
}

func TestTextIsANumberOrSaysWhyNot(t *testing.T) {
	for notation, examples := range map[Notation]map[string]string{
		Plain: {
			" 3\n": "3", ".5": "0.5", "\u22122": "-2", "-Inf": "-Inf",
			"": "missing", "NaN": "missing", "n/a": "missing", "?": "missing",
			"0x10": "for text", "1_0": "for text", ".": "for text", "-": "for text", "1e": "for text",
			"1e999": "too large", "$5": "currency", "5 %": "percent", "1 200 €": "currency", "TRUE": `"bool"`,
			"1,5": `csv.decimal to ","`, "1,234.5": `csv.decimal to "."`, "1,234": "may start a fraction",
			"1 234": "1234", "-12\u00a0345.5": "-12345.5", "1\u202f234": "1234", "1\u2009234": "1234", "1'234": "1234",
			"1 23": "a list", "1 2345": "a list", "0 123": "a list", "1234 567": "a list", "1'23": "for text",
			"[1, 2]": `"shape": [-1]`, "1,2,3": `"separator": ","`, "4,27": `"separator": ","`,
		},
		NewNotation(Comma, nil): {
			"1,234": "1.234", "1.234": "may start a fraction", "1.5": `csv.decimal to "."`, "52 000,5": "52000.5",
		},
		NewNotation(Either, nil): {
			"1,5": "1.5", "0.125": "0.125", "1.234": "may start a fraction", "-1,234": "may start a fraction",
			"1 234,567": "1234.567",
		},
		statedComma: {"1.234.567,5": "1.2345675e+06"},
		statedPoint: {"1,234": "1234", "1,2345": "decimal comma", "0,125": "decimal comma"},
		NewNotation(Point, []string{"-999", "gone"}): {
			"-999.0": "missing", "gone": "missing", "": "missing", "NA": "for text", "nan": "NaN",
		},
	} {
		for text, want := range examples {
			number, ok := notation.Float([]byte(text))
			if ok && fmt.Sprint(number) != want {
				t.Errorf("%q is %v, want %s", text, number, want)
			}
			why := strings.Replace(notation.WhyNot([]byte(text)).Error(), strconv.Quote(text), "", 1)
			if !ok && !strings.Contains(why, want) {
				t.Errorf("%q: got %s, want %s", text, why, want)
			}
			if notation.MissingNumber([]byte(text)) != (want == "missing") {
				t.Errorf("%q is taken wrongly as missing or present", text)
			}
		}
	}
}

func TestOnlyStatedMarkersApplyToStrings(t *testing.T) {
	listed := NewNotation(Point, []string{"?"})
	if Plain.MissingString([]byte("NA")) || Plain.MissingString(nil) {
		t.Error("a usual marker makes a string missing")
	}
	if listed.MissingString(nil) || !listed.MissingString([]byte("?")) {
		t.Error("a string is missing only if csv.missing lists it")
	}
}

func TestSpacedThousandsAreTold(t *testing.T) {
	for text, want := range map[string]bool{
		"1 234": true, "52\u00a0000,5": true, "1'250.75": true,
		" 12 ": false, "1,234": false, "1 2": false, "a b": false,
	} {
		if HasSpacedThousands([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

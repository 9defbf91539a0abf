package csvtext

import (
	"encoding/csv"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/spec"
)

func TestQuoteMarksBetweenTabs(t *testing.T) {
	const names = "text\tlabel\n"
	for text, want := range map[string]string{
		"\"It was late\t1\nplain\t0\n":                   `"It was late~1 / plain~0`,
		"\"It was late\t1\nplain\t0\nhe said\"\t0\n":     `"It was late~1 / plain~0 / he said"~0`,
		"\"One\t1\n\"Two\t0\n":                           `"One~1 / "Two~0`,
		"\"Hello\"\t1\na 5\" nail\t0\n":                  `"Hello"~1 / a 5" nail~0`,
		"\"\t1\n\"\t0\n":                                 `"~1 / "~0`,
		"\"a \"\"b\"\"\"\t1\n\"c\t0\nd \"e\" f\t1\n":     `"a ""b"""~1 / "c~0 / d "e" f~1`,
		"\"Hello\"\t1\nplain\t0\n":                       `Hello~1 / plain~0`,
		"\"say \"\"hi\"\"\"\t1\n":                        `say "hi"~1`,
		"\"two\nlines\"\t1\n":                            "two\nlines~1",
		"\"a\ttab\"\t1\n":                                "a\ttab~1",
		"\"a\tb\nc\"\t1\n":                               "a\tb\nc~1",
		"\"two\nlines\"\t1\na 5\" nail\t0\n":             "two\nlines~1 / a 5\" nail~0",
		"\"\"\"a\"\"\"\t1\n\"\"\"b\"\"\"\t1\nc\t\"0\n":   "fatal unclosed_quote at 4:2",
		"\"two\nlines\"\t1\nplain\t0\n\"open\t0\nx\t1\n": "fatal quote_unclear at 5:0",
	} {
		got := summarize(names+text, optionsOf(spec.CSV{}))
		if strings.TrimPrefix(got, "[text~label] ") != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestQuoteMarksElsewhere(t *testing.T) {
	none := spec.CSV{Quote: spec.QuoteNone}
	check(t, []example{
		{name: "no header", text: "ham\t\"a\nspam\tb\nham\tc\"\n", want: `ham~"a / spam~b / ham~c"`},
		{name: "first byte", text: "\"a, b\t1\nc, d\t0\n", want: `"a, b~1 / c, d~0`},
		{name: "pipes", text: "1|\"Go\" she said\n2|\"Stay\n", want: `1~"Go" she said / 2~"Stay`},
		{name: "CR", text: "\"a\t1\rb\t0\r", want: `"a~1 / b~0`},
		{name: "indented by tabs", text: "n\ttext\n1\t\"if x:\n\ty\"\n", want: "[n~text] 1~if x:\n\ty"},
		{name: "R's escapes", text: "\"x\"\t\"n\"\n\"a\"\t1\n\"b\\\"c\"\t2\n", want: `[x~n] a~1 / "b\"c"~2`},
		{name: "one quoted column", text: "tags\n\"a|b\"\n\"c|d\"\n", want: "[tags] a|b / c|d"},
		{name: "stated bare", text: "x,n\n\"a\",1\n\"b,2\n", want: `[x~n] "a"~1 / "b~2`, csv: none},
		{
			name: "stated quoting", text: "x\tn\n\"a\t1\nb\"\t2\n",
			want: "[x~n] a\t1\nb~2", csv: spec.CSV{Quote: spec.QuoteMark},
		},
	})
}

func TestQuoteMarksFarIntoTheFile(t *testing.T) {
	const count = 20_000
	many := strings.Repeat("plain text\t0\n", count)
	options := optionsOf(spec.CSV{})
	options.Field.Max = 1000
	for text, want := range map[string]int{
		many + "\"open\t1\n" + many:                          2*count + 1,
		"\"open\t1\n" + many:                                 count + 1,
		many + "\"open\t1\n" + many + "close\"\t1\n":         2*count + 2,
		many + "\"open\t1\nclose\"\t1\n" + many:              2*count + 2,
		many + "\"two\nlines\"\t1\n" + many:                  2*count + 1,
		"\"enclosed\"\t1\n" + many + "\"open\t1\nplain\t0\n": count + 3,
	} {
		r, err := read("text\tlabel\n"+text, options)
		if err != nil || len(r.rows) != want {
			t.Errorf("%.30q: got %d records, %v, want %d", text, len(r.rows), err, want)
		}
	}
}

func sentences(pieces ...string) *rapid.Generator[[]string] {
	sentence := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(parts []string) string {
		return strings.Join(parts, "")
	})
	isTrimmed := func(text string) bool { return text == strings.TrimSpace(text) }
	return rapid.SliceOfN(sentence.Filter(isTrimmed), 1, 12)
}

func labelled(texts []string, labelFirst bool) (rows [][]string) {
	for i, text := range append([]string{"text", "plain"}, texts...) {
		label := strconv.Itoa(i)
		if i == 0 {
			label = "label"
		}
		if labelFirst {
			rows = append(rows, []string{label, text})
		} else {
			rows = append(rows, []string{text, label})
		}
	}
	return rows
}

func TestUnquotedSentencesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := sentences("so", " ", `"`, `"a`, `b"`, ", ", ";", "5").Draw(t, "texts")
		// Without a bare quote, the file could be a quoting writer's.
		texts = append(texts, `a 5" nail`, `"Go" she said`)
		rows := labelled(texts, rapid.Bool().Draw(t, "label first"))
		var file strings.Builder
		for _, row := range rows {
			file.WriteString(strings.Join(row, "\t") + "\n")
		}
		got, err := read(file.String(), optionsOf(spec.CSV{}))
		if err != nil || !reflect.DeepEqual(got.rows, rows[1:]) {
			t.Fatalf("%q gives %q, %v", file.String(), got.rows, err)
		}
	})
}

func TestQuotedSentencesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := sentences("so", " ", `"`, "\t", "\n", "\n\t", ", ").Draw(t, "texts")
		rows := labelled(texts, rapid.Bool().Draw(t, "label first"))
		var file strings.Builder
		writer := csv.NewWriter(&file)
		writer.Comma = '\t'
		if err := writer.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		got, err := read(file.String(), optionsOf(spec.CSV{}))
		if err != nil || !reflect.DeepEqual(got.rows, rows[1:]) {
			t.Fatalf("%q gives %q, %v", file.String(), got.rows, err)
		}
	})
}

package csvtext

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"batchwell/pipeline/spec"
)

const goldenPath = "testdata/layouts.golden"

var update = flag.Bool("update", false, "write "+goldenPath+" anew from the files in it")

// A file's layout decides its record numbers, and so splits and cursors. A change
// to the golden file needs a new index version, Table.Misread and a changelog entry.
func TestLayoutsAreReadAsPinned(t *testing.T) {
	golden, err := os.ReadFile(goldenPath)
	if err != nil {
		t.Fatal(err)
	}
	var blocks []string
	for want := range strings.SplitSeq(strings.TrimSpace(string(golden)), "\n\n") {
		lines := strings.Split(want, "\n")
		text, err := strconv.Unquote(strings.TrimPrefix(lines[1], "  file "))
		if err != nil {
			t.Fatalf("%s: %v", lines[0], err)
		}
		got := strings.Join(append(lines[:2], describeLayout(text)...), "\n")
		if got != want && !*update {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		blocks = append(blocks, got)
	}
	if !*update {
		return
	}
	if err := os.WriteFile(goldenPath, []byte(strings.Join(blocks, "\n\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

func describeLayout(text string) []string {
	r, err := read(text, optionsOf(spec.CSV{}))
	if err != nil {
		return []string{"  " + describe(err)}
	}
	decimal := []string{"point", "comma", "either"}[r.Decimal]
	lines := []string{
		fmt.Sprintf("  delimiter %q, decimal %s, bare quotes %v, padded %v",
			r.Delimiter, decimal, r.BareQuotes, r.Padded),
		fmt.Sprintf("  header %q, guessed %v, warnings %d, misread %v",
			r.Header, r.Guessed, len(r.Warnings), r.Misread != ""),
	}
	for n, row := range r.verbatim {
		lines = append(lines, fmt.Sprintf("  record %d at %d %q", n, r.offsets[n], row))
	}
	return lines
}

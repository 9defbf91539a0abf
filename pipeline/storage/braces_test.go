package storage

import (
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
)

func TestBracesExpandAsInAShell(t *testing.T) {
	for pattern, want := range map[string]string{
		"s-{008..011}.tar":  "s-008.tar s-009.tar s-010.tar s-011.tar",
		"{8..10}":           "8 9 10",
		"{08..100..46}":     "008 054 100",
		"{2..0}":            "2 1 0",
		"{5..5}":            "5",
		"{x..z}":            "x y z",
		"{a,b}/{0..1}":      "a/0 a/1 b/0 b/1",
		"{0,{5..6},x{1,2}}": "0 5 6 x1 x2",
		`\{0..1}[{]{0..1}`:  `\{0..1}[{]0 \{0..1}[{]1`,
	} {
		got := strings.Join(slices.Collect(expandBraces(pattern)), " ")
		if got != want || !hasRange(pattern) {
			t.Errorf("%s gave %s, want %s", pattern, got, want)
		}
	}
}

func TestEachNameOfARangeMustMatch(t *testing.T) {
	dir := makeFolder(t, "a-8.tar", "a-9.tar", "a-10.tar", "b-8.tar", "b-10.tar", "c{0..1}")
	tree := openTree(t, dir)
	ctx := t.Context()
	wantPaths(t, must(tree.Glob(ctx, "a-{8..10}.tar")), "a-8.tar", "a-9.tar", "a-10.tar")
	wantPaths(t, must(tree.Glob(ctx, dir+"/*-{8..9}.tar")), "a-8.tar", "b-8.tar", "a-9.tar")
	wantPaths(t, must(tree.Glob(ctx, "c{0..1}")), "c{0..1}")
	for pattern, missing := range map[string]string{
		"{a,b}-{8..10}.tar":             "b-9.tar",
		"a-{8..999999999999999999}.tar": "a-11.tar",
		"a-{7..8}.tar":                  "a-7.tar",
		"[/../{0..1}]":                  "{0..1}]",
	} {
		wantFault(t, errorOf(tree.Glob(ctx, pattern)), fault.NotFound, missing)
	}
}

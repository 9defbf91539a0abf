package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

// A family is the files whose names end alike. It is one of shards if any of its first few is a shard,
// so that a damaged shard is an error and never a side file.
const filesTried = 3

var (
	digits     = regexp.MustCompile(`[0-9]+`)
	splitWords = regexp.MustCompile(`(?i)(?:^|[^a-z])(train(?:ing)?|val(?:id(?:ation)?)?|test)(?:[^a-z]|$)`)
)

// shards is the selection's files of records, and the side files among which they lie.
type shards struct {
	format           Format
	files, sideFiles []storage.Row
}

func (r *Request) findShards(ctx context.Context) (shards, error) {
	var found shards
	isShard := map[string]bool{}
	tries := map[string]int{}
	for row := range r.Selection.All() {
		family := familyOf(r.Selection.Name(row))
		if isShard[family] || tries[family] == filesTried || r.Selection.Size(row) == 0 {
			continue
		}
		tries[family]++
		format, err := r.shardFormat(ctx, row)
		if err != nil {
			return found, err
		}
		if format == nil {
			continue
		}
		if found.format != nil && found.format != format {
			return found, fault.New(fault.BadData, "mixed_formats", "the folder holds shards of the formats %s and %s",
				found.format.Name(), format.Name()).WithHint(`set "format" to one of those, or narrow "files"`)
		}
		found.format = format
		isShard[family] = true
	}
	for row := range r.Selection.All() {
		if isShard[familyOf(r.Selection.Name(row))] {
			found.files = append(found.files, row)
		} else {
			found.sideFiles = append(found.sideFiles, row)
		}
	}
	return found, nil
}

// shardFormat is nil for a side file. Text is one: nothing tells a table from the notes beside it.
func (r *Request) shardFormat(ctx context.Context, row storage.Row) (Format, error) {
	info, err := r.Selection.Stat(row)
	if err != nil {
		return nil, err
	}
	head, _, err := r.Peek(ctx, r.Tree.Blob(info))
	if err != nil {
		return nil, InFile(err, info)
	}
	found := r.identify(head)
	_, isLayout := found.format.(Layout)
	if found.format == nil || !found.sure() || isLayout {
		return nil, nil
	}
	if r.Options.Format != "" && found.format != r.Format {
		return nil, nil
	}
	return found.format, nil
}

// familyOf is a pattern for a file's extension, with any before a compression's, or else for its whole name.
func familyOf(name string) string {
	base := path.Base(name)
	extension := path.Ext(base)
	if extension == "" {
		return anyDigits(base)
	}
	if extension == ".gz" {
		extension = path.Ext(strings.TrimSuffix(base, extension)) + extension
	}
	return "*" + anyDigits(extension)
}

// anyDigits is a pattern for text with any numbers in place of its own.
func anyDigits(text string) string {
	// This is asked of every file, and most extensions are only letters.
	if !strings.ContainsFunc(text, func(c rune) bool { return c != '.' && !unicode.IsLetter(c) }) {
		return text
	}
	return digits.ReplaceAllString(storage.EscapePattern(text), "*")
}

// takeShards refuses shards of several splits, which would train on the test set.
func (r *Request) takeShards(found shards) error {
	if err := r.setFiles(found.files); err != nil {
		return err
	}
	first := r.Files[0]
	split := splitOf(first.Path)
	for _, other := range r.Files {
		if splitOf(other.Path) == split {
			continue
		}
		return fault.New(fault.BadData, "several_splits",
			"the folder holds shards of several splits, such as %s and %s",
			fault.Quote(first.Path), fault.Quote(other.Path)).
			WithHint(`name the shards of one split, as in "files": %q`, r.patternFor(found.files))
	}
	r.Format = found.format
	r.teller = first.Path
	if len(found.sideFiles) > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("files that are no %s shards are left out: %s",
			found.format.Name(), r.Selection.Show(found.sideFiles)))
	}
	return nil
}

// splitOf is the last word in a path that names a split, or "".
func splitOf(name string) string {
	for _, part := range slices.Backward(strings.Split(name, "/")) {
		if match := splitWords.FindStringSubmatch(part); match != nil {
			return strings.ToLower(match[1])
		}
	}
	return ""
}

// patternFor matches one of the files, for training if there is such a one, and the like of it in its folder.
func (r *Request) patternFor(files []storage.Row) string {
	trains := func(row storage.Row) bool { return strings.HasPrefix(splitOf(r.Selection.Path(row)), "train") }
	name := r.Selection.Path(files[max(slices.IndexFunc(files, trains), 0)])
	folder, base := path.Split(name)
	family := familyOf(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	if word := splitWords.FindStringSubmatchIndex(stem); word != nil && stem != base {
		family = storage.EscapePattern(stem[:word[3]]) + family
	}
	return storage.EscapePattern(folder) + family
}

// suggestShards gives a hint that works to an error about side files that the patterns themselves matched.
func (r *Request) suggestShards(ctx context.Context, err error) error {
	e, ok := errors.AsType[*fault.Error](err)
	if !ok || !slices.Contains([]string{"unknown_format", "mixed_formats", "wrong_format"}, e.Code) {
		return err
	}
	found, findErr := r.findShards(ctx)
	if findErr != nil || len(found.files) == 0 || len(found.sideFiles) == 0 {
		return err
	}
	return e.WithHint(`name only the %s shards, as in "files": %q`, found.format.Name(), r.patternFor(found.files))
}

func (r *Request) noRecords(found shards) error {
	code, expected := "no_images", "images or shards"
	if r.Options.Format != "" {
		code, expected = "wrong_format", r.Options.Format+" shards"
	}
	err := fault.New(fault.BadData, code, "expected %s in %s, and found only these files: %s",
		expected, fault.List(r.Selection.Patterns()), r.Selection.Show(found.sideFiles))
	if len(found.sideFiles) == 0 {
		return err.WithHint(`check the path in "files"`)
	}
	largest := slices.MaxFunc(found.sideFiles, func(a, b storage.Row) int {
		return cmp.Compare(r.Selection.Size(a), r.Selection.Size(b))
	})
	alike := slices.DeleteFunc(found.sideFiles, func(row storage.Row) bool {
		return familyOf(r.Selection.Name(row)) != familyOf(r.Selection.Name(largest))
	})
	return err.WithHint(`for a table give a pattern, as in "files": %q, and no "format"`, r.patternFor(alike))
}

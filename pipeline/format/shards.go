package format

import (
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
	// content is that of the first shard. Shards outrank those of a less certain format, as tars do their metadata.
	content
	files, sideFiles []storage.Row
	// unreadable is the error for the first side file that is a dataset in a format that is not read.
	unreadable error
}

func (r *Request) findShards(ctx context.Context) (found shards, err error) {
	families := map[string]content{}
	tries := map[string]int{}
	for row := range r.Selection.All() {
		family := familyOf(r.Selection.Name(row))
		if families[family].format != nil || tries[family] == filesTried || r.Selection.Size(row) == 0 {
			continue
		}
		tries[family]++
		file, err := r.contentOf(ctx, row)
		if err != nil {
			return found, err
		}
		if file.remedy != "" && found.unreadable == nil && r.Options.Format == "" {
			found.unreadable = r.Library.unreadable(file).At(fault.Place{File: r.Selection.Path(row)})
		}
		if !r.isShard(r.Selection.Name(row), file) {
			continue
		}
		families[family] = file
		if file.Certainty > found.Certainty {
			found.content = file
		}
	}
	return found, r.sortOut(&found, families)
}

// sortOut tells the shards from the side files.
func (r *Request) sortOut(found *shards, families map[string]content) error {
	for row := range r.Selection.All() {
		file := families[familyOf(r.Selection.Name(row))]
		switch {
		case file.format == nil, file.format != found.format && file.Certainty < found.Certainty:
			found.sideFiles = append(found.sideFiles, row)
		case file.format == found.format:
			found.files = append(found.files, row)
		default:
			return fault.New(fault.BadData, "mixed_formats", "the folder holds shards of the formats %s and %s",
				found.format.Name(), file.format.Name()).WithHint(`set "format" to one of those, or narrow "files"`)
		}
	}
	return nil
}

func (r *Request) contentOf(ctx context.Context, row storage.Row) (content, error) {
	info, err := r.Selection.Stat(row)
	if err != nil {
		return content{}, err
	}
	head, _, err := r.Peek(ctx, r.Tree.Blob(info))
	if err != nil {
		return content{}, InFile(err, info)
	}
	return r.identify(head), nil
}

// isShard goes by the name for text: nothing else tells records from the notes beside them.
func (r *Request) isShard(name string, file content) bool {
	if file.format == nil || picksFiles(file.format) || r.Options.Format != "" && file.format != r.Format {
		return false
	}
	return file.sure() || slices.ContainsFunc(file.Extensions, func(end string) bool {
		return strings.HasSuffix(name, end) || strings.HasSuffix(PlainName(name), end)
	})
}

// compressionExtension is the end of a name that says how the file is compressed, or "".
func compressionExtension(name string) string {
	extension := path.Ext(name)
	if extension == ".gz" || extension == ".zst" || extension == ".zstd" {
		return extension
	}
	return ""
}

// familyOf is a pattern for a file's extension, with any before a compression's, or else for its whole name.
func familyOf(name string) string {
	base := path.Base(name)
	extension := path.Ext(base)
	if extension == "" {
		return anyDigits(base)
	}
	if compressionExtension(base) != "" {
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
	split := SplitOf(first.Path)
	for _, other := range r.Files {
		if SplitOf(other.Path) == split {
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

// SplitOf is the last word in a path that names a split, or "".
func SplitOf(name string) string {
	for _, part := range slices.Backward(strings.Split(name, "/")) {
		if match := splitWords.FindStringSubmatch(part); match != nil {
			return strings.ToLower(match[1])
		}
	}
	return ""
}

// patternFor matches one of the files, for training if there is such a one, and the like of it in its folder.
func (r *Request) patternFor(files []storage.Row) string {
	trains := func(row storage.Row) bool { return strings.HasPrefix(SplitOf(r.Selection.Path(row)), "train") }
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
	alike, _ := r.likeLargest(found.sideFiles)
	return err.WithHint(`for a table give a pattern, as in "files": %q, and no "format"`, r.patternFor(alike))
}

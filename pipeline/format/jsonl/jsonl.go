// Package jsonl reads JSON objects as records: one on each line, or all in one array.
package jsonl

import (
	"bytes"
	"context"
	"io"
	"path"
	"regexp"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
)

var (
	// opening takes a single quote too, so that printed Python dicts are refused as JSON and not read as a table.
	opening = regexp.MustCompile(`^(\[\s*)?\{\s*["']|^\[\s*\{\s*\}|^\[\s*\]$`)
	// A plain .json file in a folder is as a rule a description of the data.
	extensions = []string{".jsonl", ".ndjson", ".jsonlines", ".json.gz", ".json.zst"}
)

// Format makes a row of each object. A file's Meta is its outline.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "jsonl" }

// Recognize implements format.Format.
func (Format) Recognize(head []byte) format.Match {
	if !format.IsText(head) {
		return format.Match{}
	}
	text, _, _ := transform.Bytes(toUTF8(), head) // What is no text is replaced.
	text = jsonvalue.Trim(text)
	if opening.Match(text) || mostLinesAreObjects(text) {
		return format.Match{Certainty: format.Likely, What: "JSON", Extensions: extensions}
	}
	return format.Match{Certainty: format.Possible, What: "text"}
}

func mostLinesAreObjects(text []byte) bool {
	var objects, others int
	for line := range bytes.Lines(text) {
		cut := !bytes.HasSuffix(line, []byte("\n"))
		line = jsonvalue.Trim(line)
		size, _ := jsonvalue.Measure(line)
		switch {
		case len(line) == 0:
		case line[0] == '{' && size == len(line), cut && size == jsonvalue.Cut && opening.Match(line):
			objects++
		default:
			others++
		}
	}
	return objects >= max(others, 1)
}

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	return rowfile.Open(ctx, r, f)
}

// Version implements rowfile.Format.
func (Format) Version() int { return 1 }

// Index implements rowfile.Format.
func (Format) Index(ctx context.Context, x *rowfile.Indexer) error {
	if err := recode(ctx, x.File); err != nil {
		return err
	}
	found, err := scan(ctx, x)
	if err != nil {
		return err
	}
	x.Meta, err = msgpack.Marshal(found)
	return err
}

// Restore implements rowfile.Restorer.
func (Format) Restore(ctx context.Context, f *rowfile.File, _ *format.Options) error {
	if err := recode(ctx, f); err != nil {
		return err
	}
	found := new(outline)
	f.Parsed = found
	return msgpack.Unmarshal(f.Meta, found)
}

func toUTF8() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// recode makes f's content UTF-8 if it has the mark of UTF-16, as Windows PowerShell writes it.
func recode(ctx context.Context, f *rowfile.File) error {
	head, err := format.ReadHead(ctx, f.Content, 2)
	if err != nil || string(head) != "\xff\xfe" && string(head) != "\xfe\xff" {
		return err
	}
	return f.Derive(ctx, "recoded by its mark", func(dst io.Writer, src io.Reader) error {
		_, err := io.Copy(dst, transform.NewReader(src, toUTF8()))
		return err
	})
}

// Assemble implements rowfile.Format.
func (Format) Assemble(_ context.Context, d *rowfile.Dataset) (rowfile.Assembly, error) {
	if isOneDocument(d) {
		return rowfile.Assembly{}, fault.New(fault.BadData, "unknown_format",
			"expected a JSON object on each line, or an array of objects, but the file is one JSON object").
			WithHint(`write its records one to a line, as pandas does with to_json(orient="records", lines=True); ` +
				`if it is one record, set "format": "jsonl"`).At(fault.Place{File: d.Files[0].Info.Path})
	}
	files := filesOf(d)
	hasImages := slices.ContainsFunc(files, func(f file) bool { return f.images != nil })
	return rowfile.Assembly{
		Schema: record.Schema{NamesFiles: true, HasFiles: hasImages},
		NewParser: func(keys []spec.Key, _ []bool) (rowfile.Parser, error) {
			paths, err := format.NamesOf(keys, "JSON")
			return &parser{paths: paths, files: files, limits: &d.Limits}, err
		},
	}, nil
}

// isOneDocument is true for a file whose records, if it has any, lie somewhere inside its only object.
func isOneDocument(d *rowfile.Dataset) bool {
	if len(d.Files) != 1 || d.Rows() != 1 || d.Options.Format != "" {
		return false
	}
	f := d.Files[0]
	name := format.PlainName(f.Info.Path)
	return f.Parsed.(*outline).Layout != inArray && !slices.Contains(extensions, path.Ext(name))
}

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"batchwell/api/wire"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/spec"
)

var specStart = regexp.MustCompile(`^\s*\{\s*"`)

type inspectCommand struct {
	Files []string `arg:"" name:"file" sep:"none" help:"Files, folders or globs; or a spec, as JSON or -."`
	engineFlags
}

func (*inspectCommand) Help() string { return pathsHelp }

func (c *inspectCommand) Run(ctx context.Context, terminal console) error {
	body, err := c.read(terminal.in)
	if err != nil {
		return err
	}
	return c.runOffline(body, func(e *engine, s *spec.Spec, in scope) error {
		inspect := func(ctx context.Context) (*infer.Report, error) { return e.Inspect(ctx, s) }
		report, err := whenIndexed(ctx, terminal.err, inspect)
		if err != nil {
			return err
		}
		if in.widens && lacksImages(report) {
			return fault.New(fault.Forbidden, "outside", "the images may be outside the current folder")
		}
		mapPaths(report.Spec, in.shown)
		if err := printFindings(terminal.err, report); err != nil {
			return err
		}
		warn(terminal.err, report.Warnings)
		line, err := wire.Marshal(report.Spec)
		if err != nil {
			return err
		}
		text, err := layOut(line, "")
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(terminal.out, text)
		return err
	})
}

// read gives the spec to start from. Some files need more than their names, as flat tokens do.
func (c *inspectCommand) read(in io.Reader) ([]byte, error) {
	if len(c.Files) == 1 && c.Files[0] == "-" {
		return io.ReadAll(in)
	}
	// A glob may begin with a brace too, but has no quoted key after it.
	if len(c.Files) == 1 && specStart.MatchString(c.Files[0]) {
		return []byte(c.Files[0]), nil
	}
	return json.Marshal(spec.Spec{Files: c.Files})
}

// lacksImages is true if a column names images that were not found.
func lacksImages(report *infer.Report) bool {
	for _, finding := range report.Features {
		if finding.Kind == infer.KindImageNames {
			return true
		}
	}
	return false
}

// layOut gives each key of a spec a line, and each feature too. json.Indent would give each number one.
func layOut(object []byte, indent string) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, err := decoder.Token()
	var lines []string
	for err == nil && decoder.More() {
		before := decoder.InputOffset()
		key, _ := decoder.Token() // If this fails, so does Decode.
		quoted := bytes.TrimPrefix(object[before:decoder.InputOffset()], []byte(","))
		var value json.RawMessage
		err = decoder.Decode(&value)
		text := string(value)
		if err == nil && key == "features" && indent == "" {
			text, err = layOut(value, "  ")
		}
		lines = append(lines, fmt.Sprintf("%s  %s: %s", indent, quoted, text))
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n" + indent + "}", err
}

func printFindings(w io.Writer, report *infer.Report) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	files := humanize.Comma(int64(report.Files))
	fmt.Fprintf(table, "format %s, files %s, records %s\n", report.Format, files, humanize.Comma(report.Records))
	for _, name := range slices.Sorted(maps.Keys(report.Features)) {
		f := report.Features[name]
		remarked := strings.Join(remarks(f), "; ")
		fmt.Fprintf(table, "  %s\t%s\t%s %s\t%s\n", fault.Quote(name), f.Kind, f.DType, f.Shape, remarked)
	}
	return table.Flush()
}

func remarks(f *infer.Finding) (all []string) {
	if f.Range != nil {
		all = append(all, fmt.Sprintf("from %.7g to %.7g", f.Range[0], f.Range[1]))
	}
	if f.Length != nil {
		all = append(all, fmt.Sprintf("length %d to %d", f.Length[0], f.Length[1]))
	}
	if f.Missing > 0 {
		all = append(all, "missing in "+humanize.Comma(f.Missing))
	}
	if f.Images != nil {
		all = append(all, imageRemarks(f.Images)...)
	}
	return append(all, f.Notes...)
}

func imageRemarks(images *infer.Images) []string {
	all := []string{fmt.Sprintf("in a sample of %d, height %d to %d, width %d to %d",
		images.Sampled, images.Height[0], images.Height[1], images.Width[0], images.Width[1])}
	for _, kind := range slices.Sorted(maps.Keys(images.Kinds)) {
		all = append(all, fmt.Sprint(images.Kinds[kind], " ", kind))
	}
	if images.Rotated > 0 {
		all = append(all, fmt.Sprint(images.Rotated, " turned by EXIF"))
	}
	return all
}

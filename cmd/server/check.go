package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"batchwell/pipeline"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

type checkCommand struct {
	Spec string `arg:"" help:"A spec's file, the spec itself, or - for standard input."`
	engineFlags
}

func (*checkCommand) Help() string { return pathsHelp }

func (c *checkCommand) Run(ctx context.Context, terminal console) error {
	body, err := c.read(terminal.in)
	if err != nil {
		return err
	}
	// A task may be run twice, and then meets its first bad records again.
	listed := int64(0)
	return c.runOffline(body, func(e *engine, s *spec.Spec, in scope) error {
		open := func(ctx context.Context) (*pipeline.Dataset, error) { return e.Open(ctx, s) }
		dataset, err := whenIndexed(ctx, terminal.err, open)
		if err != nil {
			return err
		}
		defer dataset.Close()
		warn(terminal.err, dataset.Describe().Warnings)

		bar := meter{w: terminal.err, title: "checking"}
		met := int64(0)
		skipHelps := s.OnError != spec.OnErrorSkip
		summary, err := dataset.Check(ctx, func(event stream.CheckEvent) error {
			if event.Bad == nil {
				bar.show(fault.Progress{Done: event.Done, Total: event.Total})
				return nil
			}
			if event.Bad.Kind == fault.Forbidden && in.widens {
				return event.Bad
			}
			met++
			if met > listed {
				bar.clear()
				listed++
				skipHelps = skipHelps && event.Bad.Skippable
				fmt.Fprintln(terminal.out, in.forUser(*event.Bad))
			}
			return nil
		})
		bar.clear()
		if err != nil {
			return err
		}
		return conclude(terminal.out, summary, skipHelps)
	})
}

func (c *checkCommand) read(in io.Reader) ([]byte, error) {
	switch {
	case c.Spec == "-":
		return io.ReadAll(in)
	case strings.HasPrefix(strings.TrimSpace(c.Spec), "{"):
		return []byte(c.Spec), nil
	}
	return os.ReadFile(c.Spec)
}

func conclude(out io.Writer, summary stream.CheckSummary, skipHelps bool) error {
	verdict := fmt.Sprintf("%s records checked, %s bad", humanize.Comma(summary.Records), humanize.Comma(summary.Bad))
	if summary.Bad > 0 {
		if skipHelps {
			verdict += `: mend them, or leave them out with "on_error": "skip"`
		}
		return errors.New(verdict)
	}
	_, err := fmt.Fprintln(out, verdict)
	return err
}

func warn(w io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(w, "warning:", warning)
	}
}

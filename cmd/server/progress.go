package main

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
)

// whenIndexed asks until the engine has indexed the files, and shows how far it is.
func whenIndexed[T any](ctx context.Context, w io.Writer, ask func(context.Context) (T, error)) (T, error) {
	bar := meter{w: w, title: "indexing"}
	defer bar.clear()
	ctx = keep.WithAsOf(ctx, time.Now())
	for {
		attempt, cancel := context.WithTimeout(ctx, time.Second/2)
		answer, err := ask(attempt)
		cancel()
		if err == nil || fault.From(err).Code != "indexing" || ctx.Err() != nil {
			return answer, err
		}
		if progress := fault.From(err).Progress; progress != nil {
			bar.show(*progress)
		}
	}
}

// meter is a progress bar that appears only on a terminal.
type meter struct {
	w     io.Writer
	title string
	bar   *progressbar.ProgressBar
}

func (m *meter) show(p fault.Progress) {
	if file, ok := m.w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || p.Total <= 0 {
		return
	}
	if m.bar == nil || m.bar.GetMax64() != p.Total {
		m.bar = progressbar.NewOptions64(p.Total,
			progressbar.OptionSetWriter(m.w), progressbar.OptionSetDescription(m.title), progressbar.OptionShowCount(),
			progressbar.OptionShowBytes(p.Unit == "bytes"), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = m.bar.Set64(p.Done) // The bar is decoration.
}

// clear makes way for a line of text.
func (m *meter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}

package main

import (
	"fmt"
	"runtime"

	"batchwell/imaging"
	"batchwell/internal/cpu"
)

type versionCommand struct{}

func (versionCommand) Run(terminal console) error {
	_, err := fmt.Fprintf(terminal.out, "batchwell %s (%s, %s/%s)\ndecoder: %s\ncpu: %s\n",
		version, runtime.Version(), runtime.GOOS, runtime.GOARCH, imaging.DecoderName(), cpu.Chosen.String())
	return err
}

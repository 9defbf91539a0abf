package main

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"batchwell/api"
	"batchwell/examples"
	"batchwell/pipeline/demo"
	"batchwell/pipeline/spec"
)

// makeDemo gives a folder with the demo data. If the state folder cannot take
// it, a temporary one stands in for the state folder.
func (c *serveCommand) makeDemo() (folder string, cleanUp func(), err error) {
	folder = filepath.Join(c.stateDir(), "demo")
	if c.stateDir() != "" && demo.Write(folder) == nil {
		return folder, func() {}, nil
	}
	c.StateDir, err = os.MkdirTemp("", "batchwell-")
	if err != nil {
		return "", nil, fmt.Errorf("there is no folder for the demo data; give --data or --state-dir: %w", err)
	}
	folder = filepath.Join(c.StateDir, "demo")
	return folder, func() { os.RemoveAll(c.StateDir) }, demo.Write(folder)
}

// offerDemo registers the example specs, and prints a command that shows a few records of one without images.
func (c *serveCommand) offerDemo(server *api.Server, address net.Addr, out io.Writer) error {
	names, err := fs.Glob(examples.Specs, "*.json")
	if err != nil {
		return err
	}
	var readable string
	for _, name := range names {
		content, err := examples.Specs.ReadFile(name)
		if err != nil {
			return err
		}
		example, err := spec.Parse(content, server.Limits)
		if err == nil {
			err = server.Registry.Hold(example)
		}
		if err != nil {
			return fmt.Errorf("the demo spec %s: %w", name, err)
		}
		if readable == "" && !hasImages(example) {
			readable = example.ID()
		}
	}
	url := localURL(address.String(), c.TLSCert != "")
	curl := fmt.Sprintf("curl %s'%s/v1/datasets/%s/batches?records=0,1,2'", c.curlOptions(), url, readable)
	const offer = "\nServing %d demo datasets at %s; --data DIR serves your own. Try:\n\n  %s\n\n"
	_, err = fmt.Fprintf(out, offer, len(names), url, curl)
	return err
}

func hasImages(s *spec.Spec) bool {
	isImage := func(f *spec.Feature) bool { return f.Kind() == spec.KindImage }
	return s.Features == nil || slices.ContainsFunc(slices.Collect(maps.Values(s.Features)), isImage)
}

func (c *serveCommand) curlOptions() (options string) {
	quoted := func(path string) string {
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	if c.TLSCert != "" {
		options += "--cacert " + quoted(c.TLSCert) + " "
	}
	if c.TokenFile != "" {
		options += `-H "Authorization: Bearer $(cat ` + quoted(c.TokenFile) + `)" `
	}
	return options
}

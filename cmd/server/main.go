// Batchwell serves decoded, batched training data over HTTP.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// version is set by the linker.
var version = "dev"

type commands struct {
	Serve   serveCommand   `cmd:"" help:"Serve batches over HTTP. With no --data, serve generated demo datasets."`
	Inspect inspectCommand `cmd:"" help:"Print a working spec for these files, and what is in them."`
	Check   checkCommand   `cmd:"" help:"Read and decode every record of a spec, and list the bad ones."`
	Health  healthCommand  `cmd:"" help:"Exit 0 if the server on this machine answers."`
	Local   localCommand   `cmd:"" hidden:""`
	Version versionCommand `cmd:"" help:"Print the version, the JPEG decoder and the CPU path in use."`
}

// console is where a command reads and writes.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal stops gently, and a second at once.
	context.AfterFunc(ctx, restoreSignals)

	parser := newParser(ctx, console{os.Stdin, os.Stdout, os.Stderr})
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser.FatalIfErrorf(run(parser, args))
}

func newParser(ctx context.Context, terminal console) *kong.Kong {
	cli := &commands{}
	cli.Serve.Plugins = limitFlags()
	cli.Inspect.Plugins = limitFlags()
	cli.Check.Plugins = limitFlags()
	cli.Local.Plugins = limitFlags()
	return kong.Must(cli,
		kong.Name("batchwell"),
		kong.Description("Batchwell serves decoded, batched training data over HTTP."),
		kong.DefaultEnvars("BATCHWELL"),
		kong.Vars{"default_listen": "127.0.0.1:8080"},
		flagHelp,
		kong.Writers(terminal.out, terminal.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(terminal),
	)
}

func run(parser *kong.Kong, args []string) error {
	command, err := parser.Parse(args)
	if err != nil {
		return err
	}
	return command.Run()
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	_ "net/http/pprof" // Its routes are on http.DefaultServeMux, which only --pprof serves.
	"time"

	"batchwell/api"
	"batchwell/imaging"
	"batchwell/internal/cpu"
)

const noTurbo = "this build has no libjpeg-turbo: JPEGs decode several times slower, and to slightly different pixels"

type serveCommand struct {
	Listen string `default:"${default_listen}" help:"${listen}"`
	engineFlags
	cacheFlags

	TokenFile string   `group:"Access" placeholder:"FILE" help:"${token_file}"`
	TLSCert   string   `group:"Access" name:"tls-cert" and:"tls" placeholder:"FILE" help:"${tls_cert}"`
	TLSKey    string   `group:"Access" name:"tls-key" and:"tls" placeholder:"FILE" help:"${tls_key}"`
	AllowHost []string `group:"Access" placeholder:"NAME" help:"${allow_host}"`

	IdleTimeout  time.Duration `group:"Operations" default:"30m" help:"${idle_timeout}"`
	DrainDelay   time.Duration `group:"Operations" default:"0s" help:"${drain_delay}"`
	DrainTimeout time.Duration `group:"Operations" default:"10s" help:"${drain_timeout}"`
	LogLevel     slog.Level    `group:"Operations" default:"info" help:"${log_level}"`
	Pprof        string        `group:"Operations" placeholder:"ADDRESS" help:"${pprof}"`
}

func (c *serveCommand) Validate() error {
	if c.IdleTimeout < time.Millisecond {
		return errors.New("--idle-timeout must be a positive time, such as 30m")
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, terminal console) error {
	log := slog.New(slog.NewJSONHandler(terminal.err, &slog.HandlerOptions{Level: c.LogLevel}))
	token, err := watchToken(c.TokenFile, log)
	if err != nil {
		return err
	}
	secure, err := watchCertificate(c.TLSCert, c.TLSKey, log)
	if err != nil {
		return err
	}
	listener, err := api.Listen(c.Listen, token != nil)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := c.serveProfiles(ctx, log); err != nil {
		return err
	}

	roots := c.roots()
	isDemo := len(roots) == 0
	if isDemo {
		folder, cleanUp, err := c.makeDemo()
		if err != nil {
			return err
		}
		defer cleanUp()
		roots = []string{folder}
	}
	e, err := c.start(roots, c.cacheFlags)
	if err != nil {
		return err
	}
	defer e.Close()
	server := e.newServer(e.config.State, api.Config{
		Log:          log,
		Token:        token,
		AllowedHosts: c.AllowHost,
		IdleTimeout:  c.IdleTimeout,
		DrainDelay:   c.DrainDelay,
		DrainTimeout: c.DrainTimeout,
	})
	c.logStart(log, e, listener.Addr())
	if isDemo {
		if err := c.offerDemo(server, listener.Addr(), terminal.out); err != nil {
			return err
		}
	}
	return server.Serve(ctx, listener, secure)
}

func (c *serveCommand) logStart(log *slog.Logger, e *engine, address net.Addr) {
	log.Info("listening", "address", address.String(), "url", localURL(address.String(), c.TLSCert != ""),
		"version", version, "decoder", imaging.DecoderName(), "cpu", cpu.Chosen.String(), "workers", e.config.Workers,
		"memory_limit", e.config.MemoryLimit, "cache_size", e.config.CacheSize, "state_dir", c.stateDir())
	if !imaging.HasTurbo {
		log.Warn(noTurbo)
	}
}

func (c *serveCommand) serveProfiles(ctx context.Context, log *slog.Logger) error {
	if c.Pprof == "" {
		return nil
	}
	address, err := net.ResolveTCPAddr("tcp", c.Pprof)
	if err != nil || !address.IP.IsLoopback() {
		return fmt.Errorf("--pprof %s: profiles take no token, so give a loopback address like 127.0.0.1:6060", c.Pprof)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("--pprof: %w", err)
	}
	server := &http.Server{Handler: http.DefaultServeMux, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	log.Info("serving profiles", "pprof", listener.Addr().String())
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("profiles are no longer served", "error", err)
		}
	}()
	return nil
}

package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"batchwell/api"
	"batchwell/imaging"
	"batchwell/pipeline/state"
)

// localCommand is the private server that Python's Loader.local starts. Its
// standard input is a listening Unix socket, in a folder of the user's own. A
// trainer connects, is told the server's address, and stays connected until
// its process ends, whichever way it does. The server ends with the last one.
type localCommand struct {
	engineFlags
	cacheFlags
}

// greeting is the line of JSON that each trainer gets.
type greeting struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Warning is for the trainer's log, since no one watches the server's.
	Warning string `json:"warning,omitempty"`
}

func (c *localCommand) Run(ctx context.Context, terminal console) error {
	trainers, err := net.FileListener(os.Stdin)
	if err != nil {
		return fmt.Errorf("this command is for Python's Loader.local; use batchwell serve: %w", err)
	}
	// The socket refuses latecomers only once every descriptor of it is closed.
	os.Stdin.Close()
	defer trainers.Close()

	listener, err := api.Listen("127.0.0.1:0", true)
	if err != nil {
		return err
	}
	defer listener.Close()
	e, err := c.start(c.roots(), c.cacheFlags)
	if err != nil {
		return err
	}
	defer e.Close()

	token := rand.Text()
	// The registry gets no folder: the specs of this user's other servers name other data.
	nowhere := state.Open("", e.config.Limits.Inflated)
	defer nowhere.Close()
	server := e.newServer(nowhere, api.Config{
		Log:   slog.New(slog.NewJSONHandler(terminal.err, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Token: func() string { return token },
		// A trainer that stops reading for hours, as in a debugger, reconnects at its cursor.
		IdleTimeout:  30 * time.Minute,
		DrainTimeout: time.Second,
	})

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { trainers.Close() })
	hello := greeting{URL: localURL(listener.Addr().String(), false), Token: token}
	if !imaging.HasTurbo {
		hello.Warning = noTurbo + "; install its headers, pkg-config and a C compiler, then Batchwell again"
	}
	go greetTrainers(trainers, hello, stop)
	return server.Serve(ctx, listener, nil)
}

// greetTrainers calls stop when the last trainer has left. One that connects
// after that gets no greeting, and starts another server.
func greetTrainers(trainers net.Listener, hello greeting, stop func()) {
	var present headcount
	for {
		trainer, err := trainers.Accept()
		if err != nil {
			stop()
			return
		}
		if !present.enter() {
			trainer.Close()
			continue
		}
		go func() {
			defer trainer.Close()
			// Either fails only if the trainer has left.
			_ = json.NewEncoder(trainer).Encode(hello)
			_, _ = io.Copy(io.Discard, trainer)
			if present.leave() {
				stop()
			}
		}()
	}
}

// headcount admits no one once it has fallen to zero.
type headcount struct {
	mu      sync.Mutex
	count   int
	emptied bool
}

func (h *headcount) enter() (admitted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.emptied {
		return false
	}
	h.count++
	return true
}

func (h *headcount) leave() (wasLast bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.count--
	h.emptied = h.count == 0
	return h.emptied
}

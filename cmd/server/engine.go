package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/alecthomas/kong"

	"batchwell/api"
	"batchwell/imaging"
	"batchwell/internal/cpu"
	"batchwell/metrics"
	"batchwell/pipeline"
	"batchwell/pipeline/registry"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
)

// indexWait is shorter than the time proxies give a silent server.
const indexWait = 20 * time.Second

// engineFlags are those of every command that reads data.
type engineFlags struct {
	Data           []string `sep:"none" placeholder:"[NAME=]DIR" help:"${data}"`
	StateDir       string   `placeholder:"DIR" help:"${state_dir}"`
	MemoryLimit    size     `placeholder:"SIZE" help:"${memory_limit}"`
	Workers        int      `placeholder:"N" help:"${workers}"`
	S3Endpoint     string   `name:"s3-endpoint" env:"BATCHWELL_S3_ENDPOINT" placeholder:"URL" help:"${s3_endpoint}"`
	S3InstanceRole bool     `name:"s3-instance-role" env:"BATCHWELL_S3_INSTANCE_ROLE" help:"${s3_instance_role}"`
	kong.Plugins
}

// cacheFlags are those of the commands that serve.
type cacheFlags struct {
	CacheSize *size  `placeholder:"SIZE" help:"${cache_size}"`
	CacheDir  string `placeholder:"DIR" help:"${cache_dir}"`
}

// engine is a pipeline.Engine with what it was made of.
type engine struct {
	*pipeline.Engine
	config pipeline.Config
}

// roots gives the --data values.
func (f *engineFlags) roots() []string {
	if len(f.Data) == 1 && f.Data[0] == os.Getenv("BATCHWELL_DATA") {
		return strings.FieldsFunc(f.Data[0], func(r rune) bool { return r == ',' })
	}
	return f.Data
}

// stateDir is "" for a user without a home folder.
func (f *engineFlags) stateDir() string {
	if f.StateDir != "" {
		return f.StateDir
	}
	if states := os.Getenv("XDG_STATE_HOME"); states != "" {
		return filepath.Join(states, "batchwell")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "state", "batchwell")
	}
	return ""
}

// memoryLimit leaves room by default for trainers on the same machine.
func (f *engineFlags) memoryLimit() int64 {
	const ifUnknown = 4 << 30
	if f.MemoryLimit > 0 {
		return int64(f.MemoryLimit)
	}
	machine, _ := memlimit.FromSystem()
	limit := cmp.Or(machine, ifUnknown) / 2
	if cgroup, err := memlimit.FromCgroup(); err == nil && cgroup > 0 {
		limit = min(limit, cgroup/5*4)
	}
	return int64(limit)
}

func (f cacheFlags) sizeUnder(memoryLimit int64) int64 {
	if f.CacheSize == nil {
		return memoryLimit / 4
	}
	return int64(*f.CacheSize)
}

// start makes an engine that reads roots.
func (f *engineFlags) start(roots []string, cache cacheFlags) (*engine, error) {
	if f.Workers < 0 {
		return nil, errors.New("--workers must be at least 1")
	}
	limits, err := limitsFrom(f.Plugins)
	if err != nil {
		return nil, err
	}
	options := storage.Options{Files: limits.Files, InstanceRole: f.S3InstanceRole, Endpoint: f.S3Endpoint}
	tree, err := storage.Open(roots, options)
	if err != nil {
		return nil, err
	}
	e := &engine{config: pipeline.Config{
		Tree:        tree,
		State:       state.Open(f.stateDir(), limits.Inflated),
		Limits:      limits,
		Workers:     cmp.Or(f.Workers, runtime.GOMAXPROCS(0)),
		MemoryLimit: f.memoryLimit(),
		CacheSize:   cache.sizeUnder(f.memoryLimit()),
		CacheDir:    cache.CacheDir,
		Metrics:     metrics.New(),
	}}
	e.Engine, err = pipeline.New(e.config)
	if err != nil {
		tree.Close()
		return nil, err
	}
	return e, nil
}

// newServer completes config with the engine's parts, and the specs registered in dir.
func (e *engine) newServer(dir *state.Dir, config api.Config) *api.Server {
	specs, problems := registry.Open(dir, e.config.Limits.Datasets)
	for _, problem := range problems {
		config.Log.Warn("a registered dataset is left out", "error", problem)
	}
	e.config.Metrics.Watch(e.Stats)
	e.config.Metrics.SetBuild(version, imaging.DecoderName(), cpu.Chosen.String())
	config.Engine = e.Engine
	config.Registry = specs
	config.Metrics = e.config.Metrics
	config.Limits = e.config.Limits
	config.IndexWait = indexWait
	return api.New(config)
}

func (e *engine) Close() {
	e.Engine.Close()
	e.config.Tree.Close()
}

package format

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// RemoteConcurrency is how many requests to an object store one piece of work makes at once. They mostly wait.
const RemoteConcurrency = 32

// Library opens sources. It is safe for concurrent use.
type Library struct {
	Config
	formats []Format
	sources *keep.Map[sourceKey, opened]
	// localTurns and remoteTurns bound the files being indexed at once.
	localTurns, remoteTurns chan struct{}
}

type sourceKey struct{ selection, format, given, options string }

// NewLibrary makes a Library of these formats.
func NewLibrary(formats []Format, config Config) *Library {
	config.Workers = max(config.Workers, 1)
	return &Library{
		Config:      config,
		formats:     formats,
		sources:     keep.NewMap[sourceKey, opened](config.Keep),
		localTurns:  make(chan struct{}, config.Workers),
		remoteTurns: make(chan struct{}, RemoteConcurrency),
	}
}

// Open reads the files as the spec says, or shares the source that another spec opened. Indexing
// outlives ctx: if its deadline comes first, the error has the code "indexing" and the progress.
func (l *Library) Open(ctx context.Context, files *listing.Selection, s *spec.Spec) (record.Source, error) {
	if err := l.Check(s); err != nil {
		return nil, err
	}
	options := optionsOf(s)
	key := sourceKey{files.Key(), options.Format, strings.Join(options.given, " "), options.Text()}
	build := func(ctx context.Context, b *keep.Build) (opened, error) {
		kept, err := files.KeepFor(b)
		if err != nil {
			return opened{}, err
		}
		return (&Request{Library: l, Build: b, Options: options, Selection: kept, Lister: kept.Lister()}).open(ctx)
	}
	hold, err := l.sources.Get(ctx, key, build)
	if err == nil && Outdated(ctx, &hold.Value) {
		hold.Discard()
		hold, err = l.sources.Get(ctx, key, build)
	}
	if err != nil {
		return nil, err
	}
	source := hold.Value
	source.release = hold.Release
	return &source, nil
}

func (r *Request) open(ctx context.Context) (opened, error) {
	if err := r.choose(ctx); err != nil {
		return opened{}, err
	}
	name := r.Format.Name()
	source, err := r.Format.Open(ctx, r)
	// Sources that nobody uses may hold the copies that fill the state folder.
	if err != nil && fault.From(err).Kind == fault.NoSpace && r.Keep.Sweep(0) {
		source, err = r.Format.Open(ctx, r)
	}
	if err != nil {
		return opened{}, r.suggestShards(ctx, err)
	}
	r.Build.OnClose(source.Close)
	for _, key := range r.Options.unusedBy(name) {
		r.warnings = append(r.warnings, fmt.Sprintf(`the %q options have no effect on the format %s`, key, name))
	}
	description := source.Describe()
	description.Format = name
	description.Repeated = cmp.Or(r.repeated, description.Repeated)
	description.Warnings = slices.Concat(r.warnings, description.Warnings)
	return opened{Source: source, description: description, lister: r.Lister, neighbours: r.neighbours}, nil
}

// opened is one caller's hold on a shared source.
type opened struct {
	record.Source
	description record.Description
	lister      *listing.Lister
	neighbours  neighbours
	release     func()
}

func (o *opened) Describe() record.Description { return o.description }

func (o *opened) Close() { o.release() }

// Prepare implements record.Preparer.
func (o *opened) Prepare(ctx context.Context, keys []spec.Key) error {
	var all []spec.Key
	for _, key := range keys {
		all = append(all, alternativesOf(key, o.Schema())...)
	}
	return record.Prepare(ctx, o.Source, all)
}

// TakeTurn waits until one more file may be indexed.
func (l *Library) TakeTurn(ctx context.Context, remote bool) (done func(), err error) {
	turns := l.localTurns
	if remote {
		turns = l.remoteTurns
	}
	select {
	case turns <- struct{}{}:
		return func() { <-turns }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *Library) named(name string) Format {
	for _, f := range l.formats {
		if f.Name() == name {
			return f
		}
	}
	return nil
}

func (l *Library) fallback() Format {
	for _, f := range l.formats {
		if _, ok := f.(Fallback); ok {
			return f
		}
	}
	return l.formats[0]
}

func (l *Library) names() []string {
	names := make([]string, len(l.formats))
	for i, f := range l.formats {
		names[i] = f.Name()
	}
	return names
}

func (l *Library) expected() string { return "one of the formats " + strings.Join(l.names(), ", ") }

package spec

import (
	"cmp"
	"maps"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

const (
	maxSize    = 1<<31 - 1
	maxSources = 1 << 16
)

// Complete validates the spec and fills in defaults. It can run again after
// features or their dtypes have been inferred.
func (s *Spec) Complete(limits limit.Set) error {
	c := &checker{limits: limits}
	if s.Mix == nil {
		c.patterns("files", s.Files)
		c.csv(s.CSV)
		c.tokens(s)
		c.split(s)
	}
	c.epochSize(s)
	c.onError(s)
	c.features(s)
	c.batch(s)
	if s.Mix != nil {
		c.mix(s)
	}
	return c.err
}

// Names lists the features in the order they are served.
func (s *Spec) Names() []string { return slices.Sorted(maps.Keys(s.Features)) }

// Keys lists every feature's sources, in the order of Names.
func (s *Spec) Keys() (keys []Key) {
	for _, name := range s.Names() {
		keys = append(keys, s.Features[name].From...)
	}
	return keys
}

// checker keeps the first rule that a spec breaks.
type checker struct {
	limits  limit.Set
	feature string
	err     error
}

// require reports whether ok holds, and records the broken rule if not.
func (c *checker) require(ok bool, path, rule, hint string) bool {
	if !ok {
		c.fail(invalid(path, "%s", rule).WithHint("%s", hint))
	}
	return ok
}

func (c *checker) fail(err error) {
	if c.err == nil && err != nil {
		c.err = fault.From(err).At(fault.Place{Feature: c.feature})
	}
}

// choose checks that *value is one of the choices, of which the first is the default.
func (c *checker) choose(path string, value *string, choices ...string) {
	*value = cmp.Or(*value, choices[0])
	if !slices.Contains(choices, *value) {
		c.fail(invalid(path, "must be one of %s, not %s", fault.List(choices), fault.Quote(*value)).
			WithHint("%s", fault.DidYouMean(*value, choices, "use one of those")))
	}
}

func (c *checker) patterns(path string, patterns []string) {
	c.require(len(patterns) > 0 && !slices.Contains(patterns, ""), path,
		"must name at least one file, and no name may be empty",
		`give a path or glob inside a data folder, such as "files": "train/*.tfrecord"`)
	c.fail(c.limits.Files.Check(int64(len(patterns))))
}

func (c *checker) onError(s *Spec) {
	c.choose("on_error", &s.OnError, OnErrorFail, OnErrorSkip)
	if s.MaxSkipped != nil {
		c.require(*s.MaxSkipped >= 0, "max_skipped", "cannot be negative",
			"give the number of bad records to allow in an epoch")
		c.require(s.OnError == OnErrorSkip, "max_skipped", `applies only with "on_error": "skip"`,
			`add "on_error": "skip"`)
	}
}

func (c *checker) features(s *Spec) {
	if s.Features == nil {
		return
	}
	c.require(len(s.Features) > 0, "features", "is empty",
		`name a feature, or leave "features" out to have them inferred`)
	c.fail(c.limits.Features.Check(int64(len(s.Features))))
	sources := 0
	for _, name := range s.Names() {
		c.feature = name
		c.require(name != "", "features", "has an empty name", "name each feature")
		c.oneFeature("features."+name, s.Features[name])
		sources += len(s.Features[name].From)
	}
	for _, name := range s.Names() {
		c.feature = name
		f := s.Features[name]
		f.rules().checkLinks(c, "features."+name, s)
		c.padSide("features."+name, f, s.Batch.Mode)
	}
	c.feature = ""
	c.require(sources <= maxSources, "features", `have more than 65,536 "from" sources in all`,
		"store wide rows as one list or as raw bytes")
}

// lookUp returns the feature that the value at path names, or nil.
func (c *checker) lookUp(path, name string, s *Spec) *Feature {
	feature := s.Features[name]
	if feature == nil {
		c.fail(invalid(path, "must name a feature, not %s; the features are %s",
			fault.Quote(name), fault.List(s.Names())).
			WithHint("%s", fault.DidYouMean(name, s.Names(), "use one of those, or add the feature")))
	}
	return feature
}

package api

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"batchwell/api/wire"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
)

// parameters has a parser for each query parameter that a route takes. A
// parser that refuses its text returns what it expected.
type parameters map[string]func(text string) (expected string)

func invalidParameter(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "invalid_parameter", format, args...)
}

// parseQuery is strict: a misspelt "shuffle" must not pass for its default.
func (c *call) parseQuery(known parameters) error {
	query, err := url.ParseQuery(c.request.URL.RawQuery)
	if err != nil {
		return invalidParameter("the query is malformed: %v", err).
			WithHint("join name=value pairs with &, and percent-encode the values")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		parse := known[name]
		values := query[name]
		if parse == nil {
			return known.unknown(name)
		}
		if len(values) > 1 {
			return invalidParameter("%s is given %d times", name, len(values)).WithHint("give it once")
		}
		if expected := parse(values[0]); expected != "" {
			return invalidParameter("%s must be %s, and is %s", name, expected, fault.Quote(values[0])).
				WithHint("correct %s, or leave it out for its default", name)
		}
	}
	return nil
}

func (known parameters) unknown(name string) error {
	names := slices.Sorted(maps.Keys(known))
	const detail = "%s is not a parameter of this route, which takes %s"
	refusal := invalidParameter(detail, fault.Quote(name), fault.List(names))
	switch {
	case len(names) == 0:
		return refusal.WithHint("leave it out")
	case known["shuffle"] != nil && (name == "size" || strings.HasPrefix(name, "batch")):
		return refusal.WithHint(`the batch size belongs in the spec, as "batch": {"size": 32}; ` +
			"limit is the number of batches")
	}
	return refusal.WithHint("%s", fault.DidYouMean(name, names, "use one of those, or leave it out"))
}

// streamParameters are those that choose batches.
func streamParameters(p *order.Params) parameters {
	*p = order.Params{Shards: 1, Stride: 1}
	return parameters{
		"shuffle": optional(&p.Shuffle, boolean),
		"seed":    optional(&p.Seed, integer),
		"epoch":   optional(&p.Epoch, integer),
		"epochs":  optional(&p.Epochs, integer),
		"shard":   integer(&p.Shard),
		"shards":  integer(&p.Shards),
		"start":   integer(&p.Start),
		"stride":  integer(&p.Stride),
		"limit":   optional(&p.Limit, integer),
		"cursor":  text(&p.Cursor),
		"records": integers(&p.Records),
	}
}

// withFormat adds the parameter "format", whose default comes from the Accept header.
func (known parameters) withFormat(c *call, format *wire.Format) parameters {
	*format = preferredFormat(c.request)
	known["format"] = func(text string) string {
		for _, candidate := range []wire.Format{wire.JSON, wire.Msgpack} {
			if candidate.Name == text {
				*format = candidate
				return ""
			}
		}
		return "json or msgpack"
	}
	return known
}

func optional[T any](dst **T, parser func(*T) func(string) string) func(string) string {
	return func(text string) string {
		*dst = new(T)
		return parser(*dst)(text)
	}
}

func text(dst *string) func(string) string {
	return func(text string) string {
		*dst = text
		return ""
	}
}

// boolean takes a bare name for true.
func boolean(dst *bool) func(string) string {
	return func(text string) string {
		value, err := strconv.ParseBool(cmp.Or(text, "true"))
		if err != nil {
			return "true or false"
		}
		*dst = value
		return ""
	}
}

func integer(dst *int64) func(string) string {
	return func(text string) string {
		value, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return "a whole number that fits int64"
		}
		*dst = value
		return ""
	}
}

func integers(dst *[]int64) func(string) string {
	return func(text string) string {
		for item := range strings.SplitSeq(text, ",") {
			var value int64
			if integer(&value)(strings.TrimSpace(item)) != "" {
				return "whole numbers separated by commas"
			}
			*dst = append(*dst, value)
		}
		return ""
	}
}

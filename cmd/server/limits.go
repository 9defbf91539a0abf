package main

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"batchwell/pipeline/limit"
)

// size is a number of bytes, written as 4GiB, 500MB or 1024.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes > math.MaxInt64/2 {
		return fmt.Errorf("expected a size such as 512MiB or 4GiB, found %q", text)
	}
	*s = size(bytes)
	return nil
}

// limitFlags makes a flag for each limit, in the order of limit.Set.All.
func limitFlags() kong.Plugins {
	var flags kong.Plugins
	defaults := limit.Defaults()
	for _, l := range defaults.All() {
		kind := reflect.TypeFor[int64]()
		value := strconv.FormatInt(l.Max, 10)
		if l.Bytes {
			kind = reflect.TypeFor[size]()
			value = strings.ReplaceAll(strings.Replace(l.Format(l.Max), ".0 ", "", 1), " ", "")
		}
		tag := fmt.Sprintf(`name:%q default:%q help:%q group:"Limits"`, l.Flag, value, "Limit on "+l.What)
		holder := reflect.StructOf([]reflect.StructField{{Name: "Max", Type: kind, Tag: reflect.StructTag(tag)}})
		flags = append(flags, reflect.New(holder).Interface())
	}
	return flags
}

// limitsFrom reads the flags that limitFlags made.
func limitsFrom(flags kong.Plugins) (limit.Set, error) {
	limits := limit.Defaults()
	for i, l := range limits.All() {
		l.Max = reflect.ValueOf(flags[i]).Elem().Field(0).Int()
		if l.Max < 1 {
			return limits, fmt.Errorf("--%s must be at least 1", l.Flag)
		}
	}
	return limits, nil
}

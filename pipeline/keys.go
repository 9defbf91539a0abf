package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/agnivade/levenshtein"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// checkKeys catches misspelt keys, which would otherwise be served as defaults
// or empty lists for ever. A table knows its columns; other records must be asked.
func (c *compiler) checkKeys() error {
	if _, err := c.plan.Source.NewReader(c.plan.Features.Keys, nil); err != nil {
		return err
	}
	if c.plan.Source.Schema().Fields != nil {
		return nil
	}
	present := c.firstKeys()
	unused := slices.DeleteFunc(slices.Clone(present), func(name string) bool { return slices.Contains(c.plan.Features.Keys, spec.Named(name)) })
	for _, name := range c.plan.Spec.Names() {
		f := c.plan.Spec.Features[name]
		list, isList := f.Default.([]any)
		meantEmpty := isList && len(list) == 0
		failsAnyway := f.Default == nil && !f.Shape.Varies()
		for _, key := range f.From {
			if meantEmpty || failsAnyway || len(present) == 0 || slices.Contains(present, key.Name) {
				continue
			}
			if err := c.checkAbsentKey(name, key, present, fault.Nearest(key.Name, unused)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *compiler) checkAbsentKey(name string, key spec.Key, present []string, nearest string) error {
	if !isTypingError(key.Name, nearest) {
		c.plan.Warnings = append(c.plan.Warnings, fmt.Sprintf("the first record has no key %v, so %s is empty or has its default there; its keys are %s", key, fault.Quote(name), fault.List(present)))
		return nil
	}
	var found atomic.Bool
	err := c.scanner.Values(c.ctx, c.plan.Source, []spec.Key{key}, func() func(int64, []record.Value) error {
		return func(_ int64, values []record.Value) error {
			if values != nil && values[0].Kind != record.Missing {
				found.Store(true)
				return stream.ErrEnough
			}
			return nil
		}
	})
	if err != nil || found.Load() {
		return err
	}
	return fault.New(fault.BadData, "missing_key", "no record has the key %v; the first has %s", key, fault.List(present)).
		WithHint(`did you mean "from": %s? If empty lists are what you want, add "default": []`, fault.Quote(nearest)).At(fault.Place{Feature: name})
}

// isTypingError is true for "lables" or "labels" where a record has "label" or "image/class/label".
func isTypingError(wanted, present string) bool {
	const shortest, longest, mostEdits = 4, 256, 2
	if min(len(wanted), len(present)) < shortest || max(len(wanted), len(present)) > longest {
		return false
	}
	wanted, present = strings.ToLower(wanted), strings.ToLower(present)
	return levenshtein.ComputeDistance(wanted, present) <= mostEdits || strings.HasSuffix(present, "/"+strings.TrimSuffix(wanted, "s"))
}

// firstKeys lists the keys of the first record, or nothing if it cannot be read.
func (c *compiler) firstKeys() (names []string) {
	if c.plan.Source.Len() == 0 {
		return nil
	}
	buffers := c.engine.resources.Memory.NewArena()
	defer buffers.Close()
	if reader, err := stream.LoadOne(c.ctx, c.plan.Source, 0, buffers); err == nil {
		names = record.KeyNames(reader, 0)
	}
	return names
}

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
	keys := c.plan.Features.Keys
	if _, err := c.plan.Source.NewReader(keys, nil); err != nil {
		return err
	}
	if c.plan.Source.Schema().Fields != nil {
		return nil
	}
	present := c.firstKeys()
	if len(present) == 0 {
		return nil
	}
	unused := slices.DeleteFunc(slices.Clone(present), func(name string) bool {
		return slices.Contains(keys, spec.Named(name))
	})
	for _, name := range c.plan.Spec.Names() {
		f := c.plan.Spec.Features[name]
		list, isList := f.Default.([]any)
		meantEmpty := isList && len(list) == 0
		failsAnyway := f.Default == nil && !f.Shape.Varies()
		if meantEmpty || failsAnyway {
			continue
		}
		for _, key := range f.From {
			if err := c.checkKey(name, key, present, unused); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *compiler) checkKey(feature string, key spec.Key, present, unused []string) error {
	if slices.Contains(present, key.Name) {
		return nil
	}
	meant := slices.IndexFunc(unused, func(name string) bool { return isTypingError(key.Name, name) })
	end := int64(1)
	if meant >= 0 {
		end = c.plan.Source.Len()
	}
	found, err := c.anyHas(key, end)
	switch {
	case err != nil || found:
		return err
	case meant >= 0:
		return fault.New(fault.BadData, "missing_key",
			"no record has the key %v; the first has %s", key, fault.List(present)).
			WithHint(`did you mean "from": %s? If empty lists are what you want, add "default": []`,
				fault.Quote(unused[meant])).
			At(fault.Place{Feature: feature})
	}
	c.plan.Warnings = append(c.plan.Warnings, fmt.Sprintf(
		"the first record has no key %v, so %s is empty or has its default there; its keys are %s",
		key, fault.Quote(feature), fault.List(present)))
	return nil
}

// anyHas reports whether a record before end has a value for key.
func (c *compiler) anyHas(key spec.Key, end int64) (bool, error) {
	var found atomic.Bool
	source := c.plan.Source
	err := c.scanner.RunRange(c.ctx, source, 0, end, func(stream.Scope) (stream.Visitor, error) {
		reader, err := source.NewReader([]spec.Key{key}, nil)
		return stream.Visitor{Reader: reader, Visit: func(loaded int, _ int64) error {
			values, err := stream.ValuesOf(reader, loaded)
			if values != nil && values[0].Kind != record.Missing {
				found.Store(true)
				return stream.ErrEnough
			}
			return err
		}}, err
	})
	return found.Load(), err
}

// isTypingError is true for "lables" or "labels" where a record has "label" or "image/class/label".
func isTypingError(wanted, present string) bool {
	const shortest, longest, mostEdits = 4, 256, 2
	if min(len(wanted), len(present)) < shortest || max(len(wanted), len(present)) > longest {
		return false
	}
	wanted = strings.ToLower(wanted)
	present = strings.ToLower(present)
	lacksPrefix := strings.HasSuffix(present, "/"+strings.TrimSuffix(wanted, "s"))
	return lacksPrefix || levenshtein.ComputeDistance(wanted, present) <= mostEdits
}

// firstKeys lists the keys of the first record, or nothing if it cannot be read.
func (c *compiler) firstKeys() []string {
	buffers := c.engine.resources.Memory.NewArena()
	defer buffers.Close()
	reader, err := stream.LoadOne(c.ctx, c.plan.Source, 0, buffers)
	if err != nil {
		return nil
	}
	return record.KeyNames(reader, 0)
}

// placed says where a record is, as far as that can be found out.
func (c *compiler) placed(problem *fault.Error, number int64) error {
	buffers := c.engine.resources.Memory.NewArena()
	defer buffers.Close()
	return c.plan.Locate(c.ctx, problem.At(fault.Place{Record: &number}), buffers)
}

package pipeline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// class is the records of the split that have one value.
type class struct {
	name    string
	records order.List
}

// balance makes a mix with a part of equal weight for each value of a key, in the order of the values.
func (c *compiler) balance() error {
	const bytesPerRecord, bytesPerClass = 4 + 8, 256
	key := c.plan.Spec.Balance
	if key == nil {
		return nil
	}
	if err := c.account.Charge("balance", bytesPerRecord*c.plan.Order.Records); err != nil {
		return err
	}
	// Class 0 has the records without a value.
	ids := map[uint64]uint32{order.SplitHash(nil): 0}
	classOf := make([]uint32, c.plan.Order.Records)
	c.askHashes(*key, func(number int64, hash uint64) error {
		id, known := ids[hash]
		if !known {
			id = uint32(len(ids))
			ids[hash] = id
		}
		classOf[number] = id
		if known {
			return nil
		}
		if bound := c.engine.config.Limits.Vocabulary; int64(id) > bound.Max {
			bound.What = "the number of values to balance"
			return bound.Exceeded()
		}
		return c.account.Charge("balance", bytesPerClass)
	})
	c.afterColumns = append(c.afterColumns, func() error {
		return c.mixClasses(*key, gatherClasses(c.plan.Order.Unshuffled(), classOf, len(ids)))
	})
	return nil
}

func gatherClasses(records order.Order, classOf []uint32, count int) []class {
	sizes := make([]int, count)
	for number := range order.Each(records) {
		sizes[classOf[number]]++
	}
	classes := make([]class, count)
	for id, size := range sizes {
		classes[id].records = make(order.List, 0, size)
	}
	for number := range order.Each(records) {
		own := &classes[classOf[number]]
		own.records = append(own.records, number)
	}
	return classes
}

func (c *compiler) mixClasses(key spec.Key, classes []class) error {
	classes = slices.DeleteFunc(classes, func(k class) bool { return len(k.records) == 0 })
	if err := c.nameClasses(key, classes); err != nil {
		return err
	}
	var named []class
	for _, k := range classes {
		if k.name != "" {
			named = append(named, k)
		} else if err := c.leaveOutUnclassed(key, k.records); err != nil {
			return err
		}
	}
	if len(named) == 0 {
		return fault.New(fault.BadData, "empty_part", "no record of the split has a value of %v to balance", key).
			WithHint(`check "balance", "split" and "where"`)
	}
	slices.SortFunc(named, func(a, b class) int { return compareNames(a.name, b.name) })
	mix := new(order.Mix)
	var names []string
	for _, k := range named {
		mix.Parts = append(mix.Parts, order.Part{Records: k.records, Weight: 1, Lengths: c.plan.Order.Lengths})
		names = append(names, k.name)
	}
	c.parts = completeMix(mix, c.plan.Spec.EpochSize, names)
	c.plan.Order.Mix = mix
	c.plan.Order.Fingerprint = fingerprintWith(c.plan.Order.Fingerprint, nil, &key)
	return nil
}

func (c *compiler) leaveOutUnclassed(key spec.Key, records order.List) error {
	if c.plan.Spec.OnError == spec.OnErrorSkip {
		c.plan.Warnings = append(c.plan.Warnings, fmt.Sprintf(
			"%d records have no value of %v to balance, and are left out; the first is record %d",
			len(records), key, records[0]))
		return nil
	}
	problem := fault.New(fault.BadData, "missing_value",
		"balance needs a value of %v, and %d records have none or cannot be read", key, len(records)).
		WithHint(`check the name, or leave them out with "where" or "on_error": "skip"`)
	return c.placed(problem, records[0])
}

// nameClasses reads each class's value from its first record. The name of a missing value is empty.
func (c *compiler) nameClasses(key spec.Key, classes []class) error {
	reader, err := c.plan.Source.NewReader([]spec.Key{key}, nil)
	if err != nil {
		return err
	}
	buffers := c.engine.resources.Memory.NewArena()
	defer buffers.Close()
	for i, k := range classes {
		buffers.Free()
		if err := reader.Load(c.ctx, k.records[:1], buffers); err != nil {
			return err
		}
		values, err := stream.ValuesOf(reader, 0)
		if err != nil {
			return err
		}
		if values == nil || values[0].Len() == 0 {
			continue
		}
		v := &values[0]
		if v.Kind == record.File || v.Len() > 1 && c.plan.Source.Schema().GroupBy == nil {
			return fault.New(fault.BadData, "wrong_count", "balance needs one label a record, and %v is no such value",
				key).
				WithHint("name a source with one value in each record").At(reader.Place(0))
		}
		if v.Kind != record.Text || !v.Notation.MissingString(v.Bytes[0]) {
			classes[i].name = string(appendSplitValue(nil, v))
		}
	}
	return nil
}

// compareNames puts numbers first, by value, and then text.
func compareNames(a, b string) int {
	rank := func(name string) float64 {
		number, err := strconv.ParseFloat(name, 64)
		if err != nil || math.IsNaN(number) {
			return math.Inf(1)
		}
		return number
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

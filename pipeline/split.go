package pipeline

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source"
	"batchwell/pipeline/spec"
)

func (c *compiler) split() (err error) {
	share := c.spec.Split
	if share == nil {
		return nil
	}
	// A subset takes a little over a bit a record.
	if err := c.hold("the split", c.data.Len()/6); err != nil {
		return err
	}
	by := c.spec.SplitBy
	if by == nil && c.data.Schema().Table {
		by = imageColumn(c.spec)
	}
	c.order.Fingerprint = fingerprintWith(c.order.Fingerprint, share, by)
	if by == nil {
		c.order.Subset = order.SplitShare(c.data.Len(), share[0], share[1])
		return nil
	}
	c.order.Subset, err = c.splitBy(*by, share[0], share[1])
	return err
}

// imageColumn returns the column in which a manifest names its images, or nil.
func imageColumn(s *spec.Spec) *spec.Key {
	for _, name := range s.Names() {
		if f := s.Features[name]; f.Image != nil && f.Dir() != nil {
			return &f.From[0]
		}
	}
	return nil
}

func (c *compiler) splitBy(key spec.Key, from, to float64) (*order.Subset, error) {
	members := order.NewSubset(c.data.Len())
	var found atomic.Bool
	err := c.scanner.Values(c.ctx, c.data, []spec.Key{key}, func() func(int64, []record.Value) error {
		var text []byte
		return func(number int64, values []record.Value) error {
			text = text[:0]
			if values != nil && values[0].Len() > 0 {
				text = appendSplitValue(text, &values[0])
				found.CompareAndSwap(false, true)
			}
			if order.InShare(text, from, to) {
				members.Add(number)
			}
			return nil
		}
	})
	if err == nil && !found.Load() && c.data.Len() > 0 {
		present := c.firstKeys()
		return nil, fault.New(fault.BadData, "missing_key", "no record has the key %v that split_by names; the first has %s", key, fault.List(present)).
			WithHint("did you mean %s?", fault.Quote(fault.Nearest(key.Name, present)))
	}
	return members.Build(), err
}

// appendSplitValue writes what decides a record's side, so that one value has
// one side in every format and spelling. Users rely on sides: this must not change.
func appendSplitValue(dst []byte, v *record.Value) []byte {
	switch v.Kind {
	case record.File:
		return appendName(dst, v.File.Path)
	case record.Text:
		// The first row decides for a group, which may grow.
		if whole, ok := v.Notation.Int(v.Bytes[0]); ok {
			return strconv.AppendInt(dst, whole, 10)
		} else if number, ok := v.Notation.Float(v.Bytes[0]); ok {
			return strconv.AppendFloat(dst, number, 'f', -1, 64)
		}
		return appendName(dst, string(v.Bytes[0]))
	}
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, 0)
		}
		switch numbers := v.Tensor(); {
		case v.Kind == record.Numbers && v.DType.IsInteger():
			dst = strconv.AppendInt(dst, numbers.Int(i), 10)
		case v.Kind == record.Numbers:
			dst = strconv.AppendFloat(dst, numbers.Float(i), 'f', -1, max(8*v.DType.Size(), 32))
		default:
			dst = appendName(dst, string(v.Bytes[i]))
		}
	}
	return dst
}

// appendName writes the ways in which a manifest may name one image as one.
func appendName(dst []byte, name string) []byte {
	if source.IsImageName(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	// Without its extension, 007.jpg is read as a number.
	if whole, err := strconv.ParseInt(name, 10, 64); err == nil {
		return strconv.AppendInt(dst, whole, 10)
	}
	return append(dst, name...)
}

// fingerprintWith makes cursors depend on more than the files. They are stored, so this must not change.
func fingerprintWith(fingerprint [16]byte, split []float64, by *spec.Key) [16]byte {
	text := fmt.Appendf(fingerprint[:], "%x", split)
	if by != nil {
		text = fmt.Appendf(text, " %q %d", by.Name, by.Column)
	}
	sum := sha256.Sum256(text)
	return [16]byte(sum[:])
}

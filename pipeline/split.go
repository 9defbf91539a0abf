package pipeline

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

const hashBytes = 8

func (c *compiler) split() (err error) {
	share := c.plan.Spec.Split
	if share == nil {
		return nil
	}
	data := &c.plan.Order
	if err := c.account.Charge("the split", order.SubsetBytes(data.Records)); err != nil {
		return err
	}
	by := c.plan.Spec.SplitBy
	schema := c.plan.Source.Schema()
	if by == nil && (schema.Table || schema.NamesFiles) {
		by, err = c.manifestKey()
		if err != nil {
			return err
		}
	}
	// The copies of a file's records have one value of split_by, and so one side.
	repeated := c.plan.Source.Describe().Repeated
	if repeated != nil && (by == nil || schema.HasFiles) {
		return repeated
	}
	data.Fingerprint = fingerprintWith(data.Fingerprint, share, by)
	if by == nil {
		data.Subset = order.SplitShare(data.Records, share...)
	} else {
		c.splitBy(*by, share)
	}
	return nil
}

// manifestKey returns the column that splits a table without split_by: the one that names images, if any.
// The files alone decide, or two specs would disagree on sides. The features can only cause a refusal.
func (c *compiler) manifestKey() (*spec.Key, error) {
	columns, err := infer.ImageColumns(c.ctx, c.inferInput())
	if err != nil {
		return nil, err
	}
	decoded := decodedColumn(c.plan.Spec)
	schema := c.plan.Source.Schema()
	switch {
	case len(columns) == 0 && decoded == nil:
		return nil, nil
	case len(columns) == 1 && decoded == nil:
		c.plan.Order.Misread = "a manifest is now split by its column of image names, whatever the features: " +
			"start the epoch again without the cursor"
		return &columns[0], nil
	case len(columns) == 1 && isSameColumn(schema, *decoded, columns[0]):
		return decoded, nil // Cursors hold the spec's own spelling.
	case decoded == nil:
		decoded = &columns[0]
	}
	found := "the table alone does not show that this is its one column of image names"
	if len(columns) > 1 {
		found = fmt.Sprintf("%d of the table's columns name images", len(columns))
	}
	name, _ := json.Marshal(decoded) // A key always encodes.
	return nil, fault.New(fault.Invalid, "invalid_spec",
		"split needs split_by to keep each image of %v on one side: %s",
		decoded, found).
		WithHint(`add "split_by": %s to every spec that splits these files`, name).
		At(fault.Place{File: c.plan.Source.Describe().FirstFile})
}

// decodedColumn returns the column from which the spec's first image is found, or nil.
func decodedColumn(s *spec.Spec) *spec.Key {
	for _, name := range s.Names() {
		if f := s.Features[name]; f.Dir() != nil && f.ImageName() == "" {
			return &f.From[0]
		}
	}
	return nil
}

func isSameColumn(schema record.Schema, a, b spec.Key) bool {
	at := position(schema, a)
	return a == b || at >= 0 && at == position(schema, b)
}

// position finds a column by its number, its name, or its name in any case.
func position(schema record.Schema, key spec.Key) int {
	if key.ByNumber {
		return key.Column
	}
	keys := schema.Keys()
	if exact := slices.Index(keys, key); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(keys, func(k spec.Key) bool {
		return strings.EqualFold(k.Name, strings.TrimSpace(key.Name))
	})
}

// askHashes asks for the SplitHash of each record's value, which serves every share of the same key.
func (c *compiler) askHashes(key spec.Key, take func(number int64, hash uint64) error) {
	c.columns = append(c.columns, &column.Column{
		Key: fmt.Sprintf("split 1 %q %d %t", key.Name, key.Column, key.ByNumber), Width: hashBytes,
		Bind: func(source record.Source, _ stream.Scope) (column.Derive, error) { return hashOf(source, key) },
		Take: func(first int64, hashes []byte) error {
			for i := range len(hashes) / hashBytes {
				if err := take(first+int64(i), binary.LittleEndian.Uint64(hashes[i*hashBytes:])); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func (c *compiler) splitBy(key spec.Key, share spec.Shares) {
	members := order.NewSubset(c.plan.Order.Records)
	absent := order.SplitHash(nil)
	found := c.plan.Order.Records == 0 || c.plan.Source.Schema().Fields != nil
	c.askHashes(key, func(number int64, hash uint64) error {
		found = found || hash != absent
		if order.InShare(hash, share...) {
			members.Add(number)
		}
		return nil
	})
	c.afterColumns = append(c.afterColumns, func() error {
		c.plan.Order.Subset = members.Build()
		if found {
			return nil
		}
		present := c.firstKeys()
		return fault.New(fault.BadData, "missing_key",
			"no record has the key %v that split_by names; the first has %s", key, fault.List(present)).
			WithHint("%s", fault.DidYouMean(key.Name, present, "set split_by to one of those"))
	})
}

func hashOf(source record.Source, key spec.Key) (column.Derive, error) {
	reader, err := source.NewReader([]spec.Key{key}, nil)
	var text []byte
	return func(loaded int, number int64, draft *column.Draft) error {
		values, err := stream.ValuesOf(reader, loaded)
		text = text[:0]
		if values != nil && values[0].Len() > 0 {
			text = appendSplitValue(text, &values[0])
		}
		draft.Set(number, order.SplitHash(text))
		return err
	}, err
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

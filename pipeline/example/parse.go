package example

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

// ContextPrefix before a key picks a SequenceExample's context feature where a
// feature list has the same key.
const ContextPrefix = "context:"

// Up to this many keys, comparing beats hashing.
const fewKeys = 8

// Parser takes some keys from Examples and SequenceExamples, and steps over
// the other keys' values. It belongs to one goroutine.
type Parser struct {
	keys     []string
	slots    map[string]int
	aliased  bool
	bound    limit.Limit
	found    []entries
	features []Feature
}

// entries has a key's last map entry in the features and in the feature lists.
type entries [2][]byte

// NewParser makes a parser for distinct keys. bound is for a record's lists
// once decoded, when they take up to twelve times their stored size.
func NewParser(keys []string, bound limit.Limit) *Parser {
	p := &Parser{
		bound: bound, keys: keys, slots: map[string]int{},
		found: make([]entries, len(keys)), features: make([]Feature, len(keys)),
	}
	for slot, key := range keys {
		p.slots[key] = slot
		p.aliased = p.aliased || strings.HasPrefix(key, ContextPrefix)
	}
	return p
}

// Parse returns a Feature for each key, valid until the next call. Its bytes
// are parts of record.
func (p *Parser) Parse(record []byte) ([]Feature, error) {
	if !walk(record, p.note) {
		clear(p.found)
		return nil, notExample(record)
	}
	return p.features, p.readFound()
}

func (p *Parser) readFound() (err error) {
	room := p.bound.Max
	for slot, found := range p.found {
		if f := &p.features[slot]; err == nil {
			f.room = room
			err = f.read(found, p.keys[slot])
			room = f.room
		}
		p.found[slot] = entries{}
	}
	if room < 0 {
		decoded := p.bound
		decoded.What = "the size of a record's lists once decoded"
		return decoded.Exceeded()
	}
	return err
}

func (p *Parser) note(section int, key, entry []byte) {
	if slot := p.slot(key); slot >= 0 {
		p.found[slot][section] = entry
	}
	if p.aliased && section == 0 {
		if slot, ok := p.slots[ContextPrefix+string(key)]; ok {
			p.found[slot][section] = entry
		}
	}
}

func (p *Parser) slot(key []byte) int {
	if len(p.keys) <= fewKeys {
		for slot, wanted := range p.keys {
			if wanted == string(key) {
				return slot
			}
		}
	} else if slot, ok := p.slots[string(key)]; ok {
		return slot
	}
	return -1
}

// Keys lists a record's keys, sorted, as far as it is well formed.
func Keys(record []byte) []string {
	var sections [2][]string
	walk(record, func(section int, key, _ []byte) { sections[section] = append(sections[section], string(key)) })
	keys := sections[0]
	slices.Sort(keys)
	context := keys
	for _, key := range sections[1] {
		if _, taken := slices.BinarySearch(context, key); taken {
			key = ContextPrefix + key
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// walk visits each map entry of a record: section 0 is an Example's features
// or a SequenceExample's context, and 1 the feature lists. Like TensorFlow, it
// allows unknown fields only at the top level.
func walk(record []byte, visit func(section int, key, entry []byte)) bool {
	recognized := len(record) == 0
	for len(record) > 0 {
		number, section, rest := delimited(record)
		if number == 1 || number == 2 {
			recognized = true
			if !walkMap(int(number-1), section, visit) {
				return false
			}
			record = rest
			continue
		}
		number, _, n := protowire.ConsumeField(record)
		if n < 0 || number <= 2 {
			return false
		}
		record = record[n:]
	}
	return recognized
}

func walkMap(section int, data []byte, visit func(section int, key, entry []byte)) bool {
	for len(data) > 0 {
		number, entry, rest := delimited(data)
		if number != 1 {
			return false
		}
		var key []byte
		for fields := entry; len(fields) > 0; {
			var field []byte
			number, field, fields = delimited(fields)
			if number == 1 {
				key = field
			} else if number != 2 {
				return false
			}
		}
		visit(section, key, entry)
		data = rest
	}
	return true
}

// delimited splits off a leading length-delimited field. Its number is 0 if
// data starts with anything else.
func delimited(data []byte) (number protowire.Number, field, rest []byte) {
	if len(data) < 2 || data[0]&0x87 != byte(protowire.BytesType) {
		return 0, nil, nil
	}
	size, n := uint64(data[1]), 1
	if size >= 0x80 {
		size, n = protowire.ConsumeVarint(data[1:])
	}
	if n < 0 || size > uint64(len(data)-1-n) {
		return 0, nil, nil
	}
	rest = data[1+n:]
	return protowire.Number(data[0] >> 3), rest[:size:size], rest[size:]
}

func notExample(record []byte) error {
	return fault.Content("not_example", "the record is not a tf.train.Example or SequenceExample: its %d bytes are %s",
		len(record), fault.Quote(record)).
		WithHint("the file holds other messages or raw bytes; write it again with each value in a tf.train.Example")
}

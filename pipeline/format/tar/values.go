package tar

import (
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/jsonvalue"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
)

// source is a key as the member with an extension or, if there is none, as a path into a JSON member.
type source struct{ extension, document, path string }

func sourceOf(key string) source {
	key = strings.TrimPrefix(key, ".")
	s := source{extension: strings.ToLower(key)}
	parts := strings.Split(key, ".")
	if at := slices.IndexFunc(parts[:len(parts)-1], isJSON); at >= 0 {
		s.document = strings.ToLower(strings.Join(parts[:at+1], "."))
		s.path = strings.Join(parts[at+1:], ".")
	}
	return s
}

func isJSON(part string) bool {
	return strings.EqualFold(part, "json") || strings.EqualFold(part, "jsn")
}

func newSampleParser(keys []spec.Key, naming *naming, limits *limit.Set) (rowfile.Parser, error) {
	names, err := format.NamesOf(keys, "tar")
	p := &sampleParser{naming: naming, limits: limits}
	for _, name := range names {
		p.sources = append(p.sources, sourceOf(name))
	}
	return p, err
}

func (p *sampleParser) Parse(rows []rowfile.Row, values []record.Value) error {
	if err := p.split(rows); err != nil {
		return err
	}
	for i, from := range p.sources {
		if err := p.set(&values[i], from); err != nil {
			return err
		}
	}
	return nil
}

func (p *sampleParser) set(v *record.Value, from source) error {
	data, found, err := p.read(from.extension)
	if found {
		*v = record.Value{Kind: record.Text, Notation: record.Plain, Bytes: append(v.Bytes[:0], data)}
		return err
	}
	if from.document != "" {
		found, err = p.parseDocument(from.document)
	}
	if !found || err != nil {
		*v = record.Value{Bytes: v.Bytes[:0]}
		return err
	}
	return p.document.Lookup(from.path, v, p.alloc)
}

func (p *sampleParser) parseDocument(extension string) (found bool, err error) {
	if p.parsed == extension {
		return true, nil
	}
	data, found, err := p.read(extension)
	if !found || err != nil {
		return found, err
	}
	p.parsed = ""
	if err := p.document.Parse(data, p.limits); err != nil {
		e := *fault.From(err)
		e.Place = fault.Place{}
		e.Detail = "the member with the extension " + fault.Quote(extension) + ": " + e.Detail
		return true, &e
	}
	p.parsed = extension
	return true, nil
}

// Entries gives each member, and after a JSON member the values at its paths.
func (p *sampleParser) Entries(rows []rowfile.Row) ([]record.Entry, error) {
	if err := p.split(rows); err != nil {
		return nil, err
	}
	var entries []record.Entry
	for _, m := range p.members {
		name := m.extension
		if plain := strings.TrimSuffix(name, ".gz"); p.find(plain) == nil {
			name = plain
		}
		entry := record.Entry{Key: spec.Named(name)}
		if err := p.set(&entry.Value, source{extension: name}); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
		if isJSON(name[strings.LastIndexByte(name, '.')+1:]) {
			entries = p.appendPaths(entries, name)
		}
	}
	return entries, nil
}

// appendPaths follows the entry of a JSON member. What cannot be read is an error only for a spec that asks for it.
func (p *sampleParser) appendPaths(entries []record.Entry, extension string) []record.Entry {
	if _, err := p.parseDocument(extension); err != nil {
		entries[len(entries)-1].Problem = err
		return entries
	}
	for _, path := range p.document.Paths(jsonvalue.MaxPaths, nil) {
		entry := record.Entry{Key: spec.Named(extension + "." + path.Name), Depth: path.Depth + 1}
		if p.find(strings.ToLower(entry.Key.Name)) != nil {
			continue
		}
		entry.Problem = p.document.Lookup(path.Name, &entry.Value, p.alloc)
		if entry.Problem != nil {
			entry.Value = record.Value{}
		}
		if entry.Problem != nil || entry.Value.Kind != record.Missing {
			entries = append(entries, entry)
		}
	}
	return entries
}

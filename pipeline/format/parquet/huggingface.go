package parquet

import (
	"encoding/json"
	"slices"
	"strings"

	meta "github.com/parquet-go/parquet-go/format"
)

// featuresOf gives the JSON in which Hugging Face's datasets describes the columns, or nothing.
func featuresOf(footer *meta.FileMetaData) string {
	for _, pair := range footer.KeyValueMetadata {
		if pair.Key == "huggingface" {
			return pair.Value
		}
	}
	return ""
}

// findImages offers each struct of bytes and path under its own name, in place of its two fields.
func (s *schema) findImages() {
	renamed := map[string]string{}
	for i := 1; i < len(s.leaves); i++ {
		content := s.leaves[i-1]
		path := s.leaves[i]
		if strings.HasSuffix(content.name, ".path") {
			content, path = path, content
		}
		name, ok := strings.CutSuffix(content.name, ".bytes")
		paired := ok && path.name == name+".path"
		if !paired || !content.holdsStrings() || !path.holdsStrings() || s.byName[name] != nil {
			continue
		}
		content.path = path
		s.byName[name] = content
		renamed[content.name] = name
		renamed[path.name] = ""
	}
	names := s.names[:0]
	for _, name := range s.names {
		if image, ok := renamed[name]; !ok {
			names = append(names, name)
		} else if image != "" {
			names = append(names, image)
		}
	}
	s.names = slices.Clip(names)
}

// findClasses gives each ClassLabel its names.
func (s *schema) findClasses(features string) error {
	if features == "" {
		return nil
	}
	var described struct{ Info struct{ Features any } }
	if json.Unmarshal([]byte(features), &described) != nil {
		return damage(`its "huggingface" metadata is not JSON`)
	}
	s.visitFeature("", described.Info.Features)
	return nil
}

// visitFeature walks a feature, a list of one, or a struct of several. Lists add nothing to a path.
func (s *schema) visitFeature(path string, feature any) {
	if list, ok := feature.([]any); ok && len(list) == 1 {
		s.visitFeature(path, list[0])
	}
	fields, _ := feature.(map[string]any)
	switch kind, isFeature := fields["_type"].(string); {
	case kind == "ClassLabel":
		s.setClasses(path, fields["names"])
	case isFeature:
		s.visitFeature(path, fields["feature"])
	default:
		for name, field := range fields {
			// Past the longest name there is nothing to find, however deep the JSON goes.
			if len(path) < s.longest {
				s.visitFeature(joinPath(path, name), field)
			}
		}
	}
}

// setClasses passes over a column that was changed after the metadata was written.
func (s *schema) setClasses(path string, names any) {
	l := s.byName[path]
	if l == nil || !l.dtype.IsInteger() {
		return
	}
	list, _ := names.([]any)
	l.classes = nil
	for _, name := range list {
		text, ok := name.(string)
		if !ok {
			spelled, _ := json.Marshal(name) // it came from JSON
			text = string(spelled)
		}
		l.classes = append(l.classes, text)
	}
}

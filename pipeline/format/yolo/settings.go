package yolo

import (
	"context"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// settings is what a dataset says of itself.
type settings struct {
	file  string
	names map[int64]string
	// Each object has so many keypoints, each of pointWidth numbers.
	points, pointWidth int
	flip               [][]int
	// train is the folders or lists of the training images, as a YAML file writes them.
	train []string
}

func isYAML(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}

func readSettings(ctx context.Context, r *format.Request, files *listing.Selection, row storage.Row) (settings, error) {
	text, err := detection.ReadText(ctx, r, files, row)
	if err != nil {
		return settings{}, err
	}
	s := settings{file: files.Path(row), names: map[int64]string{}}
	if !isYAML(s.file) {
		for line := range strings.Lines(strings.TrimRight(text, " \t\r\n")) {
			s.names[int64(len(s.names))] = strings.TrimSpace(line)
		}
		return s, nil
	}
	// Other YAML files are none of the dataset's, whatever is wrong with them.
	if err := s.parseYAML(text); err != nil && strings.Contains("\n"+text, "\nnames:") {
		return s, fault.New(fault.BadData, "bad_yaml", "expected the names of the classes in YAML: %s",
			fault.Quote(err.Error())).WithHint(`repair it, as in "names: [cat, dog]"`).At(fault.Place{File: s.file})
	}
	return s, nil
}

func (s *settings) parseYAML(text string) error {
	var keys struct {
		Names, Train yaml.Node
		PointShape   []uint16 `yaml:"kpt_shape"`
		Mirrored     []uint16 `yaml:"flip_idx"`
	}
	if err := yaml.Unmarshal([]byte(text), &keys); err != nil {
		return err
	}
	for i, item := range keys.Names.Content {
		switch {
		case keys.Names.Kind == yaml.SequenceNode:
			s.names[int64(i)] = item.Value
		case i%2 == 1:
			id, err := strconv.ParseUint(keys.Names.Content[i-1].Value, 10, 31)
			if err != nil {
				return err
			}
			s.names[int64(id)] = item.Value
		}
	}
	for _, node := range append(keys.Train.Content, &keys.Train) {
		if node.Value != "" {
			s.train = append(s.train, node.Value)
		}
	}
	if shape := keys.PointShape; len(shape) == 2 && (shape[1] == 2 || shape[1] == 3) {
		s.points = int(shape[0])
		s.pointWidth = int(shape[1])
	}
	for point, other := range keys.Mirrored {
		if point < int(other) {
			s.flip = append(s.flip, []int{point, int(other)})
		}
	}
	return nil
}

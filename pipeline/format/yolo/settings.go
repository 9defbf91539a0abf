package yolo

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// namesFiles are where Ultralytics, darknet, labelImg and Roboflow keep the names of the classes.
const namesFiles = "{*.yaml,*.yml,*.names,classes.txt,_darknet.labels}"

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

// findSettings takes the nearest file that names classes, from beside the labels up to the dataset's root.
func (d *dataset) findSettings(ctx context.Context, imageDir string) error {
	for _, dir := range slices.Concat(labelDirs(imageDir), dirsAbove(imageDir)) {
		files, err := d.request.Beside(ctx, detection.Within(dir, namesFiles))
		if err != nil {
			return err
		}
		if files == nil {
			continue
		}
		found, err := d.chooseSettings(ctx, files)
		if err != nil || found {
			return err
		}
	}
	d.warnings = append(d.warnings, `the classes have no names: they are read from a "data.yaml" or a ".names" file`)
	return nil
}

// dirsAbove goes up to the folder that holds "images", or to the parent, and on past the folder of a split.
func dirsAbove(imageDir string) (dirs []string) {
	const mark = "\x00"
	root := path.Dir(imageDir)
	if marked := detection.Sibling(imageDir, imageFolders, mark); marked != "" {
		root = path.Clean(marked[:strings.Index(marked, mark)])
	}
	if format.SplitOf(path.Base(root)) != "" {
		root = path.Dir(root)
	}
	for dir := imageDir; dir != root && dir != path.Dir(dir); dir = path.Dir(dir) {
		dirs = append(dirs, path.Dir(dir))
	}
	return dirs
}

// chooseSettings lets data.yaml decide between files that disagree.
func (d *dataset) chooseSettings(ctx context.Context, files *listing.Selection) (found bool, err error) {
	rows := files.Named()
	if i := slices.IndexFunc(rows, func(row storage.Row) bool { return files.Name(row) == "data.yaml" }); i >= 0 {
		rows = rows[i : i+1]
	}
	for _, row := range rows {
		s, err := readSettings(ctx, d.request, files, row)
		switch {
		case err != nil:
			return false, err
		case len(s.names) == 0:
		case !found:
			d.settings = s
			found = true
		case !maps.Equal(s.names, d.settings.names):
			return false, fault.New(fault.BadData, "ambiguous_classes", "%s and %s name different classes",
				fault.Quote(d.settings.file), fault.Quote(s.file)).
				WithHint(`remove one of them, or write the right names in a "data.yaml" beside them`)
		}
	}
	return found, nil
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

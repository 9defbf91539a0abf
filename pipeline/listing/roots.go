package listing

import (
	"context"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

var (
	splitNames    = []string{"train", "training", "val", "valid", "validation", "test", "testing"}
	trainingNames = []string{"train", "training", "Train", "Training", "TRAIN", "TRAINING"}
)

// IsSplitName is true for the name of a folder that holds one split of a dataset.
func IsSplitName(name string) bool { return slices.Contains(splitNames, strings.ToLower(name)) }

// IsTrainingName is true for the name of the split that is trained on.
func IsTrainingName(name string) bool { return slices.Contains(trainingNames, strings.ToLower(name)) }

// Root is what a named folder holds, beyond files.
type Root struct {
	// Folders has the sorted names of its folders, empty ones too.
	Folders []string
	// Training is the path of the training split beside it, if it is another split.
	Training        string
	TrainingFolders []string
	// TrainingDenied is true if the server may not read that.
	TrainingDenied bool
}

func (t *fileTable) describeRoots(ctx context.Context) error {
	t.roots = map[string]Root{}
	for _, run := range t.runs {
		path := run.Root
		if !run.AllChildren {
			path = run.Split()
			isImage := func(row storage.Row) bool { return IsImageName(t.Name(row)) }
			if path == "" || !slices.ContainsFunc(run.Rows, isImage) {
				continue
			}
		}
		if _, known := t.roots[path]; known {
			continue
		}
		folders, err := t.visibleFolders(ctx, path)
		if !run.AllChildren && err != nil && fault.From(err).Kind == fault.Forbidden {
			// The server may be given a class folder and not what holds it.
			continue
		}
		if err != nil {
			return err
		}
		root := Root{Folders: folders}
		if err := t.findTraining(ctx, path, &root); err != nil {
			return err
		}
		t.roots[path] = root
	}
	return nil
}

// findTraining tries names, since listing the folder above would tie the selection to all else in it.
func (t *fileTable) findTraining(ctx context.Context, path string, root *Root) error {
	name := BaseName(path)
	if !IsSplitName(name) || IsTrainingName(name) {
		return nil
	}
	for _, sibling := range trainingNames {
		training := strings.TrimSuffix(path, name) + sibling
		folders, err := t.visibleFolders(ctx, training)
		if isNoFolder(err) {
			continue
		}
		root.Training = training
		root.TrainingFolders = folders
		root.TrainingDenied = err != nil && fault.From(err).Kind == fault.Forbidden
		if root.TrainingDenied {
			return nil
		}
		return err
	}
	return nil
}

func isNoFolder(err error) bool {
	if err == nil {
		return false
	}
	kind := fault.From(err).Kind
	return kind == fault.NotFound || kind == fault.BadData
}

func (t *fileTable) visibleFolders(ctx context.Context, dir string) ([]string, error) {
	rows, err := t.Folders(ctx, dir)
	var names []string
	for _, row := range rows {
		name := t.Name(row)
		if !storage.IsHidden(name) && !isSystemName(name) {
			names = append(names, name)
		}
	}
	return names, err
}

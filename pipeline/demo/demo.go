// Package demo generates the datasets that the specs in examples/ describe.
// They are the same on every machine.
package demo

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// datasets maps each file or folder to the function that writes it at a path.
var datasets = map[string]func(path string) error{
	"tfrecords":    writeDetection,
	"corpora":      writeCorpora,
	"ships":        writeShips,
	"coco":         writeCOCO,
	"segmentation": writeSegmentation,
	"input.data":   writeTable,
}

// Write puts into dir each demo dataset that is not there yet. A dataset
// appears whole or not at all, and several processes may write at once.
func Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("making the demo folder: %w", err)
	}
	var group errgroup.Group
	for name, write := range datasets {
		group.Go(func() error {
			if err := writeIfAbsent(filepath.Join(dir, name), write); err != nil {
				return fmt.Errorf("writing the demo data: %w", err)
			}
			return nil
		})
	}
	return group.Wait()
}

func writeIfAbsent(path string, write func(path string) error) error {
	if exists(path) {
		return nil
	}
	drafts, err := os.MkdirTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	draft := filepath.Join(drafts, filepath.Base(path))
	if err := write(draft); err != nil {
		return err
	}
	// Replacing what another process has just written would change it under its streams.
	publish := os.Link
	if info, err := os.Stat(draft); err == nil && info.IsDir() {
		publish = os.Rename
	}
	if publish(draft, path) == nil || exists(path) {
		return nil
	}
	return os.Rename(draft, path) // the file system has no links
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

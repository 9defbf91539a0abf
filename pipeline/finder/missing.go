package finder

import (
	"context"
	"errors"
	"path"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
)

const (
	// neighbours is how many names on each side of a missing one may be suggested.
	neighbours = 8
	advice     = `correct the entry or "dir", or skip such records with "on_error": "skip"`
)

// missingImage is the error for a path inside the data folders, before it has been worded.
type missingImage struct{ path string }

func (m missingImage) Error() string { return "no image " + m.path }

// explain says what is there in place of a missing image. Other errors pass through.
func (f *Finder) explain(ctx context.Context, dir string, err error) error {
	sought, ok := errors.AsType[missingImage](err)
	if !ok {
		return err
	}
	if _, err := f.statDir(ctx, dir); err != nil {
		return err
	}
	missing := fault.Content("image_not_found", "there is no image %s", fault.Quote(sought.path))
	if strings.Contains(sought.path, "http://") || strings.Contains(sought.path, "https://") {
		return missing.WithHint(
			"images are not fetched from the web: download them into a data folder and list their file names")
	}
	folder, base := path.Split(sought.path)
	var around []string
	err = f.lister.Folder(folder).Search(ctx, func(names listing.Names) bool {
		at := names.From(base)
		for _, row := range names.Rows[max(at-neighbours, 0):min(at+neighbours, len(names.Rows))] {
			around = append(around, names.Table.Name(row))
		}
		return true
	})
	near := fault.Near(base, around)
	switch {
	case err != nil:
		return err
	case len(around) == 0:
		return missing.WithHint("its folder is missing or empty; %s", advice)
	case near == "":
		return missing.WithHint("its folder has names such as %s; %s", fault.Quote(around[len(around)/2]), advice)
	}
	return missing.WithHint("the nearest name in its folder is %s; %s", fault.Quote(near), advice)
}

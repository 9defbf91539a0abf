package source

import (
	"context"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

var (
	imageExtensions = []string{".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".jpe", ".jfif"}
	folderKeys      = []string{"image", "label", "path"}
)

// IsImageName reports whether a name ends as an image file's does.
func IsImageName(name string) bool { return isImageExtension(path.Ext(name)) }

func hasImageName(info storage.Info) bool { return IsImageName(info.Path) }

func hasExtension(info storage.Info) bool { return path.Ext(info.Path) != "" }

// findImages sorts the files in and beneath each pattern's matches into images
// and strays. Hidden files are neither.
func (l *Library) findImages(ctx context.Context, matches [][]storage.Info) (images, strays []storage.Info, err error) {
	for _, found := range matches {
		// A ** matches a folder and also what is in it.
		walked := map[string]bool{}
		for _, match := range found {
			if isBeneath(match.Path, walked) {
				continue
			}
			beneath := []storage.Info{match}
			if match.Dir {
				walked[path.Clean(match.Path)] = true
				if beneath, err = l.config.Tree.Walk(ctx, match.Path); err != nil {
					return nil, nil, err
				}
			}
			for _, info := range beneath {
				switch {
				case isHiddenWithin(info.Path, path.Clean(match.Path)), len(found) > 1 && hasSystemName(info.Path):
				case hasImageName(info):
					images = append(images, info)
				default:
					strays = append(strays, info)
				}
			}
			if err := l.config.Limits.Files.Check(int64(len(images) + len(strays))); err != nil {
				return nil, nil, err
			}
		}
	}
	return images, strays, nil
}

func isBeneath(name string, folders map[string]bool) bool {
	for len(folders) > 0 && name != "." && name != "/" {
		if name = path.Dir(name); folders[name] {
			return true
		}
	}
	return false
}

func isHiddenWithin(name, folder string) bool {
	for part := range strings.SplitSeq(strings.TrimPrefix(name, folder+"/"), "/") {
		if name != folder && isHidden(part) {
			return true
		}
	}
	return false
}

func hasSystemName(name string) bool {
	return slices.ContainsFunc(systemNames, func(system string) bool { return strings.Contains("/"+name+"/", "/"+system+"/") })
}

func noImages(matches, strays []storage.Info) error {
	err := fault.New(fault.BadData, "no_images", "expected images (%s) in %s, and found only these files: %s",
		strings.Join(imageExtensions, ", "), fault.List(pathsOf(matches)), fault.List(pathsOf(strays)))
	if len(strays) == 0 {
		return err.WithHint(`check the path in "files"`)
	}
	return err.WithHint(`a folder is read as images by class; for files of records give a pattern, as in "files": %q, and no "format"`,
		path.Join(path.Dir(strays[0].Path), "*"+path.Ext(strays[0].Path)))
}

// folderParser presents each image file as a record.
type folderParser struct {
	infos []storage.Info
	keys  []spec.Key
}

func (d *Dataset) newFolderParser(keys []spec.Key, optional []bool) (parser, error) {
	for i, key := range keys {
		if !slices.Contains(folderKeys, key.Name) && !optional[i] {
			return nil, unknownKey(key, folderKeys, "an image folder")
		}
	}
	return &folderParser{infos: d.infos, keys: keys}, nil
}

func (p *folderParser) parse(rows []row, values []record.Value) error {
	for i, key := range p.keys {
		p.set(&values[i], key.Name, rows[0].file)
	}
	return nil
}

func (p *folderParser) set(v *record.Value, key string, file int) {
	info := &p.infos[file]
	switch key {
	case "image":
		v.Kind, v.File = record.File, *info
	case "path":
		setPlainText(v, readOnlyBytes(info.Path))
	case "label":
		folder := info.Path[:max(strings.LastIndexByte(info.Path, '/'), 0)]
		setPlainText(v, readOnlyBytes(folder[strings.LastIndexByte(folder, '/')+1:]))
	default:
		v.Kind = record.Missing
	}
}

func (p *folderParser) entries(rows []row) ([]record.Entry, error) {
	entries := make([]record.Entry, len(folderKeys))
	for i, key := range folderKeys {
		entries[i].Key = spec.Named(key)
		p.set(&entries[i].Value, key, rows[0].file)
	}
	return entries, nil
}

func (p *folderParser) place(place fault.Place, _ []row, _ int) fault.Place {
	place.Offset = nil
	return place
}

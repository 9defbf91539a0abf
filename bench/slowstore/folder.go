package main

import (
	"encoding/xml"
	"io/fs"
	"slices"
	"strings"
)

const etag = `"unchanging"`

type object struct {
	Key  string
	Size int64
	ETag string
}

type prefix struct{ Prefix string }

type listing struct {
	XMLName        xml.Name `xml:"ListBucketResult"`
	Contents       []object
	CommonPrefixes []prefix
}

func objectsIn(files fs.FS, folder string) (objects []object, err error) {
	err = fs.WalkDir(files, folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := fs.Stat(files, path)
		if err == nil {
			objects = append(objects, object{path, info.Size(), etag})
		}
		return err
	})
	return objects, err
}

// list gives all that match in one page.
func list(objects []object, start string, oneLevel bool) (page listing) {
	for _, o := range objects {
		rest, matches := strings.CutPrefix(o.Key, start)
		folder, _, deeper := strings.Cut(rest, "/")
		if matches && oneLevel && deeper {
			page.CommonPrefixes = append(page.CommonPrefixes, prefix{start + folder + "/"})
		} else if matches {
			page.Contents = append(page.Contents, o)
		}
	}
	page.CommonPrefixes = slices.Compact(page.CommonPrefixes)
	return page
}

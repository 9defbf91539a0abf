package main

import (
	"encoding/xml"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"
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

// serveFolder does little else, so that it takes few of a benchmark's cores.
func serveFolder(listener net.Listener, files fs.FS, objects []object, delay time.Duration) error {
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		_, key, _ := strings.Cut(r.URL.Path[1:], "/")
		if key != "" {
			w.Header().Set("ETag", etag)
			serveObject(w, r, files, key)
			return
		}
		query := r.URL.Query()
		_ = xml.NewEncoder(w).Encode(list(objects, query.Get("prefix"), query.Get("delimiter") != ""))
	}))
}

func serveObject(w http.ResponseWriter, r *http.Request, files fs.FS, key string) {
	info, err := fs.Stat(files, key)
	if err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeFileFS(w, r, files, key)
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

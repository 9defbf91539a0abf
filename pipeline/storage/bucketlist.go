package storage

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/minio/minio-go/v7"
)

const pageSize = 1000

type page = minio.ListBucketV2Result

// errEnough ends a listing early.
var errEnough = errors.New("enough")

// A pageQuery with no token and no key to start after is for a listing's first page.
type pageQuery struct{ prefix, delimiter, token, after string }

// fetchPage gets one page of a listing. minio's only paged call takes no
// context, so it is left to end by itself if ctx ends first.
func (b *bucket) fetchPage(ctx context.Context, q pageQuery, size int) (*page, error) {
	var fetched page
	done := make(chan error, 1)
	go func() {
		done <- b.request(ctx, func() (err error) {
			fetched, err = b.client.list(ctx, q, size)
			return err
		})
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return &fetched, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// eachPage goes through a listing. A store may send empty pages on the way.
func (b *bucket) eachPage(ctx context.Context, pages *pager, firstSize int, visit func(*page) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var seen int64
	for size := firstSize; ; size = pageSize {
		p, err := pages.next(ctx, size)
		if err != nil {
			return err
		}
		seen += int64(max(keysIn(p), 1))
		if seen > b.files.Max {
			return b.files.Exceeded()
		}
		err = visit(p)
		if err != nil || !p.IsTruncated {
			return err
		}
	}
}

func keysIn(p *page) int { return len(p.Contents) + len(p.CommonPrefixes) }

func (b *bucket) hasKeys(ctx context.Context, prefix string) (bool, error) {
	pages := &pager{bucket: b, listing: pageQuery{prefix: prefix, delimiter: "/"}}
	err := b.eachPage(ctx, pages, 1, func(p *page) error {
		if keysIn(p) > 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return true, nil
	}
	return false, err
}

func (b *bucket) list(ctx context.Context, dir string, q query, visit func(entry) error) error {
	q.watch.noteBucket(b)
	l := keyListing{bucket: b, query: q, visit: visit, location: b.locate(dir), wanted: map[string]bool{"": true}}
	prefix := q.prefix
	if l.location != "" {
		prefix = l.location + "/" + q.prefix
	}
	if !isKey(prefix) {
		return errAbsent
	}
	listing := pageQuery{prefix: prefix, delimiter: "/"}
	if q.deep {
		listing.delimiter = ""
	}
	pages := &pager{bucket: b, listing: listing, unasked: b.landmarks.of(listing)}
	if err := b.eachPage(ctx, pages, pageSize, l.addPage); err != nil {
		return err
	}
	b.landmarks.set(listing, pages.marks)
	if l.keys == 0 && dir != "" {
		return errAbsent
	}
	return nil
}

// A keyListing turns keys into entries, adding the folders that they imply.
type keyListing struct {
	bucket   *bucket
	query    query
	visit    func(entry) error
	location string
	keys     int
	// wanted is true for each folder that has been visited, and false for each that is skipped.
	wanted map[string]bool
	// parent is that of the last entry.
	parent parentFolder
}

func (l *keyListing) addPage(p *page) error {
	for i := range p.Contents {
		if err := l.add(p.Contents[i].Key, &p.Contents[i]); err != nil {
			return err
		}
	}
	for _, common := range p.CommonPrefixes {
		if err := l.add(common.Prefix, nil); err != nil {
			return err
		}
	}
	l.keys += keysIn(p)
	l.query.passed(keysIn(p))
	return nil
}

// add ignores a key that no clean path names, such as a//b or ../c.
func (l *keyListing) add(key string, o *minio.ObjectInfo) error {
	relative, inside := beneath(l.location, key)
	relative, isFolder := strings.CutSuffix(relative, "/")
	if !inside || !fs.ValidPath(relative) || relative == "." {
		return nil
	}
	if isFolder || o == nil {
		_, err := l.addFolder(relative)
		return err
	}
	_, err := l.addEntry(relative, l.bucket.objectInfo(o))
	return err
}

// addFolder says whether what lies in the folder is wanted.
func (l *keyListing) addFolder(relative string) (bool, error) {
	wanted, known := l.wanted[relative]
	if known {
		return wanted, nil
	}
	wanted, err := l.addEntry(relative, l.bucket.folderInfo(join(l.location, relative)))
	l.wanted[relative] = wanted
	return wanted, err
}

func (l *keyListing) addEntry(relative string, info Info) (wanted bool, err error) {
	dir, name := splitPath(relative)
	wanted, err = l.addFolder(dir)
	if err != nil || !wanted || l.query.skips(name) {
		return false, err
	}
	if l.parent.store == nil || l.parent.path != dir {
		l.parent = parentFolder{dir, join(l.location, dir), l.bucket}
	}
	return true, l.visit(entry{Info: info, parent: l.parent, name: name})
}

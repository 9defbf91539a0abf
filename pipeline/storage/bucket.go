package storage

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/minio/minio-go/v7"

	"batchwell/pipeline/limit"
)

const maxKeyLength = 1023 // leaves room for a folder's slash

// bucket is the store of the objects under one prefix. A folder is a prefix
// that some key has.
type bucket struct {
	client    *s3Client
	transport *http.Transport
	host      string
	name      string
	prefix    string // with no slash at either end
	files     limit.Limit
	patience  patience
	requests  slots
	landmarks landmarks
	// changes counts the reads that found an object changed.
	changes atomic.Int64
}

func (b *bucket) address() string { return "s3://" + b.host + "/" + b.name + "/" }

func (b *bucket) close() { b.transport.CloseIdleConnections() }

func (b *bucket) locate(name string) string { return join(b.prefix, name) }

func (b *bucket) tag(info Info) string { return info.Version }

func (b *bucket) restore(key string, r rowFields) (Info, error) {
	return Info{Size: r.size, Version: r.tag, location: key, store: b}, nil
}

func (b *bucket) blob(info Info) Blob { return &object{info: info, bucket: b} }

func (b *bucket) objectInfo(o *minio.ObjectInfo) Info {
	return Info{Size: o.Size, Version: strings.Trim(o.ETag, `"`), location: o.Key, store: b}
}

func (b *bucket) folderInfo(key string) Info { return Info{Dir: true, location: key, store: b} }

func isKey(key string) bool {
	return len(key) <= maxKeyLength && utf8.ValidString(key) && !strings.Contains(key, "\x00")
}

func (b *bucket) stat(ctx context.Context, name string) (Info, error) {
	key := b.locate(name)
	if name == "" {
		return b.folderInfo(key), nil
	}
	if !isKey(key) || strings.TrimSpace(key) == "" {
		return Info{}, errAbsent
	}
	info, err := b.head(ctx, key)
	// Some stores answer for a folder as for an empty object.
	if info.Size > 0 || err != nil && !errors.Is(err, errAbsent) {
		return info, err
	}
	isFolder, listErr := b.hasKeys(ctx, key+"/")
	if isFolder {
		return b.folderInfo(key), nil
	}
	if err != nil && listErr != nil {
		return Info{}, listErr
	}
	return info, err
}

func (b *bucket) head(ctx context.Context, key string) (info Info, err error) {
	err = b.request(ctx, func() error {
		o, err := b.client.head(ctx, key)
		if err == nil && o.Size < 0 {
			return errNoLength
		}
		info = b.objectInfo(&o)
		return err
	})
	if err != nil {
		return Info{}, err
	}
	return info, nil
}

func (b *bucket) request(ctx context.Context, send func() error) error {
	if err := b.requests.take(ctx); err != nil {
		return err
	}
	defer b.requests.give()
	return b.patience.retry(ctx, send)
}

package coco

import (
	"bytes"
	"context"
	"encoding/gob"
	"io"
	"unsafe"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// indexVersion must rise when the same file would give another index, or other values.
const indexVersion = 1

// index says where a file has each record's JSON.
type index struct {
	// Entries has those of "images", and then one for each other id that annotations refer to.
	Entries []entry
	Images  int
	// Annotations is in the order of the entries' ids, and within one id in the file's.
	Annotations []annotation
	Categories  []category
	// ImageKeys and AnnotationKeys are in the order in which they first occur.
	ImageKeys, AnnotationKeys []string
	RepeatedIDs               int
	Checksum                  record.Digest
}

// entry is an object in "images", and its part of index.Annotations.
type entry struct {
	Offset         int64
	Size, From, To int32
}

// annotation is an object in "annotations". Its segmentation, which is most of it, is parsed only for masks.
type annotation struct {
	Offset                                   int64
	Size, SegmentationFrom, SegmentationSize int32
	// group numbers its image's id, until the annotations are in order.
	group int32
}

type category struct {
	ID        int64    `json:"id"`
	Name      string   `json:"name"`
	Keypoints []string `json:"keypoints"`
}

// file is one annotation file.
type file struct {
	index
	info storage.Info
	// content is the JSON: a local copy if the file is compressed or remote, as an image's annotations lie apart.
	content  storage.Blob
	imageDir string
	// first is the number of its first record.
	first int64
}

func openFile(ctx context.Context, r *format.Request, info storage.Info) (*file, error) {
	done, err := r.TakeTurn(ctx, info.Remote())
	if err != nil {
		return nil, err
	}
	defer done()
	f := &file{info: info}
	if err := f.openContent(ctx, r); err != nil {
		return nil, err
	}
	key := derived.NewKey("coco index", indexVersion, info.Identity())
	stored, ok := r.Derived.Load(key)
	if ok && gob.NewDecoder(bytes.NewReader(stored)).Decode(&f.index) == nil {
		return f, r.Build.Charge(indexName, f.size())
	}
	f.index, err = scan(ctx, r, f.content)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(&f.index); err != nil {
		return nil, err
	}
	r.Derived.Save(key, encoded.Bytes())
	return f, r.Build.Charge(indexName, f.size())
}

const indexName = "the index of a COCO file"

func (x *index) size() int64 {
	const categorySize = 256
	return int64(cap(x.Entries)*int(unsafe.Sizeof(entry{})) + cap(x.Annotations)*int(unsafe.Sizeof(annotation{})) +
		len(x.Categories)*categorySize)
}

func (f *file) openContent(ctx context.Context, r *format.Request) error {
	f.content = r.Tree.Blob(f.info)
	_, compression, err := r.Peek(ctx, f.content)
	if err != nil || compression == "" && !f.info.Remote() {
		return err
	}
	original := f.content
	key := derived.NewKey("coco copy", indexVersion, f.info.Identity())
	copied, err := r.Derived.Copy(ctx, key, func(ctx context.Context, dst io.Writer) error {
		return withContent(ctx, original, compression, func(src io.Reader) error {
			_, err := io.Copy(dst, src)
			return err
		})
	})
	if err != nil {
		return err
	}
	r.Build.OnClose(copied.Release)
	f.content = copied
	return nil
}

func withContent(ctx context.Context, blob storage.Blob, c format.Compression, read func(io.Reader) error) error {
	src, err := blob.Sequential(ctx)
	if err != nil {
		return err
	}
	defer src.Close()
	if c == "" {
		return read(src)
	}
	return read(c.Inflate(src))
}

package storage

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
)

// A gap this long costs less than another request. Longer spans go faster as
// several requests.
var remoteMerge = merging{gap: 64 << 10, length: 4 << 20}

var errNoRanges = fault.New(fault.BadData, "store_no_ranges", "the object store does not serve parts of this object").
	WithHint("store it without a Content-Encoding, and remove any proxy that drops Range headers")

// object is the Blob of an object in a bucket.
type object struct {
	info   Info
	bucket *bucket
}

func (o *object) Size() int64 { return o.info.Size }

func (o *object) Remote() bool { return true }

func (o *object) Read(ctx context.Context, ranges ...Range) error {
	if err := o.info.checkRanges(ranges); err != nil {
		return o.fault(err)
	}
	sorted := sortRanges(ranges)
	defer sorted.free()
	if len(sorted.ranges) == 0 {
		return o.fault(o.check(ctx))
	}
	return o.fault(o.readSpans(ctx, sorted.ranges))
}

func (o *object) fault(err error) error {
	if errors.Is(err, errAbsent) {
		err = changed("deleted")
	}
	if err != nil && fault.From(err).Kind == fault.Changed {
		o.bucket.changes.Add(1)
	}
	return about(o.info.Path, err)
}

func (o *object) check(ctx context.Context) error {
	now, err := o.bucket.head(ctx, o.info.location)
	if err == nil && (now.Version != o.info.Version || now.Size != o.info.Size) {
		return changed("replaced")
	}
	return err
}

func (o *object) readSpans(ctx context.Context, sorted []Range) error {
	first := remoteMerge.first(sorted)
	if len(first.ranges) == len(sorted) {
		return o.readSpan(ctx, first)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(o.bucket.requests))
	for len(sorted) > 0 {
		next := remoteMerge.first(sorted)
		sorted = sorted[len(next.ranges):]
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			return o.readSpan(ctx, next)
		})
	}
	return group.Wait()
}

// readSpan pours one response straight into the ranges.
func (o *object) readSpan(ctx context.Context, r span) error {
	if err := o.bucket.requests.take(ctx); err != nil {
		return err
	}
	defer o.bucket.requests.give()
	body := &download{ctx: ctx, object: o, offset: r.offset, end: r.end}
	defer body.Close()
	var last Range // the range that ends at body.offset
	for _, part := range r.ranges {
		dst := part.Dst
		if part.Offset < body.offset {
			overlap := copy(dst, last.Dst[part.Offset-last.Offset:])
			dst = dst[overlap:]
		}
		if gap := part.Offset - body.offset; gap > 0 {
			if _, err := io.CopyN(io.Discard, body, gap); err != nil {
				return err
			}
		}
		if len(dst) == 0 {
			continue
		}
		if _, err := io.ReadFull(body, dst); err != nil {
			return err
		}
		last = part
	}
	return nil
}

func (o *object) Sequential(ctx context.Context) (io.ReadCloser, error) {
	if err := o.info.checkRanges(nil); err != nil {
		return nil, o.fault(err)
	}
	return &objectReader{download{ctx: ctx, object: o, end: o.info.Size}}, nil
}

// An objectReader checks at the end because a store goes on sending the version
// that a request began with.
type objectReader struct{ download }

func (r *objectReader) Read(p []byte) (int, error) {
	n, err := r.download.Read(p)
	if errors.Is(err, io.EOF) {
		err = r.object.check(r.ctx)
		if err == nil {
			return 0, io.EOF
		}
	}
	return n, r.object.fault(err)
}

// A download reads part of one version of an object. When a response is cut or
// stalls, it asks again for what is left.
type download struct {
	ctx         context.Context
	object      *object
	offset, end int64
	body        io.ReadCloser // nil between responses
}

func (d *download) Read(p []byte) (n int, err error) {
	if d.offset == d.end {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), d.end-d.offset)]
	err = d.object.bucket.patience.retry(d.ctx, func() (err error) {
		if d.body == nil {
			d.body, err = d.get()
			if err != nil {
				return err
			}
		}
		n, err = d.body.Read(p)
		d.offset += int64(n)
		if err != nil {
			d.Close()
		}
		if n > 0 {
			return nil
		}
		return err
	})
	return n, err
}

func (d *download) get() (io.ReadCloser, error) {
	info := &d.object.info
	span := strconv.FormatInt(d.offset, 10) + "-" + strconv.FormatInt(d.end-1, 10)
	part := objectPart{key: info.location, byteRange: "bytes=" + span}
	if info.Version != "" {
		part.etag = `"` + info.Version + `"`
	}
	body, header, err := d.object.bucket.client.get(d.ctx, part)
	if err != nil {
		return nil, err
	}
	if err := d.verify(header, span); err != nil {
		body.Close()
		return nil, err
	}
	return body, nil
}

// verify does not trust a store, or a proxy before it, to have obeyed If-Match and Range.
func (d *download) verify(got http.Header, span string) error {
	info := &d.object.info
	wholeSize := strconv.FormatInt(info.Size, 10)
	part, size, _ := strings.Cut(got.Get("Content-Range"), "/")
	switch {
	case strings.Trim(got.Get("Etag"), `"`) != info.Version, size != "" && size != "*" && size != wholeSize:
		return changed("replaced")
	case part == "bytes "+span:
		return nil
	case part == "" && d.offset == 0 && got.Get("Content-Length") == wholeSize:
		return nil
	}
	return errNoRanges
}

func (d *download) Close() error {
	if d.body != nil {
		d.body.Close()
		d.body = nil
	}
	return nil
}

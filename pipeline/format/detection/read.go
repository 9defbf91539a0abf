package detection

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// Text is a small file's content, or why the record that needs it cannot be served.
type Text struct {
	Content []byte
	Problem error
}

// ReadTexts reads the files for which row is true, each whole and in the version that was listed.
func ReadTexts(
	ctx context.Context, r *format.Request, files *listing.Selection, count int, row func(int) (storage.Row, bool),
	alloc memory.Allocator,
) ([]Text, error) {
	texts := make([]Text, count)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(format.RemoteConcurrency)
	var err error
	for i := 0; i < count && err == nil; i++ {
		file, exists := row(i)
		if !exists {
			continue
		}
		texts[i].Problem = Skippable(r.Limits.Record.Check(files.Size(file)))
		if texts[i].Problem != nil {
			continue
		}
		texts[i].Content, err = alloc.Alloc(int(files.Size(file)))
		read := func() error { return readInto(ctx, r, files, file, texts[i].Content) }
		switch {
		case err != nil:
		case files.Remote(file):
			group.Go(read)
		default:
			err = read()
		}
	}
	if failure := group.Wait(); failure != nil {
		return nil, failure
	}
	return texts, err
}

// ReadText reads one file that the dataset cannot do without, less any byte order mark.
func ReadText(ctx context.Context, r *format.Request, files *listing.Selection, row storage.Row) (string, error) {
	if err := r.Limits.Record.Check(files.Size(row)); err != nil {
		return "", format.At(err, fault.Place{File: files.Path(row)})
	}
	if err := r.Build.Charge("a list", files.Size(row)); err != nil {
		return "", err
	}
	content := make([]byte, files.Size(row))
	err := readInto(ctx, r, files, row, content)
	return strings.TrimPrefix(string(content), "\ufeff"), err
}

// Head reads the start of a file.
func Head(ctx context.Context, r *format.Request, files *listing.Selection, row storage.Row) (string, error) {
	const size = 4096
	info, err := files.Stat(row)
	if err != nil {
		return "", err
	}
	head, err := format.ReadHead(ctx, r.Tree.Blob(info), size)
	return strings.TrimPrefix(string(head), "\ufeff"), err
}

func readInto(ctx context.Context, r *format.Request, files *listing.Selection, row storage.Row, dst []byte) error {
	info, err := files.Current(row)
	if err != nil || len(dst) == 0 {
		return err
	}
	return r.Tree.Blob(info).Read(ctx, storage.Range{Dst: dst})
}

// Skippable marks an error as one record's. It passes nil.
func Skippable(err error) error {
	if err == nil {
		return nil
	}
	problem := *fault.From(err)
	problem.Skippable = true
	return &problem
}

// ParseOne makes a record the one that a parser reads values of.
func ParseOne(ctx context.Context, parser Parser, record int64) error {
	if err := parser.Load(ctx, []int64{record}, memory.Heap{}); err != nil {
		return err
	}
	return parser.Parse(0)
}

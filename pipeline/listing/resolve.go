package listing

import (
	"context"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// Resolve is Select with a Lister of its own.
func Resolve(ctx context.Context, tree *storage.Tree, most limit.Limit, patterns []string) (*Selection, error) {
	return New(tree, keep.NewStore(1<<40), most).Select(ctx, patterns)
}

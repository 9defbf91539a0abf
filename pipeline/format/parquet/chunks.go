package parquet

import (
	"context"

	"batchwell/pipeline/format"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// chunksAtOnce counts the first chunks that are asked of a store together: those that fit in one window.
// Small row groups would otherwise cost a request each, one after another.
func (c *copier) chunksAtOnce(chunks []chunk) int {
	if !c.section.shard.info.Remote() {
		return 1
	}
	room := int64(c.windowSize())
	for i, chunk := range chunks {
		room -= chunk.size
		if room < 0 {
			return max(i, 1)
		}
	}
	return len(chunks)
}

func (c *copier) copyChunks(ctx context.Context, chunks []chunk, progress func(int64)) error {
	if len(chunks) == 1 {
		return c.copyChunk(ctx, chunks[0], nil, progress)
	}
	var size int64
	for _, chunk := range chunks {
		size += chunk.size
	}
	window := memory.Get(int(size))
	defer memory.Put(window)
	ranges := make([]storage.Range, len(chunks))
	rest := window
	for i, chunk := range chunks {
		ranges[i] = storage.Range{Offset: chunk.offset, Dst: rest[:chunk.size]}
		rest = rest[chunk.size:]
	}
	f := c.section.shard
	if err := f.blob.Read(ctx, ranges...); err != nil {
		return format.InFile(err, f.info)
	}
	for i, chunk := range chunks {
		if err := c.copyChunk(ctx, chunk, ranges[i].Dst, progress); err != nil {
			return err
		}
	}
	return nil
}

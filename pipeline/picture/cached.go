package picture

import (
	"context"
	"encoding/binary"
	"image"

	"github.com/zeebo/xxh3"

	"batchwell/imaging"
	"batchwell/pipeline/cache"
)

// fetch returns the image's entry, or the claim to make it, or neither if there is no cache.
func (l *Loader) fetch(ctx context.Context, request *Request) (*cache.Entry, *cache.Claim, error) {
	if l.Cache == nil {
		return nil, nil, nil
	}
	return l.Cache.Fetch(ctx, l.key(request), l.Buffers)
}

// finish renders an image from its entry.
func (l *Loader) finish(ctx context.Context, request *Request, entry *cache.Entry) error {
	dst, err := request.place(unpackSource(entry.Meta))
	if err != nil {
		return err
	}
	return l.onWorker(ctx, request.Plan.ScratchBytes(), func(renderer *imaging.Renderer) error {
		renderer.Finish(dst, entry.Data, request.Plan)
		return nil
	})
}

// prepare makes the cache's entry. It gives nil if there is no room, and also
// if the image is damaged: the damage may lie outside this draw's crop.
func prepare(
	renderer *imaging.Renderer, claim *cache.Claim, encoded []byte, plan *imaging.Plan, source imaging.Source,
) *cache.Entry {
	if claim == nil {
		return nil
	}
	prepared := claim.Reserve(plan.PreparedBytes())
	if prepared == nil || renderer.Prepare(prepared, encoded, plan) != nil {
		return nil
	}
	return claim.Commit(packSource(source))
}

func (l *Loader) key(request *Request) cache.Key {
	text := append(l.keyText[:0], request.Recipe.CacheKey()...)
	if request.File != nil {
		text = append(text, "\x00file "...)
		text = append(text, request.File.Identity()...)
	} else {
		text = append(text, "\x00record "...)
		text = append(text, request.Identity...)
	}
	l.keyText = text
	return xxh3.Hash128(text).Bytes()
}

func packSource(source imaging.Source) (meta [16]byte) {
	binary.LittleEndian.PutUint32(meta[0:], uint32(source.Size.X))
	binary.LittleEndian.PutUint32(meta[4:], uint32(source.Size.Y))
	meta[8] = source.Orientation
	return meta
}

func unpackSource(meta [16]byte) imaging.Source {
	size := image.Pt(int(binary.LittleEndian.Uint32(meta[0:])), int(binary.LittleEndian.Uint32(meta[4:])))
	return imaging.Source{Size: size, Orientation: meta[8]}
}

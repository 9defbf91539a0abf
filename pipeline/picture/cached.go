package picture

import (
	"context"
	"encoding/binary"
	"image"
	"strconv"

	"github.com/zeebo/xxh3"

	"batchwell/imaging"
	"batchwell/pipeline/cache"
)

// fetch returns the image's entry, or the claim to make it, or neither if there is no cache.
func (l *Loader) fetch(ctx context.Context, request *Request) (*cache.Entry, *cache.Claim, error) {
	if l.Cache == nil {
		return nil, nil, nil
	}
	entry, claim, err := l.Cache.Fetch(ctx, l.key(request, "first"), l.Buffers)
	if entry == nil {
		return nil, claim, err
	}
	// Recipes for uint8 and for floats share the entries of 8-bit images, and the key comes before
	// the header. So a 16-bit image has the first key in one depth, and a second key in the other.
	deep := request.Recipe.IsDeep(unpackSource(entry.Meta))
	if deep == (entry.Meta[deepAt] == 1) {
		return entry, nil, nil
	}
	entry.Release()
	return l.Cache.Fetch(ctx, l.key(request, "deep="+strconv.FormatBool(deep)), l.Buffers)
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
	renderer *imaging.Renderer, claim *cache.Claim, encoded []byte, plan *imaging.Plan, meta [16]byte,
) *cache.Entry {
	if claim == nil {
		return nil
	}
	prepared := claim.Reserve(plan.PreparedBytes())
	if prepared == nil || renderer.Prepare(prepared, encoded, plan) != nil {
		return nil
	}
	return claim.Commit(meta)
}

func (l *Loader) key(request *Request, variant string) cache.Key {
	text := append(l.keyText[:0], request.Recipe.CacheKey()...)
	text = append(text, 0)
	text = append(text, variant...)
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

// Where an entry's Meta has what.
const (
	widthAt       = 0
	heightAt      = 4
	orientationAt = 8
	sixteenBitsAt = 9
	deepAt        = 10
)

func packMeta(source imaging.Source, deep bool) (meta [16]byte) {
	binary.LittleEndian.PutUint32(meta[widthAt:], uint32(source.Size.X))
	binary.LittleEndian.PutUint32(meta[heightAt:], uint32(source.Size.Y))
	meta[orientationAt] = source.Orientation
	if source.SixteenBits {
		meta[sixteenBitsAt] = 1
	}
	if deep {
		meta[deepAt] = 1
	}
	return meta
}

func unpackSource(meta [16]byte) imaging.Source {
	width := int(binary.LittleEndian.Uint32(meta[widthAt:]))
	height := int(binary.LittleEndian.Uint32(meta[heightAt:]))
	return imaging.Source{
		Size: image.Pt(width, height), Orientation: meta[orientationAt], SixteenBits: meta[sixteenBitsAt] == 1,
	}
}

package picture

import (
	"context"
	"strconv"

	"github.com/zeebo/xxh3"

	"batchwell/imaging"
	"batchwell/pipeline/cache"
)

// An image has one entry for all its views: their pixels before the first
// random transform or, if the dataset's pixels do not fit, its packed coefficients.

// fetch returns the image's entry, or the claim to make it, or neither if there is no cache.
func (l *Loader) fetch(ctx context.Context, r *rendering) (*cache.Entry, *cache.Claim, error) {
	if l.Cache == nil {
		return nil, nil, nil
	}
	entry, claim, err := l.Cache.Fetch(ctx, l.key(r, "first"), l.Buffers)
	if entry == nil {
		return nil, claim, err
	}
	// Recipes for uint8 and for floats share the entries of 8-bit images, and the key comes before
	// the header. So a 16-bit image has the first key in one depth, and a second key in the other.
	kept := unpackMeta(entry.Meta)
	deep := r.views[0].Recipe.IsDeep(kept.source)
	if deep == kept.deep {
		return entry, nil, nil
	}
	entry.Release()
	return l.Cache.Fetch(ctx, l.key(r, "deep="+strconv.FormatBool(deep)), l.Buffers)
}

func (l *Loader) key(r *rendering, variant string) cache.Key {
	text := strconv.AppendInt(append(l.keyText[:0], "packing "...), imaging.PackVersion, 10)
	for i, view := range r.views {
		if r.firstLike(i) == i {
			text = append(append(text, 0), view.Recipe.CacheKey()...)
			text = strconv.AppendBool(text, keepsDepth(view.Recipe) == keepsDepth(r.views[0].Recipe))
		}
	}
	return l.keyOf(append(append(text, 0), variant...), &r.Image)
}

// keyOf ends a key's text, which began in l.keyText, with what the image is.
func (l *Loader) keyOf(text []byte, img *Image) cache.Key {
	if img.File != nil {
		text = append(text, "\x00file "...)
		text = append(text, img.File.Identity()...)
	} else {
		text = append(text, "\x00record "...)
		text = append(text, img.Identity...)
	}
	l.keyText = text
	return xxh3.Hash128(text).Bytes()
}

func (l *Loader) renderEntry(ctx context.Context, r *rendering, entry *cache.Entry) (err error) {
	kept := unpackMeta(entry.Meta)
	var scratch int64
	if kept.packed {
		scratch, err = r.placeFor(entry.Data)
	} else {
		err = r.place(kept.source)
		scratch = r.scratch
	}
	if err != nil {
		return err
	}
	l.demand.Add(r.demandOf(kept, len(entry.Data)))
	return l.onWorker(ctx, scratch, func(renderer *imaging.Renderer) error { return r.finish(renderer, entry) })
}

func (r *rendering) finish(renderer *imaging.Renderer, entry *cache.Entry) error {
	if unpackMeta(entry.Meta).packed {
		return renderer.RenderPacked(entry.Data, r.placed...)
	}
	for i, view := range r.placed {
		renderer.Finish(view.Dst, entry.Data[r.starts[i]:], view.Plan)
	}
	return nil
}

// keep makes the image's entry. It gives nil if there is no room, and also
// if the image is damaged: the damage may lie outside this draw's crop.
func (l *Loader) keep(renderer *imaging.Renderer, r *rendering, encoded []byte, claim *cache.Claim) *cache.Entry {
	kept := meta{source: r.source, deep: r.views[0].Recipe.IsDeep(r.source)}
	// Coefficients take about 1.4 times the file, which pixels that a resize has shrunk may not.
	if 2*r.pixelBytes > 3*len(encoded) && imaging.Packs(encoded) {
		kept.fileBytes = len(encoded)
	}
	atHand := l.demand
	atHand.Add(r.demandOf(kept, 0))
	var entry *cache.Entry
	if kept.fileBytes > 0 && !l.Cache.FitsAsPixels(atHand) {
		entry = r.keepPacked(renderer, encoded, claim, kept)
	} else {
		entry = r.keepPixels(renderer, encoded, claim, kept)
	}
	if entry == nil {
		claim.Abandon()
		l.demand = atHand
		return nil
	}
	l.demand.Add(r.demandOf(unpackMeta(entry.Meta), len(entry.Data)))
	return entry
}

func (r *rendering) keepPacked(renderer *imaging.Renderer, encoded []byte, claim *cache.Claim, kept meta) *cache.Entry {
	if !claim.MayFit(len(encoded) / 2) {
		return nil
	}
	packed := renderer.Pack(encoded, r.views[0].Plan, r.pixelBytes)
	if packed == nil {
		kept.fileBytes = 0
		return r.keepPixels(renderer, encoded, claim, kept)
	}
	kept.packed = true
	return claim.Store(packed, kept.pack())
}

func (r *rendering) keepPixels(renderer *imaging.Renderer, encoded []byte, claim *cache.Claim, kept meta) *cache.Entry {
	room := claim.Reserve(r.pixelBytes)
	if room == nil {
		return nil
	}
	var distinct []imaging.View
	for i, view := range r.views {
		if r.firstLike(i) == i {
			distinct = append(distinct, imaging.View{Plan: view.Plan, Dst: room[r.starts[i]:]})
		}
	}
	if renderer.PrepareViews(encoded, distinct...) != nil {
		return nil
	}
	return claim.Commit(kept.pack())
}

func (r *rendering) demandOf(kept meta, entryBytes int) cache.Demand {
	demand := cache.Demand{Images: 1, PixelBytes: int64(r.pixelBytes)}
	switch {
	case kept.packed:
		demand.Packed = int64(entryBytes)
		demand.PackedFrom = int64(kept.fileBytes)
	case kept.fileBytes > 0:
		demand.Unpacked = int64(kept.fileBytes)
	default:
		demand.Plain = demand.PixelBytes
	}
	return demand
}

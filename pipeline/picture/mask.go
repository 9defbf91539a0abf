package picture

import (
	"context"
	"errors"
	"fmt"
	"time"

	"batchwell/imaging"
	"batchwell/pipeline/cache"
)

// masking is one mask on its way to dst.
type masking struct {
	Image
	dst    []int32
	plan   *imaging.Plan
	colors [][3]uint8
	pad    int32
}

// RenderMask writes the values of a mask that follows plan. Neither they nor whether it fails depend on the cache.
func (l *Loader) RenderMask(
	ctx context.Context, dst []int32, mask Image, plan *imaging.Plan, colors [][3]uint8, pad int32,
) error {
	defer l.count(time.Now())
	m := &masking{Image: mask, dst: dst, plan: plan, colors: colors, pad: pad}
	return l.withLatest(ctx, &m.Image, func() error {
		entry, claim, err := l.fetchMask(ctx, m)
		if err != nil {
			return err
		}
		if claim != nil {
			defer claim.Abandon()
		}
		if entry != nil {
			defer entry.Release()
			if err := l.renderMaskEntry(ctx, m, entry); !errors.Is(err, ErrNotCached) {
				return err
			}
		}
		return l.withBytes(ctx, &m.Image, func(encoded []byte) error { return l.decodeMask(ctx, m, encoded, claim) })
	})
}

func (l *Loader) fetchMask(ctx context.Context, m *masking) (*cache.Entry, *cache.Claim, error) {
	if l.Cache == nil {
		return nil, nil, nil
	}
	limits := &l.decoders.config.Limits
	text := fmt.Appendf(l.keyText[:0], "mask 1 %s pixels=%d scans=%d colors=%d ",
		imaging.DecoderName(), limits.Pixels.Max, limits.Scans.Max, len(m.colors))
	for _, color := range m.colors {
		text = append(text, color[:]...)
	}
	return l.Cache.Fetch(ctx, l.keyOf(text, &m.Image), l.Buffers)
}

func (l *Loader) renderMaskEntry(ctx context.Context, m *masking, entry *cache.Entry) error {
	kept := unpackMeta(entry.Meta)
	size := kept.source.Size
	return l.onWorker(ctx, int64(size.X)*int64(size.Y)*int64(kept.maskDepth), func(renderer *imaging.Renderer) error {
		classes, ok := renderer.UnpackMask(entry.Data, size, kept.maskDepth)
		if !ok {
			return ErrNotCached
		}
		l.demand.Add(maskDemand(entry.Data))
		return m.plan.SampleMask(m.dst, classes, m.pad)
	})
}

func (l *Loader) decodeMask(ctx context.Context, m *masking, encoded []byte, claim *cache.Claim) error {
	scratch, err := m.plan.MaskScratchBytes(encoded, m.colors)
	if err != nil {
		return err
	}
	return l.onWorker(ctx, scratch, func(renderer *imaging.Renderer) error {
		classes, err := renderer.DecodeMask(encoded, m.plan, m.colors)
		if err != nil {
			return err
		}
		if claim == nil || !l.keepMask(renderer, classes, claim) {
			l.Uncached++
		}
		return m.plan.SampleMask(m.dst, classes, m.pad)
	})
}

func (l *Loader) keepMask(renderer *imaging.Renderer, classes imaging.Classes, claim *cache.Claim) (kept bool) {
	packed := renderer.PackMask(classes)
	if packed == nil {
		return false
	}
	l.demand.Add(maskDemand(packed))
	entry := claim.Store(packed, meta{source: imaging.Source{Size: classes.Size}, maskDepth: classes.Depth}.pack())
	if entry == nil {
		return false
	}
	entry.Release()
	return true
}

// A mask has one form, whether or not pixels fit.
func maskDemand(packed []byte) cache.Demand {
	return cache.Demand{Images: 1, PixelBytes: int64(len(packed)), Plain: int64(len(packed))}
}

package cache

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// maxReported bounds the datasets in Stats, whose ids label metrics.
const maxReported = 32

// The margins are for a sample's error and the unused ends of segments. That of
// advice is the wider, so that the choice of a form comes out as advised.
const (
	choiceMargin = 1.03
	adviceMargin = 1.07
)

// Demand is what some served records ask of the cache.
type Demand struct {
	Records, Images int64
	// PixelBytes is the size of all those images as pixels.
	PixelBytes int64
	// Each image is also in one of three sums. Plain is of the pixels of those that have no smaller form.
	// Packed is of the coefficients that are kept, and Unpacked of the other files that could be packed.
	Plain, Packed, Unpacked int64
	// PackedFrom is the size of the files in Packed.
	PackedFrom int64
}

// Add counts another demand in.
func (d *Demand) Add(other Demand) {
	d.Records += other.Records
	d.Images += other.Images
	d.PixelBytes += other.PixelBytes
	d.Plain += other.Plain
	d.Packed += other.Packed
	d.Unpacked += other.Unpacked
	d.PackedFrom += other.PackedFrom
}

// leastBytes is the size of all the images, each in its smallest form.
func (d *Demand) leastBytes() float64 {
	growth := 1.5 // of photos, until some have been packed
	if d.PackedFrom > 0 {
		growth = float64(d.Packed) / float64(d.PackedFrom)
	}
	return float64(d.Plain+d.Packed) + growth*float64(d.Unpacked)
}

// Use says what the cache does for one dataset. The sizes for all of it are estimates from the records served.
type Use struct {
	// Share is the part of its images that the dataset has put or found in the cache, and Bytes what they take.
	Share float64 `json:"share"`
	Bytes int64   `json:"bytes"`
	// NeededBytes is the size of a cache that would hold all, and PixelBytes of one that would hold all as pixels.
	NeededBytes int64 `json:"needed_bytes"`
	PixelBytes  int64 `json:"pixel_bytes"`
	// Compact is true if some JPEGs are kept as packed coefficients.
	Compact bool `json:"compact"`
	// Full is true if an image found no room, and the cache does not hold all.
	Full bool `json:"-"`
}

// Advice says what is held, and what would hold more.
func (u *Use) Advice() string {
	advice := fmt.Sprintf("the cache holds %d%% of this dataset; --cache-size %s would hold all",
		int(100*u.Share), flagSize(u.NeededBytes))
	if u.PixelBytes <= u.NeededBytes {
		return advice
	}
	return fmt.Sprintf("%s, and %s all as pixels, which is fastest", advice, flagSize(u.PixelBytes))
}

// flagSize rounds up.
func flagSize(n int64) string {
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	if n > 10*gibibyte {
		return fmt.Sprintf("%dGiB", roundUp(n, gibibyte)/gibibyte)
	}
	return fmt.Sprintf("%dMiB", roundUp(n, mebibyte)/mebibyte)
}

// Count adds what served records asked of the cache.
func (v *View) Count(served Demand) {
	c := v.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	v.demand.Add(served)
	if c.reported[v.id] != v {
		c.report(v)
	}
}

// report gives a view a place in the stats. If there is none, it takes that of a view that has been idle.
func (c *Cache) report(v *View) {
	if len(c.reported) == maxReported && c.reported[v.id] == nil {
		views := slices.Collect(maps.Values(c.reported))
		idlest := slices.MinFunc(views, func(a, b *View) int { return a.lastUsed.Compare(b.lastUsed) })
		if v.lastUsed.Sub(idlest.lastUsed) < time.Minute {
			return
		}
		delete(c.reported, idlest.id)
	}
	c.reported[v.id] = v
}

// Use is nil for a nil view, and before an image has been served.
func (v *View) Use() *Use {
	if v == nil {
		return nil
	}
	v.cache.mu.Lock()
	defer v.cache.mu.Unlock()
	if v.demand.Images == 0 {
		return nil
	}
	return new(v.use())
}

func (v *View) use() Use {
	d := &v.demand
	use := Use{
		Share: min(float64(v.held.entries)/v.allImages(d), 1), Bytes: v.held.bytes,
		PixelBytes: v.sizeForAll(d, float64(d.PixelBytes), adviceMargin), Compact: d.Packed > 0,
	}
	use.Full = v.refused && use.Share < 1
	use.NeededBytes = use.PixelBytes
	if use.Compact || use.Full {
		use.NeededBytes = min(v.sizeForAll(d, d.leastBytes(), adviceMargin), use.PixelBytes)
	}
	return use
}

// allImages estimates the dataset's images from a sample of its records.
func (v *View) allImages(sample *Demand) float64 {
	return max(math.Round(float64(sample.Images)*float64(v.records)/float64(sample.Records)), 1)
}

// sizeForAll is the size of a cache for the whole dataset, if a sample of its records has images of so many bytes.
func (v *View) sizeForAll(sample *Demand, bytes, margin float64) int64 {
	const spare, perEntry = 32 << 10, entryOverhead + alignment
	perRecord := (bytes + perEntry*float64(sample.Images)) / float64(sample.Records)
	if v.beside != nil && v.beside.held.entries > 0 {
		perRecord += float64(v.beside.held.bytes/v.beside.held.entries + perEntry)
	}
	return int64(min(margin*perRecord*float64(v.records)+spare, 1<<62))
}

// FitsAsPixels says whether all images that are not held yet would fit as pixels, in the room that other
// busy datasets leave. It judges by the records served and the one at hand. In a cache between the two
// sizes it turns true near the end of the first epoch, so that what coefficients leave over holds pixels.
func (v *View) FitsAsPixels(atHand Demand) bool {
	c := v.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	v.survey()
	atHand.Records = 1
	atHand.Add(v.demand)
	all := v.allImages(&atHand)
	held := float64(v.held.bytes) * float64(atHand.Images) / all
	rest := float64(atHand.PixelBytes) * max(1-float64(v.held.entries)/all, 0)
	return v.sizeForAll(&atHand, held+rest, choiceMargin) <= c.size-v.othersBytes
}

// MayFit is false if Reserve would find no room for n bytes. Ask it before costly work on an entry.
func (cl *Claim) MayFit(n int) bool {
	v := cl.view
	c := v.cache
	writable := c.folder == nil || c.canWrite()
	c.mu.Lock()
	defer c.mu.Unlock()
	v.survey()
	indexed := int64(len(c.entries)) < c.maxEntries || v.idleBytes > 0
	fits := writable && (len(v.freed) > 0 || indexed && c.stats.Bytes-v.idleBytes+int64(n) <= c.size)
	v.refused = v.refused || writable && !fits
	return fits
}

// survey brings idleBytes and othersBytes up to date, to within a second.
func (v *View) survey() {
	now := v.cache.now()
	if now.Before(v.nextSurvey) {
		return
	}
	v.nextSurvey = now.Add(time.Second)
	v.idleBytes = 0
	v.othersBytes = 0
	for s := range v.cache.segments {
		switch {
		case now.Sub(s.lastUsed()) > idleAfter:
			v.idleBytes += s.charged
		case cmp.Or(s.userOf(v), s.userOf(v.beside)) == nil:
			v.othersBytes += s.charged
		}
	}
}

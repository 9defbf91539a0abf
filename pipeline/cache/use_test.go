package cache

import (
	"math"
	"strconv"
	"testing"
	"time"
)

var oneImage = Demand{Records: 1, Images: 1, PixelBytes: imageSize, Plain: imageSize}

func TestTheShareIsWhatALaterEpochHits(t *testing.T) {
	eachKind(t, func(t *testing.T, dir string) {
		c, wait := open(t, 100*imageSize, dir)
		v := c.View("a", 400)
		if v.Use() != nil {
			t.Error("a dataset that has served nothing is described")
		}
		v.Count(oneImage)
		epoch(t, v, 0, 400, 0)
		hits := epoch(t, v, 0, 400, 1)
		use := v.Use()
		if int(math.Round(400*use.Share)) != hits || !use.Full || c.Stats().Uses["a"].Share != use.Share {
			t.Errorf("%d hits, %+v", hits, use)
		}
		if use.NeededBytes < 400*imageSize || use.NeededBytes > 440*imageSize {
			t.Errorf("%d bytes are said to hold all", use.NeededBytes)
		}

		wait(2 * idleAfter)
		epoch(t, c.View("b", 400), 1000, 400, 0)
		if use := v.Use(); use.Share != 0 || use.Bytes != 0 {
			t.Errorf("after its eviction: %+v", use)
		}
	})
}

func TestPixelsMustFitBesideOtherBusyDatasets(t *testing.T) {
	c, wait := open(t, 100*imageSize, "")
	first := c.View("first", 60)
	second := c.View("second", 60)
	epoch(t, first, 0, 60, 0)
	if !first.FitsAsPixels(oneImage) || second.FitsAsPixels(oneImage) {
		t.Error("only the first has room")
	}
	wait(2 * idleAfter)
	if !second.FitsAsPixels(oneImage) {
		t.Error("an idle dataset keeps the room")
	}
}

func TestTheStatsNameFewDatasets(t *testing.T) {
	c, wait := open(t, 100*imageSize, "")
	serve := func(id string) {
		v := c.View(id, 1)
		get(t, v, 0)
		v.Count(oneImage)
	}
	for n := range 3 * maxReported {
		serve(strconv.Itoa(n))
	}
	wait(time.Hour)
	serve("late")
	if uses := c.Stats().Uses; len(uses) != maxReported || uses["late"].Share != 1 {
		t.Errorf("got %d datasets, and %+v for the last", len(uses), uses["late"])
	}
}

func TestAdviceRoundsSizesUp(t *testing.T) {
	use := Use{Share: 0.419, NeededBytes: 5<<20 + 1, PixelBytes: 20<<30 + 1}
	const want = "the cache holds 41% of this dataset; --cache-size 6MiB would hold all, " +
		"and 21GiB all as pixels, which is fastest"
	if got := use.Advice(); got != want {
		t.Errorf("got %q", got)
	}
}

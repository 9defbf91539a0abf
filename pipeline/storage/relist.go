package storage

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
)

const (
	// markEvery is less than pageSize, so that pages from neighbouring marks overlap though keys were added.
	markEvery = 900
	// pagesAhead bounds the pages that one listing has asked for and not used.
	pagesAhead        = 32
	maxMarkedListings = 256
)

// landmarks has every markEvery-th key of each long listing, as it last was.
type landmarks struct {
	mutex     sync.Mutex
	byListing map[pageQuery][]string
}

func (l *landmarks) of(listing pageQuery) []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.byListing[listing]
}

func (l *landmarks) set(listing pageQuery, marks []string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	// A store that lists in no order cannot start after a key.
	if len(marks) == 0 || !slices.IsSorted(marks) {
		delete(l.byListing, listing)
		return
	}
	if l.byListing == nil || len(l.byListing) >= maxMarkedListings {
		l.byListing = map[pageQuery][]string{}
	}
	l.byListing[listing] = marks
}

// A pager gives a listing's pages in order. Each page names the next, so a first listing waits for one after
// another. A later one asks for many at once, from the marks of the one before. It uses such a page only
// from the key at which the last one ended, so wrong marks cost time and never a key.
type pager struct {
	bucket  *bucket
	listing pageQuery
	// unasked are the old marks that no page in ahead starts at.
	unasked []string
	ahead   []earlyPage

	token string
	// last is the key that ended the last page, or "" if that is not known.
	last  string
	keys  int
	marks []string
}

type earlyPage struct {
	after string
	// arrival gives nil if the request failed.
	arrival chan *page
}

func (p *pager) next(ctx context.Context, size int) (*page, error) {
	fetched := p.takeEarly(ctx)
	if fetched == nil {
		query := p.listing
		query.token = p.token
		var err error
		fetched, err = p.bucket.fetchPage(ctx, query, size)
		if err != nil {
			return nil, err
		}
	}
	if fetched.IsTruncated && fetched.NextContinuationToken == p.token {
		return nil, unavailable("repeats the same page of a listing")
	}
	p.note(fetched)
	return fetched, nil
}

// takeEarly gives what follows the last page, if a page that was asked for early has it.
func (p *pager) takeEarly(ctx context.Context) *page {
	for p.askAhead(ctx); len(p.ahead) > 0 && p.ahead[0].after < p.last; p.askAhead(ctx) {
		early := <-p.ahead[0].arrival
		p.ahead = p.ahead[1:]
		if early == nil || len(early.CommonPrefixes) > 0 {
			continue
		}
		at := slices.IndexFunc(early.Contents, func(o minio.ObjectInfo) bool { return o.Key == p.last })
		if at >= 0 && at+1 < len(early.Contents) {
			early.Contents = early.Contents[at+1:]
			return early
		}
	}
	return nil
}

func (p *pager) askAhead(ctx context.Context) {
	for len(p.unasked) > 0 && len(p.ahead) < pagesAhead {
		query := p.listing
		query.after = p.unasked[0]
		p.unasked = p.unasked[1:]
		arrival := make(chan *page, 1)
		p.ahead = append(p.ahead, earlyPage{query.after, arrival})
		go func() {
			fetched, _ := p.bucket.fetchPage(ctx, query, pageSize) // the page before names another way to it
			arrival <- fetched
		}()
	}
}

func (p *pager) note(fetched *page) {
	p.token = fetched.NextContinuationToken
	// Folders come in a list of their own, which hides where among the keys they lie.
	if len(fetched.CommonPrefixes) > 0 {
		p.last = ""
		return
	}
	for i := range fetched.Contents {
		p.last = fetched.Contents[i].Key
		p.keys++
		if p.keys%markEvery == 0 {
			p.marks = append(p.marks, strings.Clone(p.last))
		}
	}
}

package finder

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"batchwell/pipeline/fault"
)

const (
	// A list that lacks what is sought is made again once it is this old, and
	// old enough that making lists takes a tenth of the time at most.
	listLife = 2 * time.Second
	maxLists = 1 << 16
	// neighbours is how many names on each side of a missing one may be suggested.
	neighbours = 8
)

// recentLists keeps lists that are slow to make. The zero value is ready.
type recentLists struct {
	mutex sync.Mutex
	byKey map[string]*recentList
}

type recentList struct {
	turn    *semaphore.Weighted
	items   []string
	expires time.Time
}

// search returns key's list, made anew if it is old and not good enough.
func (l *recentLists) search(ctx context.Context, key string, build func(context.Context, string) ([]string, error), good func([]string) bool) ([]string, error) {
	list := l.entry(key)
	if err := list.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer list.turn.Release(1)
	if good(list.items) || time.Now().Before(list.expires) {
		return list.items, nil
	}
	start := time.Now()
	items, err := build(ctx, key)
	if err != nil {
		return nil, err
	}
	list.items, list.expires = items, time.Now().Add(listLife+10*time.Since(start))
	good(items)
	return items, nil
}

func (l *recentLists) forget(key string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.byKey, key)
}

func (l *recentLists) entry(key string) *recentList {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	list := l.byKey[key]
	if list == nil {
		if l.byKey == nil || len(l.byKey) >= maxLists {
			l.byKey = map[string]*recentList{}
		}
		list = &recentList{turn: semaphore.NewWeighted(1)}
		l.byKey[key] = list
	}
	return list
}

// list returns the sorted names in a folder, those of folders ending in a slash.
func (f *ImageFinder) list(ctx context.Context, folder string) ([]string, error) {
	infos, err := f.tree.List(ctx, folder)
	if hasKind(err, fault.NotFound) || hasKind(err, fault.BadData) {
		return nil, nil
	}
	names := make([]string, len(infos))
	for i, info := range infos {
		if names[i] = strings.Clone(path.Base(info.Path)); info.Dir {
			names[i] += "/"
		}
	}
	slices.Sort(names)
	return names, err
}

// withOtherExtension returns the names that are base with an image's extension
// added, or with its own in another case.
func withOtherExtension(names []string, base string) (matches []string) {
	stem := base
	if isImageExtension(path.Ext(base)) {
		stem = strings.TrimSuffix(base, path.Ext(base))
	}
	first, _ := slices.BinarySearch(names, stem+".")
	for _, name := range names[first:] {
		if !strings.HasPrefix(name, stem+".") {
			break
		}
		added, extends := strings.CutPrefix(name, base)
		if extends && isImageExtension(added) || stem != base && strings.EqualFold(name, base) {
			matches = append(matches, name)
		}
	}
	return matches
}

func isImageExtension(extension string) bool {
	return slices.Contains(ImageExtensions, strings.ToLower(extension))
}

// notFound says what is there in place of a path inside the data folders.
func (f *ImageFinder) notFound(ctx context.Context, name string) error {
	if info, err := f.tree.Stat(ctx, f.dir); err != nil && !hasKind(err, fault.NotFound) {
		return err
	} else if err != nil || !info.Dir {
		return fault.New(fault.NotFound, "file_not_found", `"dir" is %s, and there is no such folder`, fault.Quote(f.dir)).
			WithHint(`"dir" starts at the top of a data folder, as "files" does, not at the manifest`)
	}
	missing := fault.Content("image_not_found", "there is no image %s", fault.Quote(name))
	if strings.Contains(name, "http://") || strings.Contains(name, "https://") {
		return missing.WithHint("images are not fetched from the web: download them into a data folder and list their file names")
	}
	const advice = `correct the entry or "dir", or skip such records with "on_error": "skip"`
	folder, base := path.Split(name)
	names, err := f.listings.search(ctx, folder, f.list, func(names []string) bool { return len(names) > 0 })
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return missing.WithHint("its folder is missing or empty; %s", advice)
	}
	at, _ := slices.BinarySearch(names, base)
	near := names[max(at-neighbours, 0):min(at+neighbours, len(names))]
	return missing.WithHint("the nearest name in its folder is %s; %s", fault.Quote(fault.Nearest(base, near)), advice)
}

package storage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"batchwell/pipeline/limit"
)

// Options are the settings of a Tree.
type Options struct {
	// Files bounds how many names one listing or pattern may go through.
	Files limit.Limit
	// InstanceRole lets object stores use the machine's or container's role.
	InstanceRole bool
	// Endpoint is the object store's URL, in place of AWS_ENDPOINT_URL.
	Endpoint string

	patience patience
}

// A mount puts a store in the tree.
type mount struct {
	name string // "" for the top
	// spellings are the absolute paths or URLs by which a user may name its top.
	spellings []string
	store     store
}

// Open makes the tree of these roots, each DIR, NAME=DIR or
// NAME=s3://bucket/prefix. Where two hold the same path, the first wins. It
// sends no request, so a store that is down does not stop the server starting.
func Open(roots []string, o Options) (*Tree, error) {
	if o.Files == (limit.Limit{}) {
		o.Files = limit.Defaults().Files
	}
	t := &Tree{files: o.Files, disk: &disk{pool: NewPool()}}
	for _, root := range roots {
		m, err := t.mount(root, o)
		if err != nil {
			t.Close()
			return nil, err
		}
		t.mounts = append(t.mounts, m)
	}
	return t, nil
}

func (t *Tree) mount(root string, o Options) (mount, error) {
	name, target := splitRoot(root)
	if name == "." || name == ".." || target == "" {
		return mount{}, fmt.Errorf("--data %q: expected DIR, NAME=DIR or NAME=s3://bucket/prefix", root)
	}
	if strings.Contains(target, "://") {
		return mountBucket(name, target, o)
	}
	given, err := filepath.Abs(target)
	if err != nil {
		return mount{}, err
	}
	top, err := filepath.EvalSymlinks(given)
	if err != nil {
		return mount{}, fmt.Errorf("--data %q: %w", root, err)
	}
	if !isFolder(top) {
		return mount{}, fmt.Errorf("--data %q is not a folder: give the folder that holds it", root)
	}
	t.disk.tops = append(t.disk.tops, top)
	return mount{name, []string{given, top}, &directory{disk: t.disk, top: top}}, nil
}

// splitRoot takes a folder whose own name has an "=", such as year=2024, whole.
func splitRoot(root string) (name, target string) {
	name, target, named := strings.Cut(root, "=")
	if !named || strings.Contains(name, "/") || isFolder(root) {
		return "", root
	}
	return name, target
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// beneath returns name relative to dir, if it is dir or lies under it.
func beneath(dir, name string) (string, bool) {
	rest, ok := strings.CutPrefix(name, dir)
	if !ok || rest == "" || dir == "" || dir == "/" {
		return rest, ok
	}
	return strings.CutPrefix(rest, "/")
}

// join is path.Join for parts that are already clean.
func join(dir, name string) string {
	if dir == "" || name == "" || dir == "/" {
		return dir + name
	}
	return dir + "/" + name
}

// splitPath undoes join.
func splitPath(name string) (dir, base string) {
	slash := strings.LastIndexByte(name, '/')
	if slash == 0 {
		return "/", name[1:]
	}
	return name[:max(slash, 0)], name[slash+1:]
}

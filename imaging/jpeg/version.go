//go:build cgo

package jpeg

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"

	"github.com/zeebo/xxh3"
)

// The libjpeg API has no call for its version, but libjpeg-turbo keeps this text for debuggers.
var versionText = regexp.MustCompile(`libjpeg-turbo version (\S+) \(build`)

// versionIn names a shared library so that no other is taken for it.
func versionIn(path string) string {
	library, err := os.ReadFile(path)
	if err != nil {
		return "unknown-" + rand.Text()
	}
	match := versionText.FindSubmatch(library)
	if match == nil {
		return fmt.Sprintf("unknown-%016x", xxh3.Hash(library))
	}
	return string(match[1])
}

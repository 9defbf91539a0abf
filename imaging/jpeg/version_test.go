//go:build cgo

package jpeg

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheLoadedLibraryHasAVersion(t *testing.T) {
	if !regexp.MustCompile(`^\d+\.\d+\.\d+`).MatchString(Version()) {
		t.Errorf("got %q", Version())
	}
}

func TestALibraryIsNamedByItsContent(t *testing.T) {
	versionOf := func(content string) string {
		path := filepath.Join(t.TempDir(), "libjpeg.so")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return versionIn(path)
	}
	if got := versionOf("\x00libjpeg-turbo version 3.1.2 (build 20250903)\x00"); got != "3.1.2" {
		t.Errorf("got %q", got)
	}
	first := versionOf("one")
	if first == versionOf("other") || first != versionOf("one") {
		t.Errorf("libraries that state no version are not told apart: %q", first)
	}
}

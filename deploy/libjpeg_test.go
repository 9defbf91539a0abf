package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// ensureLibjpeg runs the script on a machine whose only libjpeg has this header.
func ensureLibjpeg(t *testing.T, header string) (output string, err error) {
	for _, tool := range []string{"cc", "pkg-config"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"jpeglib.h":  header,
		"libjpeg.pc": "includedir=" + dir + "\nName: libjpeg\nDescription: JPEG\nVersion: 9.6\nCflags: -I" + dir,
		// Whatever the script decides, it installs nothing here.
		"apt-get": "#!/bin/sh\nexit 1\n",
		"sudo":    "#!/bin/sh\nexit 1\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	script := exec.CommandContext(t.Context(), "./ensure-libjpeg")
	script.Env = append(os.Environ(), "CGO_ENABLED=1", "PKG_CONFIG_PATH="+dir, "PATH="+dir+":"+os.Getenv("PATH"))
	written, err := script.CombinedOutput()
	return string(written), err
}

func TestOnlyLibjpegTurboIsAccepted(t *testing.T) {
	output, err := ensureLibjpeg(t, "enum { JCS_RGB, JCS_EXT_RGB };\n")
	if err != nil {
		t.Errorf("libjpeg-turbo: %v: %s", err, output)
	}
	output, err = ensureLibjpeg(t, "enum { JCS_RGB, JCS_BG_RGB };\n")
	if err == nil || !strings.Contains(output, "is not libjpeg-turbo") || !strings.Contains(output, "CGO_ENABLED=0") {
		t.Errorf("IJG's libjpeg: %v: %s", err, output)
	}
}

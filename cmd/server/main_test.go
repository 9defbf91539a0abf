package main

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/alecthomas/kong"

	"batchwell/pipeline/limit"
)

// The test binary stands in for the real one when this variable is set.
const beMain = "BATCHWELL_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(beMain) != "" {
		main()
		return
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), must(os.Executable()), args...)
	c.Dir = dir
	c.Env = append(os.Environ(), beMain+"=1", "BATCHWELL_STATE_DIR="+t.TempDir())
	return c
}

// expectExit runs a command in dir, and returns its standard output and error.
func expectExit(t *testing.T, code int, dir string, args ...string) (string, string) {
	t.Helper()
	var out, errs strings.Builder
	c := command(t, dir, args...)
	c.Stdout = &out
	c.Stderr = &errs
	if err := c.Run(); c.ProcessState.ExitCode() != code {
		t.Fatalf("%v: %v, expected exit %d\n%s%s", args, err, code, &out, &errs)
	}
	return out.String(), errs.String()
}

type process struct {
	*exec.Cmd
	URL, Address string
	out          *bufio.Reader
}

func serve(t *testing.T, args ...string) process {
	t.Helper()
	p := process{Cmd: command(t, "", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)}
	p.out = bufio.NewReader(must(p.StdoutPipe()))
	log := bufio.NewScanner(must(p.StderrPipe()))
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() })
	if !log.Scan() || json.Unmarshal(log.Bytes(), &p) != nil || p.URL == "" {
		t.Fatalf("the log starts with %q", log.Text())
	}
	return p
}

func TestDemoThenSIGTERM(t *testing.T) {
	// No folder can be made here, so a temporary one must stand in.
	p := serve(t, "--state-dir", filepath.Join(os.DevNull, "state"))
	var line string
	for !strings.Contains(line, "curl") {
		line = must(p.out.ReadString('\n'))
	}
	url := regexp.MustCompile(`^  curl '(.*)'\n$`).FindStringSubmatch(line)[1]
	shown := string(must(io.ReadAll(must(http.Get(url)).Body)))
	contains(t, shown, `"type":"batch"`, `"type":"end"`)
	if len(shown) > 2000 {
		t.Errorf("%d bytes are too many to read", len(shown))
	}
	expectExit(t, 0, "", "health", "--listen", p.Address)

	stream := must(http.Get(url + "&epochs=0"))
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	rest, cut := io.ReadAll(stream.Body)
	contains(t, string(rest[max(len(rest)-300, 0):]), `"code":"draining"`)
	if err := p.Wait(); err != nil || cut == nil {
		t.Errorf("the server ended with %v, and the stream with %v", err, cut)
	}
	expectExit(t, 1, "", "health", "--listen", p.Address)
}

func TestTLSAndToken(t *testing.T) {
	// This server only lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	dir := t.TempDir()
	certificate := lender.TLS.Certificates[0]
	writePEM := func(kind string, der []byte) string {
		return write(t, filepath.Join(dir, kind), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	cert := writePEM("CERTIFICATE", certificate.Certificate[0])
	write(t, filepath.Join(dir, "data", "a.csv"), "n,m\n"+strings.Repeat("1,2\n", 50_000))
	key := writePEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)))
	tokenFile := write(t, filepath.Join(dir, "token"), "\uFEFFabc\r\n")
	p := serve(t, "--data", "mine="+filepath.Join(dir, "data"),
		"--token-file", tokenFile, "--tls-cert", cert, "--tls-key", key)

	for token, want := range map[string]string{"abc": `"type":"end","batches":1563`, "abd": `"status":401`} {
		spec := strings.NewReader(`{"files": "mine/a.csv"}`)
		request := must(http.NewRequest(http.MethodPost, p.URL+"/v1/batches", spec))
		request.Header.Set("Authorization", "Bearer "+token)
		body := must(io.ReadAll(must(lender.Client().Do(request)).Body))
		contains(t, string(body[max(len(body)-300, 0):]), want)
	}
	expectExit(t, 0, "", "health", "--listen", p.Address, "--tls-cert", cert)
}

func TestRefusesToStart(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "empty"), "\n")
	for flags, want := range map[string]string{
		"--listen=0.0.0.0:0":    "needs a token",
		"--token-file=empty":    "one token",
		"--token-file=s3cret":   "must name a file",
		"--tls-cert=empty":      "--tls-key",
		"--pprof=:0":            "loopback",
		"--data=nowhere":        "nowhere",
		"--max-streams=0":       "--max-streams must be at least 1",
		"--memory-limit=plenty": "expected a size",
	} {
		parser := newParser(t.Context(), console{nil, io.Discard, io.Discard})
		t.Chdir(dir)
		err := run(parser, []string{"serve", "--listen=127.0.0.1:0", "--data=.", "--state-dir=state", flags})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", flags, err)
		}
	}
}

func TestEveryFlagIsAVariable(t *testing.T) {
	t.Setenv("BATCHWELL_DATA", "a,b=c")
	t.Setenv("BATCHWELL_MAX_RECORD", "1GiB")
	t.Setenv("BATCHWELL_CACHE_SIZE", "0")
	parsed := must(newParser(context.Background(), console{}).Parse([]string{"serve", "--max-scans=7"}))
	for _, flag := range parsed.Selected().Flags {
		want := "BATCHWELL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if len(flag.Envs) != 1 || flag.Envs[0] != want {
			t.Errorf("--%s is read from %v", flag.Name, flag.Envs)
		}
	}
	c := selected(parsed)
	limits := must(limitsFrom(c.Plugins))
	cacheSize := c.sizeUnder(1 << 30)
	want := limit.Defaults()
	want.Record.Max = 1 << 30
	want.Scans.Max = 7
	if limits != want || strings.Join(c.roots(), " ") != "a b=c" || cacheSize != 0 {
		t.Errorf("limits %v, data %q, cache %d", limits, c.roots(), cacheSize)
	}
}

func selected(parsed *kong.Context) *serveCommand {
	return parsed.Selected().Target.Addr().Interface().(*serveCommand)
}

func TestInspectThenCheck(t *testing.T) {
	top := t.TempDir()
	here := filepath.Join(top, "here")
	table := "n,word\n1,a\n2,b\n"
	write(t, filepath.Join(here, "near.csv"), table)
	far := write(t, filepath.Join(top, "far.csv"), table)
	if err := os.Symlink(top, filepath.Join(here, "link")); err != nil {
		t.Fatal(err)
	}
	names := map[string]string{"near.csv": "near.csv", far: far, "../far.csv": far, "link/far.csv": "link/far.csv"}
	for given, named := range names {
		spec, findings := expectExit(t, 0, here, "inspect", given)
		contains(t, spec, `"files": "`+named+`"`, "\n    \"word\": {")
		contains(t, findings, "records 2", "from 1 to 2")
		verdict, _ := expectExit(t, 0, here, "check", write(t, filepath.Join(top, "spec.json"), spec))
		contains(t, verdict, "2 records checked, 0 bad")
	}

	bad, verdict := expectExit(t, 1, here, "check", `{"files": "`+far+`", "features": {"word": {"dtype": "int64"}}}`)
	contains(t, bad, `file "`+far+`", record 0`, "record 1")
	contains(t, verdict, "2 bad")
	_, refusal := expectExit(t, 1, here, "inspect", "--data", ".", far)
	contains(t, refusal, "outside")
}

func TestManifestOfImagesElsewhere(t *testing.T) {
	var picture strings.Builder
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	here := t.TempDir()
	elsewhere := write(t, filepath.Join(t.TempDir(), "a.png"), picture.String())
	write(t, filepath.Join(here, "a.csv"), "path,label\n"+elsewhere+",1\n")
	spec, _ := expectExit(t, 0, here, "inspect", "a.csv")
	contains(t, spec, `"files": "a.csv"`, `"image":{"dir":"."}`)
	verdict, _ := expectExit(t, 0, here, "check", spec)
	contains(t, verdict, "0 bad")
}

func TestVersion(t *testing.T) {
	out, _ := expectExit(t, 0, "", "version")
	contains(t, out, "batchwell dev", "decoder: ", "cpu: ")
}

func TestCheckFindsThePartsOfAMix(t *testing.T) {
	top := t.TempDir()
	here := filepath.Join(top, "here")
	write(t, filepath.Join(here, "near.csv"), "word\na\nb\n")
	write(t, filepath.Join(top, "far.csv"), "term\nb\n")
	const mix = `{"features": {"word": {"vocabulary": {"files": "near.csv"}}}, "mix": [
		{"files": "near.csv", "weight": 1, "csv": {"header": true}},
		{"files": "../far.csv", "weight": 1, "csv": {"header": true},
			"features": {"word": {"from": "term", "vocabulary": ["a", "b"]}}}]}`
	verdict, _ := expectExit(t, 0, here, "check", mix)
	contains(t, verdict, "3 records checked, 0 bad")
}

func TestInspectCompletesASpec(t *testing.T) {
	here := t.TempDir()
	write(t, filepath.Join(here, "a.csv"), "1;2\n3;4\n")
	spec, _ := expectExit(t, 0, here, "inspect", `{"files": "a.csv", "csv": {"columns": ["x", "y"]}}`)
	contains(t, spec, `"columns":["x","y"]`, "\n    \"y\": {")
}

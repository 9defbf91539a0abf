package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"math/big"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// newCertificate gives a self-signed certificate and its key, as PEM.
func newCertificate(serial int64) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		panic(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(serial)}
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	cert = encode("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, public, private)))
	key = encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
	return cert, key
}

func TestRenewedCredentialsArePickedUp(t *testing.T) {
	dir := t.TempDir()
	put := func(name, content string) string { return write(t, filepath.Join(dir, name), content) }
	cert, key := newCertificate(1)
	p := serve(t, "--data", t.TempDir(), "--log-level", "info",
		"--token-file", put("token", "first"), "--tls-cert", put("cert", cert), "--tls-key", put("key", key))
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	expect := func(token string, status int, serial int64) {
		t.Helper()
		request := must(http.NewRequest(http.MethodGet, p.URL+"/v1/files", nil))
		request.Header.Set("Authorization", "Bearer "+token)
		response := must(transport.RoundTrip(request))
		defer response.Body.Close()
		served := response.TLS.PeerCertificates[0].SerialNumber.Int64()
		if response.StatusCode != status || served != serial {
			t.Errorf("the token %q got %d under certificate %d", token, response.StatusCode, served)
		}
	}
	expect("first", http.StatusOK, 1)

	// Halfway through a renewal, the files are unusable.
	cert, key = newCertificate(2)
	put("cert", cert)
	put("token", "")
	expect("first", http.StatusOK, 1)
	expect("", http.StatusUnauthorized, 1)

	put("key", key)
	put("token", "second")
	expect("second", http.StatusOK, 2)
	expect("first", http.StatusUnauthorized, 2)

	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	expect("second", http.StatusOK, 2)
	expect("", http.StatusUnauthorized, 2)
}

func TestTokenFromAPipeIsReadOnce(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	must(writer.WriteString("piped\n"))
	writer.Close()
	token := must(watchToken(fmt.Sprint("/dev/fd/", reader.Fd()), slog.New(slog.DiscardHandler)))
	if got := token(); got != "piped" {
		t.Errorf("the token is %q", got)
	}
}

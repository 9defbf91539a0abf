package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"time"
)

type healthCommand struct {
	Listen  string `default:"${default_listen}" help:"The server's --listen."`
	TLSCert string `name:"tls-cert" placeholder:"FILE" help:"The server's --tls-cert, if it has one."`
}

func (c *healthCommand) Run(ctx context.Context, terminal console) error {
	url := localURL(c.Listen, c.TLSCert != "") + "/healthz"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	// The certificate is for the server's public name, and the probe sends nothing secret.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport, Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	fmt.Fprintln(terminal.out, "ok")
	return nil
}

// localURL is how this machine reaches a server that listens on address.
func localURL(address string, secure bool) string {
	host, port, err := net.SplitHostPort(address)
	if err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	if secure {
		return "https://" + address
	}
	return "http://" + address
}

package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
)

// authorized runs h for requests that have the token, if one is set, and come from no foreign web page.
func (s *Server) authorized(h handler) handler {
	return func(c *call) error {
		if err := s.checkOrigin(c.request); err != nil {
			return err
		}
		if err := s.checkToken(c.request); err != nil {
			return err
		}
		return h(c)
	}
}

func (s *Server) checkToken(r *http.Request) error {
	const hint = `send the header "Authorization: Bearer TOKEN", with the content of the server's --token-file`
	if s.Token == nil {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return fault.New(fault.Unauthorized, "missing_token", "the request has no bearer token").WithHint(hint)
	}
	// Hashes have one length, so the comparison's time tells nothing of the token's.
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	wanted := sha256.Sum256([]byte(s.Token()))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
		return fault.New(fault.Unauthorized, "wrong_token", "the bearer token is not this server's").WithHint(hint)
	}
	return nil
}

// checkUser keeps the machine's other users from reading data with this one's permissions.
func (s *Server) checkUser(r *http.Request) error {
	if s.Token != nil {
		return nil
	}
	client := connOf(r.Context())
	if client.trusted {
		return nil
	}
	err := checkOwner(client)
	client.trusted = err == nil
	return err
}

// checkHost stops a web page whose own name has been pointed at this machine.
func (s *Server) checkHost(r *http.Request) error {
	host := url.URL{Host: r.Host}
	// nginx sends an upstream's name, with no dot or port; no web page has such an address.
	upstream := !strings.ContainsAny(r.Host, ".:")
	if !s.loopback || upstream || s.isOwnName(host.Hostname()) {
		return nil
	}
	const detail = "this server listens on loopback and is not known as %s"
	return fault.New(fault.Forbidden, "forbidden_host", detail, fault.Quote(r.Host)).
		WithHint("use 127.0.0.1 or localhost, or start the server with --allow-host and that name")
}

// checkOrigin stops other sites' pages, which a browser lets send requests to loopback.
func (s *Server) checkOrigin(r *http.Request) error {
	if !s.loopback || s.isSameOrigin(r) {
		return nil
	}
	const detail = "the request comes from a web page that this server did not serve"
	return fault.New(fault.Forbidden, "forbidden_origin", detail).
		WithHint("use the explorer at the server's own address; behind a proxy, give the proxy's name to --allow-host")
}

func (s *Server) isSameOrigin(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if site != "" && site != "same-origin" && site != "none" {
		return false
	}
	if r.Header.Get("Origin") == "" {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || origin.Host == "" {
		return false
	}
	// A proxy may have replaced Host; then the browser's word or the operator's counts.
	return strings.EqualFold(origin.Host, r.Host) || s.isAllowed(origin.Hostname()) ||
		(site == "same-origin" && s.isOwnName(origin.Hostname()))
}

// isOwnName is true of the names that no stranger's DNS server decides.
func (s *Server) isOwnName(name string) bool {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || strings.HasSuffix(name, ".localhost") || s.isAllowed(name)
}

func (s *Server) isAllowed(name string) bool {
	return slices.ContainsFunc(s.AllowedHosts, func(allowed string) bool {
		return strings.EqualFold((&url.URL{Host: allowed}).Hostname(), name)
	})
}

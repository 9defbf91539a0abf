package api

import (
	"cmp"
	"net/http"

	"github.com/go-chi/chi/v5"

	"batchwell/api/explorer"
	"batchwell/pipeline/fault"
)

// explorerFile needs no token: the page holds no data, and asks for the token itself.
func explorerFile(c *call) error {
	name := cmp.Or(chi.URLParam(c.request, "file"), "index.html")
	content, contentType, ok := explorer.File(name)
	if !ok {
		return fault.New(fault.NotFound, "unknown_route", "the explorer has no file %s", fault.Quote(name)).
			WithHint("open the explorer at /")
	}
	c.Header().Set("Content-Security-Policy", explorer.Policy)
	c.Header().Set("Referrer-Policy", "same-origin")
	return c.send(http.StatusOK, contentType, content)
}

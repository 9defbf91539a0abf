package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"batchwell"
	"batchwell/api/wire"
	"batchwell/pipeline/fault"
)

func (s *Server) routes() *chi.Mux {
	r := chi.NewRouter()

	r.Post("/v1/batches", s.private(s.postBatches))
	r.Post("/v1/inspect", s.private(s.inspect))
	r.Post("/v1/check", s.private(s.check))
	r.Post("/v1/labels", s.private(s.labels))
	r.Get("/v1/files", s.private(s.listFiles))
	r.Post("/v1/datasets", s.private(s.register))
	r.Get("/v1/datasets", s.private(s.listDatasets))
	r.Get("/v1/datasets/{id}", s.private(s.describe))
	r.Delete("/v1/datasets/{id}", s.private(s.forget))
	r.Get("/v1/datasets/{id}/batches", s.private(s.getBatches))
	r.Get("/v1/datasets/{id}/records/{n}", s.private(s.record))
	r.Get("/v1/datasets/{id}/preview.png", s.private(s.getSheet))
	r.Post("/v1/preview.png", s.private(s.postSheet))
	r.Post("/v1/preview", s.private(s.summary))
	r.Get("/metrics", s.public(s.authorized(standard(s.Metrics.Handler()))))

	r.Get("/", s.public(explorerFile))
	r.Get("/explorer/{file}", s.public(explorerFile))
	r.Get("/openapi.yaml", s.public(openAPI))
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		r.Method(method, "/healthz", s.public(alive))
		r.Method(method, "/readyz", s.public(s.ready))
	}

	r.NotFound(s.public(func(c *call) error { return noRoute(r, c) }))
	r.MethodNotAllowed(s.public(func(c *call) error { return wrongMethod(r, c) }))
	return r
}

// standard adapts an ordinary handler.
func standard(h http.Handler) handler {
	return func(c *call) error {
		h.ServeHTTP(c, c.request)
		return nil
	}
}

func openAPI(c *call) error { return c.send(http.StatusOK, "application/yaml", batchwell.OpenAPI) }

func alive(c *call) error {
	return c.send(http.StatusOK, "text/plain; charset=utf-8", []byte("ok\n"))
}

func (s *Server) ready(c *call) error {
	if s.unready.Load() {
		return errDraining
	}
	return alive(c)
}

func noRoute(r *chi.Mux, c *call) error {
	var patterns []string
	for _, route := range r.Routes() {
		patterns = append(patterns, route.Pattern)
	}
	slices.Sort(patterns)
	path := c.request.URL.Path
	return fault.New(fault.NotFound, "unknown_route", "there is no route %s", fault.Quote(path)).
		WithHint("%s", fault.DidYouMean(path, patterns, "/openapi.yaml describes the routes"))
}

func wrongMethod(r *chi.Mux, c *call) error {
	path := c.request.URL.Path
	allowed := slices.DeleteFunc(slices.Clone(methods), func(method string) bool {
		return !r.Match(chi.NewRouteContext(), method, path)
	})
	if len(allowed) == 0 {
		return noRoute(r, c)
	}
	c.Header().Set("Allow", strings.Join(allowed, ", "))
	method := fault.Quote(c.request.Method)
	refusal := fault.New(fault.Invalid, "method_not_allowed", "%s does not take %s", fault.Quote(path), method).
		WithHint("use %s", strings.Join(allowed, " or "))
	return c.sendProblem(wire.NewProblem(refusal).WithStatus(http.StatusMethodNotAllowed))
}

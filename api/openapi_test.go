package api

import (
	"bytes"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/go-chi/chi/v5"

	"batchwell"
	"batchwell/imaging/transform"
	"batchwell/metrics"
	"batchwell/pipeline/format/formats"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
)

// described is openapi.yaml with every object closed, so that a field it leaves out fails a test.
var described = sync.OnceValue(func() *openapi3.T {
	document := must(openapi3.NewLoader().LoadFromData(batchwell.OpenAPI))
	seen := map[*openapi3.Schema]bool{}
	var closeObjects func(ref *openapi3.SchemaRef)
	closeObjects = func(ref *openapi3.SchemaRef) {
		if ref == nil || seen[ref.Value] {
			return
		}
		schema := ref.Value
		seen[schema] = true
		if len(schema.Properties) > 0 {
			schema.AdditionalProperties.Has = new(false)
		}
		for _, property := range schema.Properties {
			closeObjects(property)
		}
		closeObjects(schema.Items)
		closeObjects(schema.AdditionalProperties.Schema)
	}
	for _, schema := range document.Components.Schemas {
		closeObjects(schema)
	}
	return document
})

var describedRoutes = sync.OnceValue(func() routers.Router { return must(legacy.NewRouter(described())) })

// conforms holds a response against its description.
// Of a stream it takes the first messages and the last, if they are short.
func conforms(a answer) error {
	response := described().Components.Responses["Problem"]
	if route, _, err := describedRoutes().FindRoute(a.Request); err == nil && a.StatusCode < http.StatusBadRequest {
		response = route.Operation.Responses.Status(a.StatusCode)
		if response == nil {
			return fmt.Errorf("status %d is not described", a.StatusCode)
		}
	}
	if len(a.body) == 0 {
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(a.Header.Get("Content-Type"))
	content := response.Value.Content[mediaType]
	if content == nil {
		return fmt.Errorf("the type %q is not described", mediaType)
	}
	lines := slices.Collect(bytes.Lines(a.body))
	for i, line := range lines {
		if strings.HasSuffix(mediaType, "json") && (i < 4 || i == len(lines)-1) && len(line) < 1<<16 {
			if err := content.Schema.Value.VisitJSON(decode[any](line)); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestRoutesAreThoseDescribed(t *testing.T) {
	if err := described().Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	var served, promised []string
	routes := New(Config{Metrics: metrics.New()}).routes()
	err := chi.Walk(routes, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		served = append(served, method+" "+route)
		return nil
	})
	for path, item := range described().Paths.Map() {
		for method := range item.Operations() {
			promised = append(promised, method+" "+path)
		}
	}
	slices.Sort(served)
	slices.Sort(promised)
	if err != nil || !slices.Equal(served, promised) {
		t.Errorf("served:    %v\ndescribed: %v\n%v", served, promised, err)
	}
}

func TestStreamParametersAreThoseDescribed(t *testing.T) {
	taken := append(slices.Collect(maps.Keys(streamParameters(&order.Params{}))), "format")
	slices.Sort(taken)
	for _, operation := range []*openapi3.Operation{
		described().Paths.Find("/v1/batches").Post, described().Paths.Find("/v1/datasets/{id}/batches").Get,
	} {
		var promised []string
		for _, parameter := range operation.Parameters {
			if parameter.Value.In == openapi3.ParameterInQuery {
				promised = append(promised, parameter.Value.Name)
			}
		}
		slices.Sort(promised)
		if !slices.Equal(taken, promised) {
			t.Errorf("%s takes %v, and is said to take %v", operation.OperationID, taken, promised)
		}
	}
}

// keysOf gives the type of each key that a part of a spec takes.
func keysOf(kind reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	if kind == reflect.TypeFor[spec.Transform]() {
		for _, name := range transform.Names() {
			keys[name] = transform.TypeOf(name)
		}
		return keys
	}
	for _, field := range reflect.VisibleFields(kind) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key != "" && key != "-" {
			keys[key] = field.Type
		}
	}
	return keys
}

func TestSpecKeysAreThoseDescribed(t *testing.T) {
	var compare func(path string, kind reflect.Type, schema *openapi3.Schema)
	compare = func(path string, kind reflect.Type, schema *openapi3.Schema) {
		switch {
		case kind.Kind() == reflect.Pointer:
			compare(path, kind.Elem(), schema)
		case schema.Items != nil:
			compare(path, kind.Elem(), schema.Items.Value)
		case schema.AdditionalProperties.Schema != nil:
			compare(path, kind.Elem(), schema.AdditionalProperties.Schema.Value)
		case len(schema.Properties) > 0:
			unmet := maps.Clone(schema.Properties)
			for key, keyType := range keysOf(kind) {
				if property := schema.Properties[key]; property != nil {
					delete(unmet, key)
					compare(path+"."+key, keyType, property.Value)
				} else {
					t.Errorf("%s.%s is not described", path, key)
				}
			}
			for key := range unmet {
				t.Errorf("%s.%s is described but not taken", path, key)
			}
		}
	}
	compare("spec", reflect.TypeFor[spec.Spec](), described().Components.Schemas["Spec"].Value)
}

func TestPlainRoutes(t *testing.T) {
	r := start(t)
	for _, line := range []string{"GET /healthz", "HEAD /healthz", "GET /readyz", "HEAD /readyz"} {
		r.expect(http.StatusOK, line, "")
	}
	if !bytes.Equal(r.expect(http.StatusOK, "GET /openapi.yaml", "").body, batchwell.OpenAPI) {
		t.Error("/openapi.yaml is another document")
	}
	contains(t, r.refused(http.StatusNotFound, "GET /v1/dataset", "").Hint, "/v1/datasets")
	contains(t, r.refused(http.StatusMethodNotAllowed, "GET /v1/batches", "").Hint, "POST")
	if allowed := r.do("BREW /v1/datasets", "").Header.Get("Allow"); allowed != "GET, POST" {
		t.Errorf("Allow is %q", allowed)
	}
	contains(t, string(r.expect(http.StatusOK, "GET /metrics", "").body),
		`batchwell_http_requests_total{method="GET",route="other",status="404"} 1`,
		`batchwell_http_requests_total{method="other",route="other",status="405"} 1`,
		`batchwell_errors_total{code="unknown_route"} 1`, "batchwell_workers 2", "go_goroutines")
}

func TestEveryFormatIsDescribed(t *testing.T) {
	var built, listed []string
	for _, format := range formats.All {
		built = append(built, format.Name())
	}
	for _, name := range described().Components.Schemas["Format"].Value.Enum {
		listed = append(listed, name.(string))
	}
	same(t, "formats", slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(built)))
}

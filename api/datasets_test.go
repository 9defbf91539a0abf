package api

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
)

type dataset struct {
	ID, State string
	Records   int
	Spec      struct{ Batch struct{ Remainder string } }
	Outputs   map[string]array
	Progress  *struct{ Unit string }
	Error     problem
}

func (r *testServer) dataset(path string) dataset {
	r.t.Helper()
	return decode[dataset](r.expect(http.StatusOK, "GET "+path, "").body)
}

func (r *testServer) listed() []dataset {
	r.t.Helper()
	return decode[struct{ Datasets []dataset }](r.expect(http.StatusOK, "GET /v1/datasets", "").body).Datasets
}

func TestRegistrationSurvivesARestart(t *testing.T) {
	stateDir := t.TempDir()
	r := startIn(t, stateDir)
	path := r.register(exampleSpec("detection"))
	oneLine := strings.ReplaceAll(exampleSpec("detection"), "\n", "")
	known := decode[dataset](r.expect(http.StatusOK, "POST /v1/datasets", oneLine).body)
	same(t, "the path", "/v1/datasets/"+known.ID, path)
	same(t, "the state", []any{known.State, known.Records}, "[ready 200]")
	same(t, "the completed spec", []any{known.Spec.Batch.Remainder, known.Outputs["boxes"].Shape}, "[keep [-1 4]]")
	r.expect(http.StatusNoContent, "DELETE "+r.register(exampleSpec("shapes")), "")
	before := r.expect(http.StatusOK, "GET "+path+"/batches?limit=1&format=msgpack&shuffle", "")
	r.stop()

	r = startIn(t, stateDir)
	same(t, "the list", r.listed(), []dataset{{ID: known.ID, State: "ready", Records: 200}})
	same(t, "the description after a restart", r.dataset(path), known)
	after := r.do("GET "+path+"/batches?limit=1&format=msgpack&shuffle", "")
	same(t, "the stream after a restart", after.body, before.body)

	r.expect(http.StatusNoContent, "DELETE "+path, "")
	for _, route := range []string{"DELETE %s", "GET %s", "GET %s/batches", "GET %s/records/0"} {
		line := fmt.Sprintf(route, path)
		same(t, line, r.refused(http.StatusNotFound, line, "").Code, "unknown_dataset")
	}
}

func TestRefusedSpecStaysRegisteredAsFailed(t *testing.T) {
	for name, refused := range map[string]string{
		"at parsing": `{"files":"input.data","features":{"x":{"from":0,"dtype":"float32","mean":[null]}}}`,
		"at opening": `{"files":"input.data","features":{"x":{"from":9,"dtype":"float32"}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			want := start(t).do("POST /v1/batches", refused)
			id := "0123456789abcdef"
			if parsed, err := spec.Parse([]byte(refused), limit.Defaults()); err == nil {
				id = parsed.ID()
			}
			// The entry is as version 0.1.0 wrote them.
			const layout = `{"version":1,"id":%q,"files":["input.data"],"records":7,"spec_crc32":%d,"spec":%s}`
			stateDir := t.TempDir()
			entry := fmt.Sprintf(layout, id, crc32.ChecksumIEEE([]byte(refused)), refused)
			writeFile(t, filepath.Join(stateDir, "datasets", id), entry)

			r := startIn(t, stateDir)
			r.eventually("the failure", func() bool { return r.listed()[0].State == stateFailed })
			path := "/v1/datasets/" + id
			got := r.dataset(path)
			same(t, "the state", []string{got.ID, got.State}, []string{id, stateFailed})
			same(t, "the hint", got.Error.Hint, decode[problem](want.body).Hint)
			r.refused(want.StatusCode, "GET "+path+"/batches", "")
			r.expect(http.StatusNoContent, "DELETE "+path, "")
		})
	}
}

func TestSpecThatFailsIsNotRegistered(t *testing.T) {
	r := start(t)
	r.writeCounts()
	r.refused(http.StatusNotFound, "POST /v1/datasets?wait=false", `{"files": "nothing.csv"}`)
	r.refused(http.StatusUnprocessableEntity, "POST /v1/datasets", strings.Replace(countsSpec, `"n"`, `"m"`, 1))
	same(t, "the list", r.listed(), "[]")
}

// whileIndexing posts a spec for a new file, again if that was indexed before the request was answered.
func (r *testServer) whileIndexing(status int, line, content string) (a answer, spec string) {
	r.t.Helper()
	for attempt := range 10 {
		name := fmt.Sprint(len(content), "-", attempt)
		r.writeFile(name, content)
		spec = `{"files": "` + name + `"}`
		a = r.do(line, spec)
		if a.StatusCode == status {
			return a, spec
		}
	}
	r.t.Fatalf("%s: expected %d, got %d: %.500s", line, status, a.StatusCode, a.body)
	return a, spec
}

func TestRegisteringWithoutWaiting(t *testing.T) {
	r := start(t)
	records := string(demoFile("tfrecords/train.record"))
	good, _ := r.whileIndexing(http.StatusAccepted, "POST /v1/datasets?wait=false", records)
	accepted := decode[dataset](good.body)
	same(t, "the state", []any{accepted.State, accepted.Progress != nil}, "[indexing true]")
	bad, _ := r.whileIndexing(http.StatusAccepted, "POST /v1/datasets?wait=false", records+"cut")
	r.eventually("both to settle", func() bool { return !strings.Contains(fmt.Sprint(r.listed()), stateIndexing) })

	same(t, "the records", r.dataset(good.Header.Get("Location")).Records, 200)
	failed := r.dataset(bad.Header.Get("Location"))
	same(t, "the failure", []any{failed.State, failed.Error.Status, *failed.Error.Record}, "[failed 422 200]")
}

func TestIndexingOutlivesTheRequest(t *testing.T) {
	r := start(t, func(c *Config) { c.IndexWait = time.Nanosecond })
	table := string(demoFile("input.data"))
	a, spec := r.whileIndexing(http.StatusServiceUnavailable, "POST /v1/batches?limit=1", table)
	contains(t, string(a.body), `"code":"indexing"`, `"progress":{`)
	r.awaitMetric("batchwell_indexing_datasets 0")
	r.batches("limit=1", spec)
}

func TestDescriptionFollowsTheFiles(t *testing.T) {
	r := start(t)
	r.writeCounts()
	path := r.register(countsSpec)
	if err := os.Remove(filepath.Join(r.dataDir, "counts.csv")); err != nil {
		t.Fatal(err)
	}
	same(t, "without the file", []any{r.dataset(path).Error.Status, r.listed()[0].State}, "[404 failed]")
	r.writeFile("counts.csv", "n,id\n1,a\n")
	r.eventually("the new file", func() bool {
		return r.dataset(path).Records == 1 && r.listed()[0].State == stateReady
	})
}

func TestDatasetLimit(t *testing.T) {
	r := start(t, func(c *Config) { c.Limits.Datasets.Max = 1 })
	r.register(exampleSpec("detection"))
	refusal := r.refused(http.StatusRequestEntityTooLarge, "POST /v1/datasets", exampleSpec("shapes"))
	contains(t, refusal.Hint, "--max-datasets")
	r.expect(http.StatusOK, "POST /v1/datasets", exampleSpec("detection"))
}

func TestRecord(t *testing.T) {
	r := start(t)
	r.writeCounts(5)
	path := r.register(countsSpec)
	row := r.expect(http.StatusOK, "GET "+path+"/records/5", "")
	contains(t, string(row.body), `"file":"counts.csv"`, `"line":7`, `"oops"`)
	r.refused(http.StatusNotFound, "GET "+path+"/records/10", "")
	r.refused(http.StatusBadRequest, "GET "+path+"/records/five", "")
	example := r.expect(http.StatusOK, "GET "+r.register(exampleSpec("detection"))+"/records/1", "")
	contains(t, string(example.body), `"image/encoded"`, "jpeg")
}

func TestInspectGivesASpecThatRuns(t *testing.T) {
	r := start(t)
	images := map[string]string{"tfrecords/train.record": "image/encoded", "ships/labels.csv": "ImageId"}
	for file, feature := range images {
		inspected := r.expect(http.StatusOK, "POST /v1/inspect", `{"files": "`+file+`"}`)
		report := decode[struct{ Spec json.RawMessage }](inspected.body)
		_, batches := r.batches("records=0&format=msgpack", string(report.Spec))
		same(t, feature, batches[0].Features[feature].DType, "uint8")
	}
}

func TestFiles(t *testing.T) {
	r := start(t)
	for i := range filesPerPage + 1 {
		r.writeFile(fmt.Sprintf("many/%04d", i), "abc")
	}
	list := func(query string) filesPage {
		return decode[filesPage](r.expect(http.StatusOK, "GET /v1/files?"+query, "").body)
	}
	top := list("").Entries
	many := top[slices.IndexFunc(top, func(f fileView) bool { return f.Path == "many" })]
	same(t, "the top", []any{len(top) - len(must(os.ReadDir(demoDir))), many.Dir}, "[1 true]")
	first := list("path=many")
	same(t, "the first page", []any{len(first.Entries), first.Total, first.Next}, "[1000 1001 0999]")
	last := fileView{Name: "1000", Path: "many/1000", Size: 3}
	same(t, "the second page", list("path=many&after=0999"), filesPage{Entries: []fileView{last}, Total: 1001})
	r.refused(http.StatusForbidden, "GET /v1/files?path=..", "")
	r.refused(http.StatusNotFound, "GET /v1/files?path=few", "")
	r.refused(http.StatusUnprocessableEntity, "GET /v1/files?path=many/0001", "")

	r.writeFile("many/1000", "longer")
	r.writeFile("many/1001", "")
	after := list("path=many&after=0999").Entries
	same(t, "the page after changes", []any{len(after), after[0].Size}, "[2 6]")
}

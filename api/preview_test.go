package api

import (
	"bytes"
	"image/png"
	"net/http"
	"regexp"
	"testing"
)

func TestContactSheetFollowsTheStreamParameters(t *testing.T) {
	r := start(t)
	spec := exampleSpec("detection")
	path := "GET " + r.register(spec) + "/preview.png"
	second := r.expect(http.StatusOK, path+"?start=1", "")
	_, err := png.Decode(bytes.NewReader(second.body))
	if err != nil || second.Header.Get("Content-Type") != "image/png" {
		t.Fatalf("%v: %v", second.Header, err)
	}
	if !bytes.Equal(second.body, r.expect(http.StatusOK, "POST /v1/preview.png?start=1&epochs=0", spec).body) {
		t.Error("a posted spec gives another sheet")
	}
	for _, query := range []string{"", "?start=1&shuffle=true", "?start=1&shards=2"} {
		if bytes.Equal(second.body, r.expect(http.StatusOK, path+query, "").body) {
			t.Errorf("%q gives the same sheet", query)
		}
	}
	contains(t, r.refused(http.StatusNotFound, path+"?start=67", "").Detail, "67")
	contains(t, r.refused(http.StatusBadRequest, path+"?shufle=true", "").Hint, "shuffle")
	contains(t, r.refused(http.StatusUnprocessableEntity, "POST /v1/preview.png", exampleSpec("table")).Hint, `"image"`)
}

func TestSummaryListsSkippedRecords(t *testing.T) {
	r := start(t)
	r.writeFile("t.csv", "n\n1\noops\n3\n")
	const spec = `{"files": "t.csv", "features": {"n": {"dtype": "int64"}}, "on_error": "skip"}`
	body := r.expect(http.StatusOK, "POST /v1/preview", spec).body
	contains(t, string(body), `"records":3,"batches":1`, `"count":2`, `"record":2`, `"text":"3"`, `"skipped":1`, "oops")
	body = r.expect(http.StatusOK, "POST /v1/preview?limit=0&wait=false", spec).body
	if bytes.Contains(body, []byte(`"batch"`)) {
		t.Errorf("got %s", body)
	}
	body = r.expect(http.StatusOK, "POST /v1/preview?records=2", exampleSpec("detection")).body
	contains(t, string(body), `"label":"circle"`, "data:image/jpeg")
}

func TestBatchWithEveryRecordSkipped(t *testing.T) {
	r := start(t)
	r.writeFile("t.csv", "photo\nnone.jpg\n")
	const spec = `{"files": "t.csv", "csv": {"header": true}, "on_error": "skip",
		"features": {"photo": {"image": {"dir": "ships"}}}}`
	contains(t, string(r.expect(http.StatusOK, "POST /v1/preview", spec).body), `"rows":[]`, "none.jpg")
	if _, err := png.Decode(bytes.NewReader(r.expect(http.StatusOK, "POST /v1/preview.png", spec).body)); err != nil {
		t.Error(err)
	}
}

func TestExplorerIsPublicAndItsDataIsNot(t *testing.T) {
	r := start(t, withToken("secret"))
	page := r.expect(http.StatusOK, "GET /", "")
	contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';")
	links := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllSubmatch(page.body, -1)
	if len(links) == 0 {
		t.Fatal("the page loads nothing")
	}
	for _, link := range links {
		r.expect(http.StatusOK, "GET /"+string(link[1]), "")
	}
	r.refused(http.StatusNotFound, "GET /explorer/explorer.go", "")
	for _, line := range []string{"POST /v1/preview", "POST /v1/preview.png", "GET /v1/datasets/a/preview.png"} {
		r.refused(http.StatusUnauthorized, line, exampleSpec("detection"))
	}
}

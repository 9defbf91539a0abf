package api

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"regexp"
	"strings"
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

func TestErrorsOfOpeningPointIntoTheSpec(t *testing.T) {
	r := start(t)
	r.writeFile("t.csv", "n\n1\n")
	for spec, want := range map[string]string{
		"{\n\"files\": [\"t.csv\",\n \"u.csv\"]}":                                  `"spec_line":3,"spec_column":2`,
		"{\"files\": \"t.csv\",\n\"format\": \"xls\"}":                             `"line":2,"column":1,"spec_line":2`,
		"{\"files\": \"t.csv\", \"features\": {\"a\": {\n\"from\": \"m\"}}}":       `"spec_line":2,"spec_column":1`,
		"{\"files\": \"t.csv\"\n\"format\": \"csv\"}":                              `"line":2,"column":1,"spec_line":2`,
		"{\"files\": \"t.csv\",\n\"where\": \"m > 1\", \"features\": {\"n\": {}}}": `"spec_line":2,"spec_column":1`,
	} {
		contains(t, string(r.do("POST /v1/batches", spec).body), want)
	}
}

func TestSummaryGivesOneRowTheFilesOrderAndACursor(t *testing.T) {
	r := start(t)
	r.writeFile("t.csv", "z,a\n0,0\n1,10\n2,20\n3,30\n4,40\n")
	const spec = `{"files": "t.csv", "batch": {"size": 2}}`
	body := r.expect(http.StatusOK, "POST /v1/preview?start=1&row=1", spec).body
	contains(t, string(body), `"order":["z","a"]`, `"count":1`, `"record":3`)
	cursor := decode[struct{ Cursor string }](body).Cursor
	resumed := r.expect(http.StatusOK, "POST /v1/preview?cursor="+cursor, spec).body
	contains(t, string(resumed), `"index":1`, `"record":2`, `"record":3`)
	contains(t, r.refused(http.StatusBadRequest, "POST /v1/preview?row=2", spec).Detail, "row is 2")
}

func TestLabelsAreCountedAsTheyAreServed(t *testing.T) {
	r := start(t)
	table := "id,kind,size\n"
	for i := range 40 {
		table += fmt.Sprintf("%d,%s,%d.5\n", i, []string{"rare", "usual"}[min(i%4, 1)], i%2)
	}
	r.writeFile("t.csv", table)
	for keys, want := range map[string]string{
		``:                    `[{kind [{usual 30} {rare 10}]}]`,
		`, "balance": "kind"`: `[{kind [{rare 20} {usual 20}]}]`,
		`, "where": "id < 6"`: `[{kind [{usual 4} {rare 2}]}]`,
		`, "features": {"size": {"dtype": "float32"}}`: `[]`,
	} {
		body := r.expect(http.StatusOK, "POST /v1/labels", `{"files": "t.csv"`+keys+`}`).body
		if got := fmt.Sprint(decode[labelsBody](body).Labels); got != want {
			t.Errorf("with %q: got %s", keys, got)
		}
	}
	contains(t, string(r.expect(http.StatusOK, "POST /v1/labels", exampleSpec("detection")).body), `"value":"circle"`)
}

func TestLabelsOfALargeEpochAreSampledFromAllOfIt(t *testing.T) {
	r := start(t)
	r.writeFile("t.csv", "label\n"+strings.Repeat("0\n", maxCounted)+strings.Repeat("1\n", maxCounted))
	got := decode[labelsBody](r.expect(http.StatusOK, "POST /v1/labels", `{"files": "t.csv"}`).body)
	if !got.Sampled || got.Counted > maxCounted || got.Labels[0].Counts[0].Count > got.Counted*51/100 {
		t.Errorf("got %+v", got)
	}
}

package pipeline

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/order"
)

func TestJSONLinesNeedOnlyFiles(t *testing.T) {
	w := newWorld(t)
	w.write("set/README.md", []byte("notes\n"))
	w.write("set/info.json", []byte(`{"rows": 3}`))
	w.write("set/0.jsonl", []byte(`{"ids": [], "text": "a", "turns": [], "at": {"x": 1}}
		{"ids": [5, 6], "text": null, "turns": [{"role": "u"}, {"role": "b"}], "at": {"x": 2.5}}`))
	w.write("set/1.jsonl.zst", formattest.WithZstd([]byte(`{"at": {"x": 3}, "ids": [7], "text": "007", "turns": []}`)))
	w.expect(`{"files": "set"}`, `at.x=[1 2.5 3] ids=[[-1 -1] [5 6] [7 -1]] lengths=[0 2 1] text=["a" "" "007"] `+
		`turns.role=[["" ""] ["u" "b"] ["" ""]] lengths=[0 2 0]`)
	w.expect(`{"files": "set", "features": {"ids": {"shape": [-1]}}, "batch": {"size": 2, "mode": "ragged"}}`,
		"ids=[5 6] lengths=[0 2] | ids=[7] lengths=[1]")
	w.refuse(`{"files": "set", "features": {"txet": {"dtype": "string"}}}`, "missing_key", `"text"`, "line 1")
}

func TestABadLineIsPlacedAndCanBeSkipped(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("oops\n{\"v\": 1}\n\n{\"v\": 2,}\n{\"v\": 3}\n{\"v\": 4"))
	w.refuse(`{"files": "d"}`, "bad_json", `file "d"`, "line 1", `"on_error": "skip"`)
	w.expect(`{"files": "d", "on_error": "skip"}`, "v=[1 3]")
}

func TestImagesInJSON(t *testing.T) {
	w := newWorld(t)
	w.write("set/pictures/a.png", greyPNG([]byte{7}))
	inline := base64.StdEncoding.EncodeToString(greyPNG([]byte{9}))
	w.write("set/structs.jsonl", fmt.Appendf(nil, `{"v": {"bytes": null, "path": "pictures/a.png"}}
		{"v": {"path": "b.png", "bytes": %q}}`, inline))
	w.write("set/names.jsonl", []byte(`{"v": "a.png"}`))
	w.expect(`{"files": "set/names.jsonl"}`, "v=[[[[7 7 7]]]] lengths=[[1 1]]")
	w.expect(`{"files": "set/structs.jsonl"}`, "v=[[[[7 7 7]]] [[[9 9 9]]]] lengths=[[1 1] [1 1]]")
	w.expect(`{"files": "set/structs.jsonl", "features": {"v.path": {}}}`, `v.path=["pictures/a.png" "b.png"]`)
	w.write("set/lost.jsonl", []byte(`{"v": {"bytes": null, "path": "c.png"}}`))
	w.refuse(`{"files": "set/lost.jsonl", "features": {"v": {"image": {}}}}`, "image_not_found", "set/c.png", "line 1")
}

func TestAFolderWithMetadataIsAManifest(t *testing.T) {
	for name, metadata := range map[string]string{
		"metadata.jsonl": `{"file_name": "y/b.png", "text": "two"}` + "\n" + `{"file_name": "x/a.png", "text": "one"}`,
		"metadata.csv":   "file_name,text\ny/b.png,two\nx/a.png,one\n",
	} {
		w := newWorld(t)
		w.write("d/x/a.png", greyPNG([]byte{1}))
		w.write("d/y/b.png", greyPNG([]byte{2}))
		w.write("d/"+name, []byte(metadata))
		w.expect(`{"files": "d"}`, `image=[[[[2 2 2]]] [[[1 1 1]]]] lengths=[[1 1] [1 1]] text=["two" "one"]`)
		w.expect(`{"files": "d", "features": {"label": {}, "stem": {}}}`, `label=[1 0] stem=["b" "a"]`)
	}
}

func TestImagesBesideMasksNeedOnlyFiles(t *testing.T) {
	w := newWorld(t)
	w.write("d/images/a.png", greyPNG([]byte{7, 8}))
	w.write("d/masks/a_mask.png", greyPNG([]byte{0, 1}))
	const image, mask = "image=[[[[7 7 7] [8 8 8]]]] lengths=[[1 2]]", "mask=[[[0 1]]] lengths=[[1 2]]"
	w.expect(`{"files": "d"}`, image+" "+mask+` path=["d/images/a.png"]`)
	w.expect(`{"files": "d/images"}`, image+" label=[0] "+mask+` path=["d/images/a.png"]`)
}

func TestWindowsAndLinesAreTheSameFromAStore(t *testing.T) {
	remote, store := newStoreWorld(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		store.ServeHTTP(w, r)
	})
	local := newWorld(t)
	var lines strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&lines, "{\"ids\": [%d, %d]}\n", n, n*n)
	}
	for _, name := range []string{"a.jsonl", "a.bin"} {
		store.Put(name, []byte(lines.String()[:lines.Len()&^1]))
		local.write("d/"+name, []byte(lines.String()[:lines.Len()&^1]))
	}
	for _, text := range []string{
		`{"files": "d/a.jsonl"}`,
		`{"files": "d/a.bin", "tokens": {"dtype": "uint16", "length": 65, "stride": 64}}`,
		`{"files": "d/a.bin", "tokens": {"dtype": "uint16", "length": 5000, "stride": 700}}`,
	} {
		shuffled := order.Params{Shuffle: new(true), Seed: new(int64(3))}
		if remote.digest(text, shuffled) != local.digest(text, shuffled) {
			t.Errorf("%s differs", text)
		}
	}
}

func TestTokensAreWindows(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte{1, 0, 2, 0, 255, 255, 4, 0, 5, 0, 6, 0})
	w.expect(`{"files": "d", "tokens": {"dtype": "uint16", "length": 3, "stride": 2}}`,
		"tokens=[[1 2 65535] [65535 4 5]]")
	w.expect(`{"files": "d", "format": "tokens", "tokens": {"dtype": "uint16", "length": 3},
		"features": {"x": {"from": "tokens", "dtype": "int32", "shape": [3]}}}`, "x=[[1 2 65535] [4 5 6]]")
	w.refuse(`{"files": "d", "format": "tokens"}`, "invalid_spec", `"tokens": {`)
	w.refuse(`{"files": "d", "tokens": {"length": 3}}`, "invalid_spec", "tokens.dtype", "uint16")
	w.refuse(`{"files": "d", "tokens": {"dtype": "uint16", "length": 3, "stride": 0}}`, "invalid_spec", "tokens.stride")
}

package pipeline

import (
	"archive/tar"
	"bytes"
	"fmt"
	"testing"
)

func TestAVocabularyIsCollectedFromTheItemsOfLists(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("id,v\n1,haze road\n2,clear\n3,\n4,clear road\n"))
	const tags = `"shape": [-1], "vocabulary": {"files": "d"}`
	w.refuse(one(tags), "needs_separator", `"separator": " "`, "line 2")
	w.expect(one(tags+`, "separator": " "`, ragged), "v=[1 2 0 0 2] lengths=[2 1 0 2]")
	w.expect(one(`"separator": " ", "vocabulary": {"files": "d"}`,
		`"batch": {"size": 2, "mode": "bucketed", "by": "v"}`),
		"v=[[0] [0]] lengths=[0 1] | v=[[1 2] [0 2]] lengths=[2 2]")

	w.write("d", []byte("id,v\n1,dog\n2,\n3,\" cat\"\n"))
	w.expect(one(`"vocabulary": {"files": "d"}, "default": -1`), "v=[1 -1 0]")
}

func TestAGapInAGroupsListKeepsItsPlace(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("user,item,rating\na,x,5\na,y,\na,z,3\n"))
	withRating := func(keys string) string {
		return `{"files": "d", "csv": {"group_by": "user"}, "features": {"item": {"dtype": "string", "shape": [-1]},
			"rating": {"dtype": "int64", "shape": [-1]` + keys + `}}}`
	}
	w.refuse(withRating(""), "rows_disagree", "line 3", `"default"`)
	w.expect(withRating(`, "default": -1`), `item=[["x" "y" "z"]] lengths=[3] rating=[[5 -1 3]] lengths=[3]`)
}

func TestArraysAndNestedListsInAShard(t *testing.T) {
	w := newWorld(t)
	header := fmt.Sprintf("%-117s\n", "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2), }")
	var shard bytes.Buffer
	archive := tar.NewWriter(&shard)
	for name, content := range map[string]string{
		"0.npy":  "\x93NUMPY\x01\x00\x76\x00" + header + "\x01\x02\x03\x04",
		"0.json": `{"objects": [{"at": [1, 2], "name": "a"}, {"at": [3, null]}], "none": []}`,
	} {
		w.must(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		w.must(err)
	}
	w.must(archive.Close())
	w.write("d", shard.Bytes())
	w.expect(one(`"from": "npy", "dtype": "int64", "shape": [2, 2]`), "v=[[[1 2] [3 4]]]")
	w.expect(one(`"from": "json.objects.at", "dtype": "int64", "shape": [-1, 2], "default": 0`),
		"v=[[[1 2] [3 0]]] lengths=[2]")
	w.expect(one(`"from": "json.objects.name", "dtype": "string", "shape": [-1], "default": "?"`),
		`v=[["a" "?"]] lengths=[2]`)
	w.expect(one(`"from": "json.none", "dtype": "string", "shape": [-1, 2], "default": "?"`), "v=[[]] lengths=[0]")
}

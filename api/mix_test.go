package api

import (
	"net/http"
	"testing"
)

const packedMix = `{"mix": [{"files": "a.csv", "weight": 1}, {"files": "b.csv", "weight": 1}],
	"features": {"ids": {"dtype": "int32", "shape": [-1], "separator": " "}, "topic": {"dtype": "string"}},
	"batch": {"mode": "packed", "size": 2, "length": 4, "remainder": "pad"}}`

func (r *testServer) writeParts() {
	r.writeFile("a.csv", "ids,topic\n1 2 3,cats\n")
	r.writeFile("b.csv", "ids,topic\n4 5,dogs\n")
}

func TestAPackedMixOnTheWire(t *testing.T) {
	inBothFormats(t, func(t *testing.T, r *testServer, format string) {
		r.writeParts()
		messages := r.expect(http.StatusOK, "POST /v1/batches?"+format, packedMix).messages()
		b := messages[1]
		same(t, "the records served", messages[2].Records, 2)
		same(t, "the count", b.Count, 2)
		same(t, "ids", b.Features["ids"].values(), "[1 2 3 4 5 0 0 0]")
		same(t, "topics", b.Features["topic"].values(), "[cats dogs dogs ]")
		same(t, "segments", []any{b.Tensors["segments"].Shape, b.Tensors["segments"].values()}, "[[2 2] [3 1 1 0]]")
		same(t, "records", b.Tensors["records"].values(), "[0 0 0 -1]")
		same(t, "parts", b.Tensors["parts"].values(), "[0 1 1 -1]")
	})
}

func TestARecordOfAMixNeedsItsPart(t *testing.T) {
	r := start(t)
	r.writeParts()
	path := r.register(packedMix)
	contains(t, string(r.expect(http.StatusOK, "GET "+path+"/records/0?part=1", "").body), "dogs")
	contains(t, r.refused(http.StatusBadRequest, "GET "+path+"/records/0", "").Hint, "?part=")
}

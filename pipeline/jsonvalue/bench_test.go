package jsonvalue

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
)

func BenchmarkTokenLists(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([][]byte, 2000)
	for i := range lines {
		ids := make([]int, 16+random.IntN(240))
		for k := range ids {
			ids[k] = random.IntN(30_522)
		}
		lines[i] = []byte(`{"tokens": ` + strings.ReplaceAll(fmt.Sprint(ids), " ", ", ") + "}")
	}
	bound := limit.Defaults().Record
	var d Document
	var v record.Value
	for i := 0; b.Loop(); i++ {
		if d.Take(lines[i%len(lines)], bound) != nil || d.Lookup("tokens", &v, memory.Heap{}) != nil {
			b.Fatal("a line was refused")
		}
	}
}

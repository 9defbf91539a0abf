package csv_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"batchwell/pipeline/format/formattest"
)

func randomRows(rows int, format string) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for range rows {
		text = fmt.Appendf(text, format,
			random.IntN(1000), random.IntN(100_000), random.NormFloat64(), 100*random.Float64())
	}
	return text
}

type reusedBuffer []byte

func (b reusedBuffer) Alloc(n int) ([]byte, error) { return b[:n], nil }

func BenchmarkIndex(b *testing.B) {
	text := randomRows(400_000, "%d,%d,%.6f,%.4f\n")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		b.StopTimer()
		w := formattest.NewWorld(b)
		w.Write("t.csv", text)
		b.StartTimer()
		w.Open("t.csv").Close()
	}
}

func BenchmarkRead(b *testing.B) {
	const size, batches = 1024, 64
	for name, format := range map[string]string{
		"short": "%d,%d,%.6f,%.4f\n", "long": "%d,%d,%v,%v\n", "quoted": `"%d","%d","%.6f","%.4f"` + "\n",
	} {
		b.Run(name, func(b *testing.B) {
			w := formattest.NewWorld(b)
			w.Write("t.csv", randomRows(size*batches, format))
			r, err := w.Open("t.csv").NewReader(keysOf(0, 1, 2, 3), nil)
			w.Must(err)
			records := formattest.UpTo(size * batches)
			buffer := make(reusedBuffer, 1<<20)
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				w.Must(r.Load(b.Context(), records[n%batches*size:][:size], &buffer))
				for i := range size {
					values, _ := r.Parse(i)
					for k := range values {
						if _, ok := values[k].Notation.Float(values[k].Bytes[0]); !ok {
							b.Fatalf("%s is no number", values[k].Bytes[0])
						}
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/row")
		})
	}
}

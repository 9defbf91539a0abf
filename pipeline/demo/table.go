package demo

import (
	"fmt"
	"math/rand/v2"
	"os"
)

const tableRows = 225_805

// writeTable writes a CSV with no header: two integers, a float, and a float
// that is a noisy linear function of those three.
func writeTable(path string) error {
	random := rand.New(rand.NewPCG(3, 3))
	var table []byte
	for range tableRows {
		a := random.IntN(100)
		b := random.IntN(24)
		thousandths := random.IntN(10_000)
		target := 1000 + 50*a + 200*b + thousandths/2 + between(random, -250, 250)
		table = fmt.Appendf(table, "%d,%d,%.3f,%.3f\n", a, b, float64(thousandths)/1000, float64(target)/1000)
	}
	return os.WriteFile(path, table, 0o644)
}

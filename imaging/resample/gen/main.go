// Command gen writes the resampler's amd64 assembly to the file it is given.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen FILE")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(path string) error {
	ctx := build.NewContext()
	ctx.ConstraintExpr("!purego")
	avx2 := emitter{Context: ctx}
	avx512 := emitter{Context: ctx, wide: true}
	for _, e := range []emitter{avx2, avx512} {
		e.horizontal()
		e.vertical()
		for _, element := range []string{float16, bfloat16, float32s} {
			e.normalize(element)
		}
	}
	avx2.pick()
	for channels := 2; channels <= 4; channels++ {
		avx2.extract(channels)
	}

	file, err := ctx.Result()
	if err != nil {
		return err
	}
	file.Includes = append(file.Includes, "go_asm.h")
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	assembly, err := printer.NewGoAsm(printer.Config{Name: "imaging/resample/gen"}).Print(file)
	if err != nil {
		return err
	}
	return os.WriteFile(path, assembly, 0o644)
}

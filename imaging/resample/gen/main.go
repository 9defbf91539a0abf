// Command gen writes the amd64 assembly of package resample or retouch to the file it is given.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

var packages = map[string]func(*build.Context){"resample": resample, "retouch": retouch}

func main() {
	if len(os.Args) != 3 || packages[os.Args[1]] == nil {
		log.Fatal("usage: gen resample|retouch FILE")
	}
	ctx := build.NewContext()
	ctx.ConstraintExpr("!purego")
	packages[os.Args[1]](ctx)
	if err := write(ctx, os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func resample(ctx *build.Context) {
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
}

func retouch(ctx *build.Context) {
	e := emitter{Context: ctx}
	e.interleave()
	e.lookUp()
	e.sumGreys()
	e.saturate()
	e.turn()
	e.blurDown()
	e.blurAcross()
	e.sharpen()
	for _, taps := range []int{2, 4} {
		e.locate(taps)
		e.blend(taps)
	}
}

func write(ctx *build.Context, path string) error {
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

package resample

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"
)

var (
	photoSize = image.Pt(500, 375)
	modelSize = image.Pt(224, 224)
)

func BenchmarkResize(b *testing.B) {
	for _, c := range []struct {
		from      image.Point
		channels  int
		filter    Filter
		antialias bool
	}{
		{photoSize, 3, Bilinear, true}, {photoSize, 1, Bilinear, true}, {photoSize, 4, Bilinear, true},
		{photoSize, 3, Bilinear, false}, {photoSize, 3, Bicubic, true}, {photoSize, 3, Lanczos, true},
		{photoSize, 3, Area, true}, {photoSize, 3, Nearest, true},
		{image.Pt(120, 120), 3, Bilinear, true}, {image.Pt(1024, 768), 3, Bilinear, true},
		{image.Pt(3264, 2448), 3, Bilinear, true}, {image.Pt(3264, 2448), 1, Bilinear, true}, {image.Pt(3264, 2448),
			3, Bilinear, false},
	} {
		src := noise(c.from, c.channels, 1)
		dst := blank(modelSize, c.channels)
		op := whole(c.from, modelSize, c.filter, c.antialias)
		for _, r := range everyPath() {
			name := fmt.Sprintf("%s/%dx%dx%d,%s,antialias=%v",
				r.kernels.name, c.from.X, c.from.Y, c.channels, filterNames[c.filter], c.antialias)
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					r.Resize(dst, src, op)
				}
			})
		}
	}
}

// BenchmarkColdResize reads from more photos than the processor's caches hold.
func BenchmarkColdResize(b *testing.B) {
	const batchSize = 32
	memory := noise(image.Pt(1<<14, 1<<14), 1, 1).Pix
	batch := blank(image.Pt(modelSize.X, batchSize*modelSize.Y), 3)
	for _, size := range []image.Point{photoSize, {1024, 768}, {3264, 2448}} {
		op := whole(size, modelSize, Bilinear, true)
		bytes := size.X * size.Y * 3
		for _, r := range everyPath() {
			b.Run(fmt.Sprintf("%s/%dx%d", r.kernels.name, size.X, size.Y), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					src := Image{Pix: memory[rand.IntN(len(memory)-bytes):], Stride: size.X * 3, Channels: 3,
						Rect: op.From}
					r.Resize(slotOf(batch, i%batchSize), src, op)
				}
			})
		}
	}
}

// BenchmarkRandomCrop has new sizes on each call, and cold memory too.
func BenchmarkRandomCrop(b *testing.B) {
	const photos, batchSize = 512, 32
	src := noise(image.Pt(photoSize.X, photos*photoSize.Y), 3, 1)
	batch := blank(image.Pt(modelSize.X, batchSize*modelSize.Y), 3)
	for _, r := range everyPath() {
		b.Run(r.kernels.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			for i := 0; b.Loop(); i++ {
				height := 110 + random.IntN(photoSize.Y-109)
				size := image.Pt(height*(75+random.IntN(58))/100, height)
				corner := image.Pt(random.IntN(photoSize.X-size.X+1),
					random.IntN(photos)*photoSize.Y+random.IntN(photoSize.Y-size.Y+1))
				op := whole(size, modelSize, Bilinear, true)
				op.From = op.From.Add(corner)
				op.FlipX = random.IntN(2) == 0
				r.Resize(slotOf(batch, i%batchSize), src, op)
			}
		})
	}
}

func BenchmarkNewTable(b *testing.B) {
	var cache tableCache
	for i := 0; b.Loop(); i++ {
		clear(cache.tables)
		cache.bytes = 0
		cache.get(newAxis(300+i%200, modelSize.X, Bilinear, true), 0, 3, chosen)
	}
}

func BenchmarkConvert(b *testing.B) {
	src := noise(modelSize, 3, 1)
	for element, name := range []string{
		Uint8: "uint8", Float16: "float16", BFloat16: "bfloat16", Float32: "float32", Float64: "float64",
	} {
		for _, layout := range []string{"hwc", "chw"} {
			converter := NewConverter(Element(element), 3, []float64{0.485, 0.456, 0.406}, []float64{0.229, 0.224,
				0.225}, layout == "chw")
			dst := make([]byte, len(src.Pix)*Element(element).Size())
			for _, k := range available {
				b.Run(k.name+"/"+name+","+layout, func(b *testing.B) {
					converter.vectorBytes = k.vectorBytes
					for b.Loop() {
						converter.Convert(dst, src)
					}
				})
			}
		}
	}
}

// slotOf views the place of image i in a batch of the model's size.
func slotOf(batch Image, i int) Image {
	batch.Pix = batch.from(0, i*modelSize.Y)
	batch.Rect = image.Rectangle{Max: modelSize}
	return batch
}

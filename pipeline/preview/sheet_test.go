package preview

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
)

var (
	black = color.NRGBA{0, 0, 0, 255}
	navy  = color.NRGBA{0, 0, 100, 255}
)

func twoSizes() []record {
	return []record{{"image": list(painted(100, 70, pattern(1)))}, {"image": list(painted(80, 90, pattern(2)))}}
}

func TestNormalisationIsUndoneInEveryDTypeAndLayout(t *testing.T) {
	for dtype, tolerance := range map[string]int{"uint8": 0, "float16": 0, "bfloat16": 1, "float32": 0, "float64": 0} {
		for _, layout := range []string{"hwc", "chw"} {
			t.Run(dtype+" "+layout, func(t *testing.T) {
				normalised := `, "mean": [0.485, 0.456, 0.406], "std": [0.229, 0.3, 0.5]`
				if dtype == "uint8" {
					normalised = ""
				}
				feature := fmt.Sprintf(`"image": {"dtype": %q, "image": {"layout": %q%s}}`, dtype, layout, normalised)
				s := show(t, feature, "", twoSizes()...)
				s.expect(0, image.Rect(0, 0, 100, 70), tolerance, pattern(1))
				s.expect(1, image.Rect(0, 0, 80, 90), tolerance, pattern(2))
			})
		}
	}
}

func TestEveryModeShowsItsPadding(t *testing.T) {
	const feature = `"image": {"pad": 200, "image": {"layout": "chw"}%s}`
	grey := striped(color.NRGBA{200, 200, 200, 255})
	for _, c := range []struct {
		name, feature, batch string
		padding              painter
		end                  image.Point
	}{
		{"padded", "", "", grey, image.Pt(100, 90)},
		{"multiple", "", `"pad_multiple": 16`, grey, image.Pt(112, 96)},
		{"bucketed", "", `"mode": "bucketed", "by": "image"`, grey, image.Pt(100, 90)},
		{"fixed", `, "pad_to": [95, 120]`, `"mode": "fixed"`, grey, image.Pt(120, 95)},
		{"ragged", "", `"mode": "ragged"`, plain(paper), image.Pt(100, 72)},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := show(t, fmt.Sprintf(feature, c.feature), c.batch, twoSizes()...)
			s.expect(0, image.Rect(0, 0, 100, 70), 0, pattern(1))
			s.expect(1, image.Rect(0, 0, 80, 90), 0, pattern(2))
			s.expect(0, image.Rect(0, 70, c.end.X, c.end.Y), 0, c.padding)
			s.expect(1, image.Rect(80, 0, c.end.X, c.end.Y), 0, c.padding)
			s.expect(1, image.Rect(c.end.X, 0, c.end.X+4, c.end.Y), 0, plain(paper))
		})
	}
}

func TestGreyAndAlpha(t *testing.T) {
	ramp := func(x, y int) color.NRGBA { return color.NRGBA{uint8(x + y), uint8(x + y), uint8(x + y), 255} }
	const grey = `"image": {"dtype": "float32", "image": {"channels": 1, "mean": 0.5, "std": 0.5}}`
	s := show(t, grey, "", record{"image": list(painted(70, 70, ramp))})
	s.expect(0, image.Rect(0, 0, 70, 70), 0, ramp)

	halfClear := func(x, _ int) color.NRGBA { return color.NRGBA{0, 0, 100, uint8(255 * (x / 35))} }
	s = show(t, `"image": {"image": {"channels": 4}}`, "", record{"image": list(painted(70, 70, halfClear))})
	s.expect(0, image.Rect(0, 0, 35, 70), 0, plain(stripe))
	s.expect(0, image.Rect(35, 0, 70, 70), 0, plain(navy))
}

func TestListsAndStacksOfImages(t *testing.T) {
	sizes := []image.Point{{70, 66}, {90, 80}, {75, 85}, {68, 69}}
	var files [][]byte
	for i, size := range sizes {
		files = append(files, painted(size.X, size.Y, pattern(i)))
	}
	records := []record{{"image": files[:1], "other": files[:1]}, {"image": files[1:], "other": files[1:]}}
	for _, c := range []struct {
		from, mode string
		// tiles has the file that each tile shows, or -1 for padding.
		tiles []int
	}{
		{`"image"`, "padded", []int{0, -1, -1, 1, 2, 3}},
		{`"image"`, "ragged", []int{0, 1, 2, 3}},
		{`["image", "other"]`, "ragged", []int{0, 0, 1, 1, 2, 2, 3, 3}},
	} {
		frames := fmt.Sprintf(`"frames": {"from": %s, "shape": [-1], "image": {}}`, c.from)
		s := show(t, frames, fmt.Sprintf(`"mode": %q`, c.mode), records...)
		for tile, file := range c.tiles {
			if file < 0 {
				s.expect(tile, image.Rect(0, 0, 90, 85), 0, striped(black))
			} else {
				s.expect(tile, image.Rectangle{Max: sizes[file]}, 0, pattern(file))
			}
		}
	}

	pair := record{"left": files[:1], "right": list(painted(70, 66, pattern(5)))}
	s := show(t, `"pair": {"from": ["left", "right"], "image": {"layout": "chw"}}`, "", pair)
	s.expect(0, image.Rect(0, 0, 70, 66), 0, pattern(0))
	s.expect(1, image.Rect(0, 0, 70, 66), 0, pattern(5))
}

func TestBarePixelsAreEnlarged(t *testing.T) {
	levels := make([]byte, 16*16)
	for i := range levels {
		levels[i] = byte(i)
	}
	s := show(t, `"digit": {"raw": {"dtype": "uint8"}, "shape": [16, 16]}`, "", record{"digit": list(levels)})
	s.expect(0, image.Rect(0, 0, 128, 128), 0, func(x, y int) color.NRGBA {
		level := uint8(y/8*16 + x/8)
		return color.NRGBA{level, level, level, 255}
	})
}

func TestBoxesInEveryFormat(t *testing.T) {
	for format, numbers := range map[string][]float32{
		"xyxy": {20, 30, 60, 50}, "yxyx": {30, 20, 50, 60}, "xywh": {20, 30, 40, 20}, "cxcywh": {40, 40, 40, 20},
	} {
		for _, normalized := range []bool{false, true} {
			numbers := slices.Clone(numbers)
			for i := 0; normalized && i < len(numbers); i++ {
				isY := (i%2 == 1) != (format == "yxyx")
				numbers[i] /= map[bool]float32{false: 80, true: 100}[isY]
			}
			// The first record pads the second's image, and the second pads the first's boxes.
			s := show(t, fmt.Sprintf(`"image": {"image": {}}, "boxes": {"shape": [-1, 4], "pad": 9,
				"boxes": {"image": "image", "format": %q, "normalized": %t}}`, format, normalized), "",
				record{"image": list(painted(120, 120, plain(navy)))},
				record{"image": list(painted(80, 100, plain(navy))), "boxes": numbers})
			box := image.Rect(20, 30, 60, 50)
			ink := classColors{}.of("").with(255)
			s.expect(0, image.Rect(0, 0, 120, 120), 0, plain(navy))
			s.expect(1, image.Rect(0, 0, 80, 100), 0, func(x, y int) color.NRGBA {
				if at := image.Pt(x, y); at.In(box) && !at.In(box.Inset(borderWidth)) {
					return ink
				}
				return navy
			})
		}
	}
}

// written is what a line of text looks like on a background.
func written(text string, ink, background color.NRGBA) painter {
	line := image.NewRGBA(image.Rect(0, 0, minCell, lineHeight))
	fill(line, line.Rect, background)
	newPen().write(line, image.Point{}, minCell, text, ink)
	if !slices.ContainsFunc(line.Pix, func(level uint8) bool { return !slices.Contains(line.Pix[:4], level) }) {
		panic("the pen wrote nothing")
	}
	return func(x, y int) color.NRGBA { return color.NRGBA(line.RGBAAt(x, y)) }
}

func shifted(paint painter, by image.Point) painter {
	return func(x, y int) color.NRGBA { return paint(x-by.X, y-by.Y) }
}

func TestLabelsAndCaptionsNameTheirClasses(t *testing.T) {
	for name, label := range map[string]string{
		"string": `{"dtype": "string", "shape": [-1]}`,
		"list":   `{"vocabulary": ["dog", "cat"], "offset": 1, "shape": [-1]}`,
		"map":    `{"vocabulary": {"cat": 70, "dog": 0}, "shape": [-1]}`,
		"files":  `{"vocabulary": {"files": "data"}, "shape": [-1]}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := show(t, `"image": {"image": {}}, "area": {"dtype": "int64", "shape": [-1]}, "kind": `+label+`,
				"age": {"dtype": "int64"}, "scene": {"vocabulary": ["sea", "farm"]},
				"boxes": {"shape": [-1, 4],
					"boxes": {"image": "image", "format": "xyxy", "normalized": false, "with": ["area", "kind"]}}`, "",
				record{
					"image": list(painted(100, 100, plain(navy))), "boxes": []float32{20, 40, 80, 90},
					"area": []int64{3000}, "kind": texts("cat"), "age": []int64{7}, "scene": texts("farm"),
				})
			tag := image.Pt(20+tagMargin, 40-lineHeight)
			caption := image.Pt(0, 100+3+lineHeight)
			tagText := written("cat", black, classColors{}.of("cat").with(255))
			s.expect(0, image.Rect(0, 0, 18, lineHeight).Add(tag), 0, shifted(tagText, tag))
			captionText := written("farm · age: 7", bright, paper)
			s.expect(0, image.Rect(0, 0, minCell, lineHeight).Add(caption), 0, shifted(captionText, caption))
		})
	}
}

func TestMasksTintTheirClasses(t *testing.T) {
	classes := image.NewGray(image.Rect(0, 0, 80, 70))
	for i := range classes.Pix {
		classes.Pix[i] = []uint8{0, 1, 2, 255}[i%80/20]
	}
	blend := func(c Color) color.NRGBA { return color.NRGBA{c[0] / 2, c[1] / 2, c[2]/2 + navy.B/2, 255} }
	for _, mode := range []string{"padded", "ragged"} {
		const features = `"image": {"image": {}}, "mask": {"dtype": "int32", "mask": {"image": "image"}}`
		background := image.NewGray(image.Rect(0, 0, 100, 90))
		s := show(t, features, fmt.Sprintf(`"mode": %q`, mode),
			record{"image": list(painted(100, 90, plain(navy))), "mask": list(encode(background))},
			record{"image": list(painted(80, 70, plain(navy))), "mask": list(encode(classes))})
		s.expect(0, image.Rect(0, 0, 100, 90), 0, plain(navy))
		s.expect(1, image.Rect(0, 0, 80, 70), 2, func(x, _ int) color.NRGBA {
			return []color.NRGBA{navy, blend(palette[0]), blend(palette[1]), blend(Color{255, 255, 255})}[x/20]
		})
	}
}

func TestSizeAndMemoryAreBounded(t *testing.T) {
	halves := func(x, _ int) color.NRGBA { return []color.NRGBA{navy, bright}[x/8] }
	file := record{"image": list(painted(16, 16, halves))}
	const resized = `"image": {"image": {"filter": "nearest", "transforms": [{"resize": {"height": %d, "width": %d}}]}}`
	for _, c := range []struct{ records, height, width, tileWidth int }{
		{1, 3000, 4000, 768}, {1000, 40, 200, 128}, {2, 1, 60000, 768},
	} {
		records := slices.Repeat([]record{file}, c.records)
		s := show(t, fmt.Sprintf(resized, c.height, c.width), `"size": 1000`, records...)
		if size := s.sheet.Bounds().Size(); size.X > 2300 || size.Y > 3000 || s.allocated > 32<<20 {
			t.Errorf("%+v: the sheet is %v and took %d bytes", c, size, s.allocated)
		}
		last := min(c.records, maxTiles) - 1
		s.expect(last, image.Rect(0, 0, c.tileWidth/2, 1), 0, plain(navy))
		s.expect(last, image.Rect(c.tileWidth/2, 0, c.tileWidth, 1), 0, plain(bright))
	}
}

func TestNoImageSaysWhatToAdd(t *testing.T) {
	err := show(t, `"photo": {"dtype": "bytes"}`, "", record{"photo": texts("x")}).viewer.CheckImages()
	if err == nil {
		t.Fatal("a sheet is offered")
	}
	problem := fault.From(err)
	if !strings.Contains(problem.Detail, `"photo"`) || !strings.Contains(problem.Hint, `"image": {}`) {
		t.Errorf("got %v", err)
	}
}

package preview

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func (s *shown) cells(row int) (all []string) {
	for _, cell := range s.summary.Rows[row].Cells {
		all = append(all, strings.TrimSpace(fmt.Sprint(*cell.Text, " | ", cell.Shape, " ", cell.Padding)))
	}
	return all
}

func TestValuesAreExactText(t *testing.T) {
	const features = `"a": {"dtype": "int64"}, "b": {"dtype": "float32", "shape": [-1, 2], "pad": -1},
		"c": {"dtype": "string", "shape": [-1]},
		"d": {"dtype": "bytes"}, "e": {"dtype": "bool"}, "f": {"vocabulary": ["no", "yes"]}`
	records := []record{
		{
			"a": []int64{math.MinInt64}, "b": []float32{0.1, 2, 3, 4},
			"d": texts("\xff"), "e": []int64{1}, "f": texts("yes"),
		},
		{
			"a": []int64{1<<53 + 1}, "b": []float32{5, float32(math.NaN())}, "c": texts("é\"", ""),
			"d": texts(""), "e": []int64{0}, "f": texts("no"),
		},
	}
	for mode, pads := range map[string][2]string{"padded": {` "" ×2`, " -1 ×1"}, "ragged": {}} {
		s := show(t, features, fmt.Sprintf(`"mode": %q`, mode), records...)
		for row, want := range [][]string{
			{
				"-9223372036854775808 | []", "[[0.1, 2], [3, 4]] | [2, 2]", "[] | [0]" + pads[0],
				`b"\xff" | []`, "true | []", "1 (yes) | []",
			},
			{
				"9007199254740993 | []", "[[5, NaN]] | [1, 2]" + pads[1], `["é\"", ""] | [2]`,
				`b"" | []`, "false | []", "0 (no) | []",
			},
		} {
			if got := s.cells(row); !slices.Equal(got, want) {
				t.Errorf("%s, row %d:\ngot  %q\nwant %q", mode, row, got, want)
			}
		}
	}
}

func TestThumbnailsLeaveOutPadding(t *testing.T) {
	thumbnail := show(t, `"image": {"image": {}}`, "", twoSizes()...).summary.Rows[1].Thumbnails[0]
	if thumbnail.Size != [2]int{90, 80} || thumbnail.Padded != [2]int{90, 100} {
		t.Errorf("the size is %v in %v", thumbnail.Size, thumbnail.Padded)
	}
	_, encoded, _ := strings.Cut(thumbnail.Image, "data:image/png;base64,")
	img, _, err := image.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		t.Fatal(err)
	}
	if img.Bounds() != image.Rect(0, 0, 80, 90) || color.NRGBAModel.Convert(img.At(79, 89)) != pattern(2)(79, 89) {
		t.Error("the thumbnail is not the image")
	}
}

func TestSummaryIsBounded(t *testing.T) {
	long := record{"ids": make([]int64, 5000), "text": texts("x" + strings.Repeat("é", 5000))}
	const features = `"ids": {"dtype": "int64", "shape": [-1]}, "text": {"dtype": "string"}`
	s := show(t, features, `"size": 300`, slices.Repeat([]record{long}, 300)...)
	size := len(must(json.Marshal(s.summary)))
	if s.summary.Count != 300 || len(s.summary.Rows) != maxRows || size > 100<<10 {
		t.Errorf("%d of %d rows take %d bytes", len(s.summary.Rows), s.summary.Count, size)
	}
	cells := s.cells(0)
	cutShort := strings.HasSuffix(cells[0], "0, …] | [5000]") && strings.HasSuffix(cells[1], "é… | []")
	if !cutShort || !utf8.ValidString(cells[1]) {
		t.Errorf("got %q", cells)
	}
}

func TestPackedRowsAreShownPieceByPiece(t *testing.T) {
	s := show(t, `"ids": {"dtype": "int64", "shape": [-1]}, "topic": {"dtype": "string"}`,
		`"mode": "packed", "length": 3`,
		record{"ids": []int64{1, 2}, "topic": texts("a")}, record{"ids": []int64{3, 4, 5, 6}, "topic": texts("b")})
	var got []string
	for i, row := range s.summary.Rows {
		got = append(got, fmt.Sprint(*row.PackedRow, row.Record, s.cells(i)))
	}
	want := []string{"0 0 [[1, 2] | [2] a | []]", "0 1 [[3] | [1] b | []]", "1 1 [[4, 5, 6] | [3] b | []]"}
	if !slices.Equal(got, want) || s.summary.Count != 3 {
		t.Errorf("%d pieces:\ngot  %q\nwant %q", s.summary.Count, got, want)
	}
}

func TestASheetOfPackedRowsHasEachPiecesImage(t *testing.T) {
	records := twoSizes()
	records[0]["ids"] = []int64{1, 2, 3}
	records[1]["ids"] = []int64{4}
	s := show(t, `"ids": {"dtype": "int64", "shape": [-1]}, "image": {"image": {}}`,
		`"mode": "packed", "length": 2`, records...)
	s.expect(2, image.Rect(0, 0, 80, 90), 0, pattern(2))
}

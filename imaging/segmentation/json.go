package segmentation

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// SizeError says that run lengths are for an image of another size.
type SizeError struct{ Runs, Image image.Point }

func (e SizeError) Error() string {
	return fmt.Sprintf("the run lengths are for an image %d wide and %d high, but theirs is %d wide and %d high",
		e.Runs.X, e.Runs.Y, e.Image.X, e.Image.Y)
}

// IsJSON is true for text that starts as a "segmentation" does, which no image file does.
func IsJSON(text []byte) bool { return len(text) > 0 && (text[0] == '[' || text[0] == '{') }

// Draw adds a "segmentation": a list of polygons, one polygon, or run lengths. IsJSON must be true of it.
func (c *Canvas) Draw(text []byte) error {
	if text[0] == '{' {
		return c.drawRuns(text)
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text))
	var corners []float64
	for {
		var err error
		corners, err = c.takeToken(tokens, corners)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// takeToken adds a number to the corners, and draws them at the end of their list.
func (c *Canvas) takeToken(tokens *jsontext.Decoder, corners []float64) ([]float64, error) {
	if tokens.PeekKind() == '0' {
		number, err := tokens.ReadValue()
		coordinate, _ := strconv.ParseFloat(string(number), 64) // one that is too large gives an infinity
		return append(corners, coordinate), err
	}
	token, err := tokens.ReadToken()
	switch {
	case err != nil:
		return nil, err
	case token.Kind() == ']':
		return corners[:0], c.Polygon(corners)
	case token.Kind() == '[' && len(corners) == 0 && tokens.StackDepth() <= 2:
		return corners, nil
	}
	return nil, fmt.Errorf("expected polygons, each a list of x and y in turn, found %.20s", token.String())
}

func (c *Canvas) drawRuns(text []byte) error {
	var runs struct {
		Size   *[2]int        `json:"size"`
		Counts jsontext.Value `json:"counts"`
	}
	if json.Unmarshal(text, &runs) != nil || runs.Size == nil {
		return errors.New(`expected run lengths with "size": [height, width] and "counts"`)
	}
	size := image.Pt(runs.Size[1], runs.Size[0])
	if size != c.pixels.Rect.Max {
		return SizeError{size, c.pixels.Rect.Max}
	}
	counts, err := countsOf(runs.Counts)
	if err != nil {
		return err
	}
	return c.Runs(counts)
}

func countsOf(text jsontext.Value) (counts []int64, err error) {
	var packed string
	if json.Unmarshal(text, &packed) == nil {
		return unpackRuns([]byte(packed))
	}
	if json.Unmarshal(text, &counts) != nil {
		return nil, errors.New(`expected "counts" to be whole numbers, or their compressed text`)
	}
	return counts, nil
}

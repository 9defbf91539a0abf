package yolo

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"batchwell/pipeline/fault"
)

const (
	remedy = `repair the line, or set "on_error": "skip" to leave such records out`
	// A line has a class and a box, or a class and the corners of a polygon.
	boxNumbers, leastPolygon = 4, 6
	// farOutside is where a coordinate must be in pixels after all.
	farOutside = 2
)

// objects is one label file. boxes has the centre, width and height of each.
type objects struct {
	classes          []int64
	boxes, keypoints []float64
}

// parseLabels reads the lines of a label file.
func parseLabels(text string, s *settings) (objects, error) {
	var o objects
	var place fault.Place
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		place.Line++
		numbers, err := numbersOf(line)
		if err == nil && len(numbers) > 0 {
			err = o.add(numbers[0], numbers[1:], s)
		}
		if err != nil {
			return objects{}, err.At(place)
		}
	}
	return o, nil
}

func numbersOf(line string) (numbers []float64, _ *fault.Error) {
	for word := range strings.FieldsSeq(line) {
		number, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fault.Content("bad_label", "expected a number, found %s", fault.Quote(word)).
				WithHint(remedy + `; if these are no YOLO labels, set "format": "folder" ("csv" for a list)`)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func (o *objects) add(class float64, numbers []float64, s *settings) *fault.Error {
	if err := s.checkClass(class); err != nil {
		return err
	}
	pose := s.points * s.pointWidth
	isPolygon := pose == 0 && len(numbers) >= leastPolygon && len(numbers)%2 == 0
	if !isPolygon && len(numbers) != boxNumbers+pose {
		expected := "5 numbers (class, centre x and y, width, height), or a class and 3 or more corners"
		if pose > 0 {
			expected = fmt.Sprintf("%d numbers (class, box and %d keypoints)", 1+boxNumbers+pose, s.points)
		}
		return fault.Content("wrong_count", "expected %s, found %d", expected, 1+len(numbers)).WithHint(remedy)
	}
	box := numbers[:boxNumbers]
	if isPolygon {
		box = around(numbers)
	}
	if slices.Max(box) > farOutside || min(box[2], box[3]) < 0 {
		return fault.Content("bad_box", "expected a centre and a size from 0 to 1, found %v", box).
			WithHint("if they are pixels, divide them by the image's width and height; otherwise " + remedy)
	}
	o.classes = append(o.classes, int64(class))
	o.boxes = append(o.boxes, box...)
	o.keypoints = append(o.keypoints, numbers[len(numbers)-pose:]...)
	return nil
}

func (s *settings) checkClass(class float64) *fault.Error {
	if class < 0 || class > math.MaxInt32 || class != math.Trunc(class) {
		return fault.Content("bad_label", "expected a class from 0 to start the line, found %v", class).WithHint(remedy)
	}
	if _, named := s.names[int64(class)]; !named && len(s.names) > 0 {
		return fault.Content("bad_label", "class %v is not among the %d that %s names, which count from 0",
			class, len(s.names), fault.Quote(s.file)).WithHint("add its name there, or " + remedy)
	}
	return nil
}

// around is the box of a polygon.
func around(corners []float64) []float64 {
	box := make([]float64, boxNumbers)
	for axis := range 2 {
		low := corners[axis]
		high := low
		for i := axis; i < len(corners); i += 2 {
			low = min(low, corners[i])
			high = max(high, corners[i])
		}
		box[axis] = (low + high) / 2
		box[axis+2] = high - low
	}
	return box
}

// looksLikeLabels is true if a line is a class and a few more numbers, which no caption is.
func looksLikeLabels(head string) bool {
	for line := range strings.Lines(head) {
		numbers, _ := numbersOf(line)
		if len(numbers) >= boxNumbers && new(settings).checkClass(numbers[0]) == nil {
			return true
		}
	}
	return false
}

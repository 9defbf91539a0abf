package voc

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"batchwell/pipeline/fault"
)

const remedy = `repair the file, or set "on_error": "skip" to leave such records out`

// annotation is one XML file. The lists have an item for each object, and boxes four.
type annotation struct {
	filename string
	// size is zero if the file states none.
	size                 image.Point
	names                []string
	boxes                []float64
	difficult, truncated []int64
}

type document struct {
	XMLName  xml.Name `xml:"annotation"`
	Filename string   `xml:"filename"`
	Width    string   `xml:"size>width"`
	Height   string   `xml:"size>height"`
	Objects  []object `xml:"object"`
}

// object leaves out its parts, such as a person's head.
type object struct {
	line      int
	Name      string `xml:"name"`
	Difficult string `xml:"difficult"`
	Truncated string `xml:"truncated"`
	XMin      string `xml:"bndbox>xmin"`
	YMin      string `xml:"bndbox>ymin"`
	XMax      string `xml:"bndbox>xmax"`
	YMax      string `xml:"bndbox>ymax"`
}

func (o *object) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	type fields object
	o.line, _ = d.InputPos()
	return d.DecodeElement((*fields)(o), &start)
}

func parseXML(content []byte) (annotation, error) {
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = func(name string, in io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(in), nil
	}
	var d document
	if err := decoder.Decode(&d); err != nil {
		line, _ := decoder.InputPos()
		return annotation{}, badXML(err).At(fault.Place{Line: int64(line)})
	}
	width, _ := number(d.Width)
	height, _ := number(d.Height)
	a := annotation{filename: strings.TrimSpace(d.Filename), size: image.Pt(int(width), int(height))}
	for _, o := range d.Objects {
		if err := a.add(&o); err != nil {
			return annotation{}, err.WithHint(remedy).At(fault.Place{Line: int64(o.line)})
		}
	}
	return a, nil
}

func badXML(err error) *fault.Error {
	cause := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		cause = syntax.Msg
	}
	if strings.HasSuffix(cause, "EOF") {
		return fault.Content("truncated", "the XML ends before </annotation>").WithHint(remedy)
	}
	return fault.Content("bad_annotation", "expected an <annotation> in XML: %s", fault.Quote(cause)).WithHint(remedy)
}

func (a *annotation) add(o *object) *fault.Error {
	name := strings.TrimSpace(o.Name)
	if name == "" {
		return fault.Content("bad_annotation", "an <object> has no <name>")
	}
	a.names = append(a.names, name)
	for i, text := range []string{o.XMin, o.YMin, o.XMax, o.YMax} {
		coordinate, ok := number(text)
		if !ok {
			return fault.Content("bad_annotation", "expected a number as the <%s> of an object's <bndbox>, found %s",
				[]string{"xmin", "ymin", "xmax", "ymax"}[i], fault.Quote(text))
		}
		a.boxes = append(a.boxes, coordinate)
	}
	a.difficult = append(a.difficult, flag(o.Difficult))
	a.truncated = append(a.truncated, flag(o.Truncated))
	return nil
}

func number(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && math.Abs(value) <= math.MaxInt32
}

// flag is 0 unless it is set: tools also leave it out, or write "Unspecified".
func flag(text string) int64 {
	value, _ := number(text)
	if value > 0 || strings.EqualFold(strings.TrimSpace(text), "true") {
		return 1
	}
	return 0
}

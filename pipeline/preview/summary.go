package preview

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"

	"github.com/disintegration/imaging"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

const (
	maxRows       = 128
	maxCells      = 8192
	maxThumbnails = 128
	// A value's text has about cellRoom bytes, or soleRoom if its record is the only one.
	cellRoom = 160
	soleRoom = 2000
	// Thumbnails of up to losslessPixels are sent exactly.
	losslessPixels = 128 * 128
	jpegQuality    = 90
)

// Summary is the start of a batch in a form that a page can show as it is.
type Summary struct {
	Epoch int64 `json:"epoch"`
	Index int64 `json:"index"`
	// Count is of records, or of the pieces in packed rows.
	Count int `json:"count"`
	// Images counts all of the batch's, also those that have no thumbnail.
	Images   int      `json:"images"`
	Features []Column `json:"features"`
	Rows     []Row    `json:"rows"`
}

// Column describes a feature's tensor.
type Column struct {
	Name  string       `json:"name"`
	DType tensor.DType `json:"dtype"`
	Shape tensor.Shape `json:"shape"`
}

// Row is one record, or one piece of a packed row.
type Row struct {
	Record int64 `json:"record"`
	// Part is set in a mix, and PackedRow and Length in a packed batch.
	Part      *int64 `json:"part,omitempty"`
	PackedRow *int   `json:"packed_row,omitempty"`
	Length    int    `json:"length,omitempty"`
	Filler    bool   `json:"filler,omitempty"`
	Caption   string `json:"caption"`
	// Cells has one for each of the summary's features.
	Cells      []Cell      `json:"cells"`
	Thumbnails []Thumbnail `json:"thumbnails,omitempty"`
}

// Cell is one record's value of a feature.
type Cell struct {
	// Text is nil for images and masks. Numbers are text too, so that no reader rounds them.
	Text *string `json:"text,omitempty"`
	// Shape is the true one, if it can differ between records or there is no Text.
	Shape tensor.Shape `json:"shape,omitempty"`
	// Padding gives the pad value, and how many rows of it fill the first axis.
	Padding string `json:"padding,omitempty"`
	// Tail gives the value that a list of integers ends in, and how often, if that may be stored padding.
	Tail string `json:"tail,omitempty"`
}

// Thumbnail is one image, with its normalisation undone.
type Thumbnail struct {
	// Feature is a place in the summary's features.
	Feature int   `json:"feature"`
	Index   []int `json:"index,omitempty"`
	// Size and Padded are the height and width in the batch, without and with padding.
	Size   [2]int `json:"size"`
	Padded [2]int `json:"padded"`
	// Image and Mask are data URLs that cover Size. What only pads a list has no Image.
	Image  string  `json:"image,omitempty"`
	Mask   string  `json:"mask,omitempty"`
	Boxes  []Box   `json:"boxes,omitempty"`
	Points []Point `json:"points,omitempty"`
}

// Summarize describes a batch's first records. The result does not point into the batch.
func (v *Viewer) Summarize(b *batch.Batch, alloc memory.Allocator) (*Summary, error) {
	return v.summarize(b, entriesOf(b), alloc)
}

// SummarizeRow describes one of the rows that Summarize would, larger and at greater length.
func (v *Viewer) SummarizeRow(b *batch.Batch, row int64, alloc memory.Allocator) (*Summary, error) {
	entries := entriesOf(b)
	if row < 0 || row >= int64(len(entries)) {
		const detail = "row is %d, and the batch has %d"
		return nil, fault.New(fault.Invalid, "invalid_parameter", detail, row, len(entries)).
			WithHint("rows count from 0; lower it, or leave it out for them all")
	}
	return v.summarize(b, entries[row:row+1], alloc)
}

func (v *Viewer) summarize(b *batch.Batch, entries []entry, alloc memory.Allocator) (*Summary, error) {
	records := min(len(entries), maxRows, max(maxCells/len(v.features), 1))
	room := cellRoom
	if len(entries) == 1 && len(v.features) <= maxRows {
		room = soleRoom
	}
	s := &Summary{Epoch: b.Epoch, Index: b.Index, Count: len(entries), Rows: make([]Row, records)}
	for row, caption := range v.captionsOf(b, entries[:records]) {
		s.Rows[row] = newRow(b, entries[row], caption)
	}
	for _, f := range v.features {
		s.Features = append(s.Features, Column{f.name, f.DType, append(tensor.Shape{}, b.Features[f.column].Shape...)})
		for row, value := range v.valuesOf(f, b, entries[:records]) {
			s.Rows[row].Cells = append(s.Rows[row].Cells, f.cell(value, room))
		}
	}
	s.Images = v.countImages(b, entries)
	pictures := v.pictures(b, entries, maxThumbnails)
	thumbnails := sampler{alloc: alloc}
	for _, p := range pictures {
		if p.row >= records {
			break
		}
		thumbnail, err := p.thumbnail(shrinkage(p.pixels.size, sideFor(len(pictures))), &thumbnails)
		if err != nil {
			return nil, err
		}
		s.Rows[p.row].Thumbnails = append(s.Rows[p.row].Thumbnails, thumbnail)
	}
	return s, nil
}

func newRow(b *batch.Batch, e entry, caption string) Row {
	row := Row{Record: b.Records[e.at], Caption: caption}
	if b.Parts != nil {
		row.Part = new(b.Parts[e.at])
	}
	if b.Packed != nil {
		row.PackedRow = new(e.row)
		row.Length = e.length
	}
	row.Filler = b.Filler != nil && b.Filler[e.row]
	return row
}

func (f *feature) cell(value array, room int) Cell {
	if f.Kind() == spec.KindImage || f.Kind() == spec.KindMask {
		return Cell{Shape: value.shape}
	}
	cell := Cell{Text: new(f.write(value, room)), Tail: f.tail(value)}
	if f.output.Shape.VaryingAxes() == nil {
		return cell
	}
	cell.Shape = value.shape
	if value.shape[0] < value.padded[0] && value.padded.Elements() > 0 {
		pad := element(value.padding(), maxLabel)
		cell.Padding = fmt.Sprintf("%s ×%d", pad, value.padded[0]-value.shape[0])
	}
	return cell
}

func (p *picture) thumbnail(scale float64, thumbnails *sampler) (Thumbnail, error) {
	size := p.pixels.size
	padded := p.pixels.padded
	t := Thumbnail{
		Feature: p.feature.column,
		Index:   p.index,
		Size:    [2]int{size.Y, size.X},
		Padded:  [2]int{padded.Y, padded.X},
		Boxes:   p.boxes,
		Points:  p.points,
	}
	if size == (image.Point{}) {
		return t, nil
	}
	small, err := thumbnails.thumbnail(&p.pixels, scale)
	if err == nil {
		t.Image, err = dataURL(small)
	}
	if tint := p.tint(scale); tint != nil && err == nil {
		t.Mask, err = dataURL(tint)
	}
	return t, err
}

func dataURL(img *image.NRGBA) (string, error) {
	format := imaging.PNG
	prefix := "data:image/png;base64,"
	if img.Rect.Dx()*img.Rect.Dy() > losslessPixels && img.Opaque() {
		format = imaging.JPEG
		prefix = "data:image/jpeg;base64,"
	}
	var encoded bytes.Buffer
	options := []imaging.EncodeOption{imaging.JPEGQuality(jpegQuality), imaging.PNGCompressionLevel(png.BestSpeed)}
	err := imaging.Encode(&encoded, img, format, options...)
	return prefix + base64.StdEncoding.EncodeToString(encoded.Bytes()), err
}

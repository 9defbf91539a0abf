package infer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// exactFloat32 is the size up to which float32 holds every whole number.
const exactFloat32 = 1 << 24

func (t *tally) featureName() string {
	if t.key.ByNumber {
		return "column_" + strconv.Itoa(t.key.Column)
	}
	return cmp.Or(t.key.Name, "unnamed")
}

// propose gives the feature that reads this key from all of the records, or nil with a note why none does.
func (t *tally) propose(records int64) (*spec.Feature, *Finding) {
	f := &spec.Feature{From: spec.OneOrMore[spec.Key]{t.key}}
	finding := &Finding{Missing: records - t.present}
	switch {
	case !utf8.ValidString(t.key.Name):
		finding.note("its name is not UTF-8, so no spec can give it")
	case t.present == 0 && records > 0:
		finding.note("no record has a value for it")
	case t.has(storedInts|storedFloats) && t.has(storedBytes):
		finding.note("it holds numbers in some records and bytes in others")
	case t.has(inSteps) && t.has(notInSteps):
		finding.note("it is a feature list in some records and a plain feature in others")
	default:
		t.proposeKind(f, finding)
		t.proposeShape(f, finding)
		t.proposeStandIns(f, finding)
		finding.DType, finding.Shape = f.DType, f.Shape
		if len(f.Shape) == 0 {
			f.Shape = nil
		}
		if t.key == spec.Named(t.featureName()) {
			f.From = nil
		}
		return f, finding
	}
	return nil, finding
}

func (f *Finding) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func (t *tally) proposeKind(f *spec.Feature, finding *Finding) {
	switch {
	case t.labels != nil:
		finding.Kind, f.DType = "labels", tensor.Int64
		f.Vocabulary = &spec.Vocabulary{List: slices.Sorted(maps.Keys(t.labels))}
	case t.dir != nil, t.has(storedFile), t.holdsImages():
		finding.Kind, finding.Images = "image", &t.images
		f.DType, f.Image = tensor.Uint8, &spec.Image{}
		if t.dir != nil {
			f.Image.Dir = []string{*t.dir}
		}
		if t.dir != nil {
			finding.Kind = "image file"
		}
		t.images.explain(finding)
	case t.holdsTensors():
		finding.Kind, f.DType, f.Serialized = "tensor", t.tensors.dtype, true
	default:
		f.DType = t.dtype()
		t.describeValues(f.DType, finding)
	}
}

// holdsImages allows for a few broken ones among them.
func (t *tally) holdsImages() bool {
	return t.imageCount > 0 && t.has(notUTF8) && t.imageCount >= t.notImages.count && (t.counts.most == 1 || t.notImages.count == 0)
}

func (t *tally) holdsTensors() bool {
	isList := t.counts.most > 1 || t.has(inSteps)
	return t.elements > 0 && t.tensors.count == t.elements && !t.tensors.mixed && (!isList || !t.tensors.shape.Varies())
}

// dtype is the plain type that holds every value.
func (t *tally) dtype() tensor.DType {
	isName := t.format == spec.FormatFolder || t.key.Name == "__key__"
	isText := t.has(storedText) && (t.notNumbers.count > 0 || t.has(identifiers) || isName || t.has(flags) == (t.numberCells > 0))
	switch {
	case t.has(notUTF8):
		return tensor.Bytes
	case isText, t.has(storedBytes), t.present == 0:
		return tensor.String
	case t.has(flags):
		return tensor.Bool
	case !t.has(storedFloats | fractions):
		return tensor.Int64
	}
	needsPrecision := t.has(storedText|storedInts) && max(-t.numberRange().least, t.numberRange().most) > exactFloat32
	if needsPrecision {
		return tensor.Float64
	}
	return tensor.Float32
}

func (t *tally) numberRange() span[float64] {
	all := t.numbers
	all.merge(span[float64]{float64(t.ints.least), float64(t.ints.most), t.ints.seen})
	return all
}

func (t *tally) describeValues(dtype tensor.DType, finding *Finding) {
	switch dtype {
	case tensor.String:
		finding.Kind = "text"
		if t.namesImages() {
			finding.Kind = KindImageNames
			finding.note(`no single folder near the table holds these images; add "image": {"dir": ...} and remove the dtype to decode them`)
		}
	case tensor.Bytes:
		finding.Kind = "bytes"
		if t.sizes.least == t.sizes.most {
			finding.note(`every value has %d bytes; if they are packed numbers, read them with "raw": {"dtype": "uint8"} and a shape`, t.sizes.most)
		}
	default:
		finding.Kind = "numbers"
		finding.Missing += t.blank
		if all := t.numberRange(); all.seen {
			finding.Range = &[2]float64{all.least, all.most}
		}
	}
}

// nearlyNumbers warns of a column that a few cells keep from being numbers.
func (t *tally) nearlyNumbers() string {
	if t.notNumbers.count == 0 || t.numberCells+t.formattedCells < t.notNumbers.count {
		return ""
	}
	return fmt.Sprintf("%v is read as text because %d of its cells are not numbers; the first: %v", t.key, t.notNumbers.count, t.notNumbers.first)
}

func (t *tally) proposeShape(f *spec.Feature, finding *Finding) {
	lengths := t.counts
	f.Shape = tensor.Shape{}
	// Object lists and anything without a stand-in vary, even if these files have one each.
	mustVary := strings.Contains(t.key.Name, "/object/") || finding.Missing > 0 && (f.Image != nil || f.Serialized || f.DType == tensor.Bool)
	switch {
	case t.has(inSteps):
		lengths, f.Shape = t.steps, tensor.Shape{tensor.Varying}
		if f.Image == nil && !f.Serialized && sizeOf(t.stepCounts) != 1 {
			f.Shape = append(f.Shape, sizeOf(t.stepCounts))
		}
	case t.has(storedText):
		if mustVary || t.has(rowsDisagree) || t.has(emptyText) && f.Image != nil {
			f.Shape = tensor.Shape{tensor.Varying}
		}
	case mustVary || t.counts.most > 1 && finding.Missing > 0:
		f.Shape = tensor.Shape{tensor.Varying}
	case t.counts.most > 1:
		f.Shape = tensor.Shape{sizeOf(t.counts)}
	}
	if f.Shape.Varies() {
		finding.Length = &[2]int{lengths.least, lengths.most}
	}
	if f.Serialized {
		f.Shape = append(f.Shape, t.tensors.shape...)
	}
}

func sizeOf(sizes span[int]) int {
	if sizes.least == sizes.most && sizes.most > 0 {
		return sizes.most
	}
	return tensor.Varying
}

// proposeStandIns picks a pad and a default that the data does not hold.
func (t *tally) proposeStandIns(f *spec.Feature, finding *Finding) {
	if f.Image != nil || f.Serialized || f.Vocabulary != nil || f.DType == tensor.Bool {
		return
	}
	varies := f.Shape.Varies()
	unused := t.unusedValue(f.DType)
	if varies && unused != "" {
		f.Pad = unused
	}
	lacksCells := t.has(markedMissing) || t.has(missingNumber) && !f.DType.IsText()
	if !varies && (lacksCells || finding.Missing > 0) || t.has(markedMissing) || t.has(writtenMissing) && !f.DType.IsText() {
		f.Default = unused
		if f.DType.IsFloat() {
			f.Default = "NaN"
		}
	}
}

func (t *tally) unusedValue(dtype tensor.DType) any {
	least := t.numberRange().least
	switch {
	case dtype.IsText() && t.has(emptyText):
		return "<none>"
	case dtype.IsText():
		return ""
	case least > -1:
		return json.Number("-1")
	case dtype.IsFloat() && least > -exactFloat32:
		return json.Number(strconv.FormatFloat(math.Floor(least)-1, 'f', -1, 64))
	case dtype.IsFloat():
		return "NaN"
	case t.ints.least > math.MinInt64:
		return json.Number(strconv.FormatInt(t.ints.least-1, 10))
	}
	return json.Number(strconv.FormatInt(math.MaxInt64, 10))
}

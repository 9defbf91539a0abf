package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// mostAxes is the most that a spec may give a feature.
const mostAxes = 8

// proposal is the feature for one key, as it is worked out.
type proposal struct {
	*tally
	field record.Field
	// dirs has the folders of the images that it names. whyText says why likely ones were not taken.
	dirs    []string
	whyText string
	// doubt is why the feature must not be served unasked.
	doubt *fault.Error

	// values sums up the feature's elements.
	values *elements
	// list is set if each cell is a list, and packed if each element is an encoded tensor.
	list    *cellList
	packed  *tensors
	feature *spec.Feature
	finding *Finding
	// leftOut says why no feature reads the key.
	leftOut string
}

func (p *proposal) key() spec.Key { return p.Reading.Key }

func (p *proposal) is(kinds ...spec.Kind) bool { return slices.Contains(kinds, p.feature.Kind()) }

func (p *proposal) name() string {
	if p.key().ByNumber {
		return "column_" + strconv.Itoa(p.key().Column)
	}
	return cmp.Or(p.key().Name, "unnamed")
}

// nameSource says "from" where the feature's name does not.
func (p *proposal) nameSource() {
	if p.key() != spec.Named(p.name()) {
		p.feature.From = spec.OneOrMore[spec.Key]{p.key()}
	}
}

func (p *proposal) note(format string, args ...any) {
	p.finding.Notes = append(p.finding.Notes, fmt.Sprintf(format, args...))
}

// propose makes the feature that reads the key from so many readable records.
func (p *proposal) propose(records int64) {
	p.values = p.whole()
	p.feature = &spec.Feature{}
	p.finding = &Finding{Missing: records - p.Present}
	p.nameSource()
	p.leftOut = p.whyNoFeatureFits(records)
	if p.leftOut != "" {
		return
	}
	p.proposeKind()
	p.proposeShape()
}

func (p *proposal) proposeShape() {
	encoded := p.is(spec.KindImage) || p.packed != nil
	shape, lengths := p.shape(p.finding.Missing > 0, encoded)
	if p.list != nil {
		lengths = p.list.counts
		shape = tensor.Shape{axisOf(lengths)}
		if shape[0] == 1 || p.finding.Missing > 0 {
			shape[0] = tensor.Varying
		}
	}
	if shape.Varies() {
		p.finding.Length = &[2]int{lengths.Least, lengths.Most}
	}
	if p.packed != nil {
		shape = append(shape, p.packed.Shape...)
	}
	if len(shape) > 0 {
		p.feature.Shape = shape
	}
}

func (p *proposal) whyNoFeatureFits(records int64) string {
	shown := p.values.Traits | p.Traits
	switch {
	case !utf8.ValidString(p.key().Name):
		return "its name is not UTF-8, so no spec can give it"
	case records > 0 && (p.Present == 0 || p.Counts.Most == 0):
		return "no record has a value for it"
	case shown.has(storedNumbers|flags) && shown.has(storedBytes|storedFile):
		return "it holds numbers in some records and bytes in others"
	case shown.has(storedNumbers) && p.values.dtype().IsText():
		return "it holds numbers in some records and text in others"
	case shown.has(hugeInts) && p.values.dtype().IsFloat():
		return "it holds fractions, and integers that no float keeps apart"
	case len(p.Axes) > mostAxes:
		return "its lists nest too deeply for a tensor"
	case shown.has(jagged):
		return "an item of its lists holds lists of different lengths, which no tensor does"
	case shown.has(mixedRanks), shown.has(flat) && len(p.Axes) > 0:
		return "its values have more axes in some records than in others"
	}
	return ""
}

func (p *proposal) proposeKind() {
	f := p.feature
	switch {
	case p.field.Classes != nil:
		p.finding.Kind = kindLabels
		f.DType = tensor.Int64
		f.Vocabulary = &spec.Vocabulary{List: p.field.Classes}
	case p.dirs != nil, p.Traits.has(storedFile), p.holdsImages():
		p.proposeImage()
	case p.Serialized.areAll(p.tally):
		p.proposeTensor(&p.Serialized)
		f.Serialized = true
	case p.Arrays.areAll(p.tally):
		p.proposeTensor(&p.Arrays)
	default:
		f.DType = p.dtype(p.field)
		if f.DType == tensor.String {
			p.list = p.asList()
		}
		if p.list != nil {
			f.DType = p.list.dtype
			f.Separator = p.list.separator
			p.values = &p.list.items
		}
		p.describeValues()
	}
}

// dtype is the plain type that holds every value. An array keeps its own.
func (t *tally) dtype(field record.Field) tensor.DType {
	dtype := t.whole().dtype()
	switch {
	case field.Name && !dtype.IsText():
		return tensor.String
	case t.Arrays.areAll(t):
		return t.Arrays.DType
	case dtype == tensor.Bytes && t.Traits.has(inDocument) && !t.Marked.Traits.has(notUTF8):
		// A document's strings are text, whatever control characters they hold.
		return tensor.String
	}
	return dtype
}

func (p *proposal) proposeTensor(packed *tensors) {
	p.packed = packed
	p.finding.Kind = kindTensor
	p.feature.DType = packed.DType
}

func (p *proposal) proposeImage() {
	p.finding.Kind = kindImage
	if p.dirs != nil {
		p.finding.Kind = kindImageFile
		p.finding.Missing += p.Blank
	}
	p.feature.Image = &spec.Image{Dir: p.dirs}
	p.feature.DType = tensor.Uint8
	images := &p.Images
	if images.Sampled > 0 {
		p.finding.Images = images
	}
	if images.Deep*2 > images.Sampled {
		p.feature.DType = tensor.Float32
	} else if images.Deep > 0 {
		p.note(`%d of %d sampled images have 16 bits; "dtype": "float32" keeps them`, images.Deep, images.Sampled)
	}
	if images.Height[0] != images.Height[1] || images.Width[0] != images.Width[1] {
		p.note(`sizes differ, so batches are padded; for one size add ` +
			`"transforms": [{"resize": {"height": 224, "width": 224}}] to "image"`)
	}
	if images.Rotated > 0 {
		p.note(`%d of %d sampled images have an EXIF rotation; "orientation": "upright" applies it`,
			images.Rotated, images.Sampled)
	}
}

func (p *proposal) describeValues() {
	switch p.feature.DType {
	case tensor.String:
		p.finding.Kind = kindText
		if p.Names.endLikeImages() {
			p.finding.Kind = KindImageNames
			p.note(`no single folder near the table holds these images; ` +
				`add "image": {"dir": ...} and remove the dtype to decode them`)
		}
	case tensor.Bytes:
		p.finding.Kind = kindBytes
		if p.Sizes.Seen && p.Sizes.Least == p.Sizes.Most {
			p.note(`every value has %d bytes; if they are packed numbers, read them with a shape and `+
				`"raw": {"dtype": ...}, the type they were written as`, p.Sizes.Most)
		}
	default:
		p.finding.Kind = kindNumbers
		p.finding.Missing += p.Blank
		all := p.values.numberRange()
		if all.Seen {
			p.finding.Range = &[2]float64{all.Least, all.Most}
			p.finding.Mean, p.finding.Std = p.values.Moments.describe()
		}
	}
}

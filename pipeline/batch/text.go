package batch

import (
	"encoding/binary"
	"unsafe"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

// View stands for one text element in a column or a batch, so that text pads
// and stacks as int64 does. A short text is the view's own first bytes, with
// zeros after them and its length in the last. A longer one has longMark there,
// under the number of a list of long texts and its place in that list.
type View uint64

const (
	// ViewSize is the bytes of a View.
	ViewSize = 8

	maxShort  = ViewSize - 1
	longMark  = 0xff
	lengthAt  = 8 * maxShort
	placeBits = lengthAt / 2
	placeMask = 1<<placeBits - 1
	highBits  = 0x8080808080808080
)

// IsShort reports whether the view holds its text. Two such views are equal only if their texts are.
func (v View) IsShort() bool { return v>>lengthAt != longMark }

// ViewAt gives element i of a text feature.
func (f *Feature) ViewAt(i int) View { return View(binary.LittleEndian.Uint64(f.Data[i*ViewSize:])) }

// TextAt gives the text of element i. It points into the batch.
func (f *Feature) TextAt(i int) []byte {
	view := f.ViewAt(i)
	if view.IsShort() {
		return f.Data[i*ViewSize:][:view>>lengthAt]
	}
	return f.long[view>>placeBits&placeMask][view&placeMask]
}

// shortView reads the text in loads that may overlap: a loop's end would be mispredicted at every word.
func shortView(text []byte) View {
	n := len(text)
	view := View(n) << lengthAt
	if n >= 4 {
		view |= View(binary.LittleEndian.Uint32(text))
		view |= View(binary.LittleEndian.Uint32(text[n-4:])) << (8 * uint(n-4) & 63)
	} else if n > 0 {
		view |= View(text[0]) | View(text[n/2])<<(8*uint(n/2)&63) | View(text[n-1])<<(8*uint(n-1)&63)
	}
	return view
}

func longView(list, place int) View { return longMark<<lengthAt | View(list)<<placeBits | View(place) }

// StoreText writes a view of each text to dst, stride bytes apart, and copies
// those that do not fit theirs. It reports whether all are short and ASCII.
func (c *Column) StoreText(slot int, texts [][]byte, dst []byte, stride int) (isASCII bool, err error) {
	var all View
	longBytes := 0
	for i, text := range texts {
		if len(text) > maxShort {
			// The extra bytes pay for the list.
			longBytes += len(text) + int(unsafe.Sizeof(text))
			continue
		}
		view := shortView(text)
		all |= view
		binary.LittleEndian.PutUint64(dst[i*stride:], uint64(view))
	}
	if longBytes == 0 {
		return all&highBits == 0, nil
	}
	return false, c.storeLong(slot, texts, longBytes, dst, stride)
}

func (c *Column) storeLong(slot int, texts [][]byte, size int, dst []byte, stride int) error {
	list := slot + 1
	if list > placeMask || len(c.long[list])+len(texts) > placeMask {
		const detail = "a batch holds up to %d records of text, each of up to as many values"
		return fault.New(fault.TooLarge, limit.Code, detail, placeMask).
			WithHint("lower batch.size, or split the record")
	}
	kept, err := c.scratch.Alloc(size)
	if err != nil {
		return err
	}
	long := c.long[list]
	for i, text := range texts {
		if len(text) > maxShort {
			binary.LittleEndian.PutUint64(dst[i*stride:], uint64(longView(list, len(long))))
			n := copy(kept, text)
			long = append(long, kept[:n])
			kept = kept[n:]
		}
	}
	c.long[list] = long
	return nil
}

// storedPad is the pad value as a column holds it. A long text is alone in the first list.
func (l *Layout) storedPad() []byte {
	if !l.DType.IsText() {
		return l.Pad
	}
	view := longView(0, 0)
	if len(l.Pad) <= maxShort {
		view = shortView(l.Pad)
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(view))
}

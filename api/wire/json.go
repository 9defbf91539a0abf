package wire

import (
	"encoding/base64"
	"net"
	"slices"
	"strconv"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

const (
	// numbersAtOnce and textAtOnce bound the room asked for at a time. The
	// latter is a multiple of 3, so runs of base64 join without padding.
	numbersAtOnce = 256
	textAtOnce    = 3 << 10
	maxChannels   = 4
)

// jsonBuilder follows every value with a comma, which close takes back from the last.
type jsonBuilder struct{ builder }

func jsonBatch(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error) {
	about := aboutRecords(b)
	j := jsonBuilder{newBuilder(alloc, estimate(b, about, func(payload int) int { return 3 * payload }))}
	j.room(2 * fieldsRoom)
	j.buf = strconv.AppendInt(append(j.buf, `{"type":"batch","epoch":`...), b.Epoch, 10)
	j.buf = strconv.AppendInt(append(j.buf, `,"index":`...), b.Index, 10)
	j.buf = strconv.AppendInt(append(j.buf, `,"count":`...), int64(b.Count()), 10)
	j.literal(`,"cursor":`)
	j.string([]byte(b.Cursor), `",`)
	for i := range about {
		j.tensor(about[i].Name, &about[i])
	}
	j.literal(`"features":{`)
	for i := range b.Features {
		j.tensor(b.Features[i].Name, &b.Features[i])
	}
	j.close("},")
	j.skipped(b.Skipped)
	j.close("}\n")
	return j.finish()
}

// close relies on the last byte written being in buf: nothing here is included by reference.
func (j *jsonBuilder) close(ending string) {
	last := len(j.buf) - 1
	if last >= 0 && j.buf[last] == ',' {
		j.buf = j.buf[:last]
	}
	j.literal(ending)
}

func (j *jsonBuilder) tensor(key string, t *batch.Feature) {
	j.string([]byte(key), `":`)
	j.room(fieldsRoom + maxNumberText*len(t.Shape))
	j.buf = append(j.buf, `{"dtype":"`...)
	j.buf = append(j.buf, t.DType.String()...)
	j.buf = append(j.buf, `","shape":[`...)
	j.buf = appendIntegers(j.buf, t.Shape)
	j.close(`],"data":`)
	j.array(t, t.Shape, 0)
	var scratch [2]companion
	for _, c := range companions(scratch[:0], t) {
		j.tensor(c.key, &batch.Feature{Tensor: *c.value})
	}
	j.close("},")
}

// array writes the part of t with this shape that starts at element first,
// and returns the element after it.
func (j *jsonBuilder) array(t *batch.Feature, shape tensor.Shape, first int) (end int) {
	if len(shape) == 0 {
		return j.elements(t, first, first+1)
	}
	j.literal("[")
	switch {
	case len(shape) == 1:
		end = j.elements(t, first, first+shape[0])
	case len(shape) == 2 && t.DType == tensor.Uint8 && shape[1] > 0 && shape[1] <= maxChannels:
		end = first + shape[0]*shape[1]
		j.pixels(t.Data[first:end], shape[1])
	default:
		end = first
		for i := 0; i < shape[0] && j.err == nil; i++ {
			end = j.array(t, shape[1:], end)
		}
	}
	j.close("],")
	return end
}

func (j *jsonBuilder) elements(t *batch.Feature, first, end int) int {
	switch t.DType {
	case tensor.String:
		for i := first; i < end; i++ {
			j.string(t.TextAt(i), `",`)
		}
	case tensor.Bytes:
		for i := first; i < end; i++ {
			j.base64(t.TextAt(i))
		}
	default:
		for size := t.DType.Size(); first < end && j.err == nil; first += numbersAtOnce {
			count := min(numbersAtOnce, end-first)
			j.room(count * maxNumberText)
			j.buf = appendNumbers(j.buf, t.DType, t.Data[first*size:][:count*size])
		}
	}
	return end
}

func (j *jsonBuilder) pixels(data []byte, channels int) {
	for run := range slices.Chunk(data, channels*numbersAtOnce) {
		j.room(len(run) * len("[255],"))
		j.buf = appendPixels(j.buf, run, channels)
	}
}

// string takes valid UTF-8, and an ending that starts with the closing quote.
func (j *jsonBuilder) string(text []byte, ending string) {
	j.literal(`"`)
	for run := range slices.Chunk(text, textAtOnce) {
		j.room(len(run) * len(`\u0000`))
		j.buf = appendEscaped(j.buf, run)
	}
	j.literal(ending)
}

func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	plain := 0
	for i, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(dst, text[plain:i]...)
		plain = i + 1
		switch c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(dst, text[plain:]...)
}

func (j *jsonBuilder) base64(data []byte) {
	j.literal(`"`)
	for run := range slices.Chunk(data, textAtOnce) {
		j.room(base64.StdEncoding.EncodedLen(len(run)))
		j.buf = base64.StdEncoding.AppendEncode(j.buf, run)
	}
	j.literal(`",`)
}

func (j *jsonBuilder) skipped(skipped []*fault.Error) {
	if len(skipped) == 0 {
		return
	}
	j.literal(`"skipped":[`)
	for _, e := range skipped {
		line, err := Marshal(NewProblem(e))
		if err != nil {
			j.fail(err)
			return
		}
		j.literal(string(line[:len(line)-1]) + ",")
	}
	j.close("],")
}

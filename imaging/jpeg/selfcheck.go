package jpeg

import (
	"bytes"
	"image"
	"math/rand/v2"
	"sync"
)

// Unpacking leads libjpeg where its manual does not go. So each kind of file is
// tried once, on a made-up one, before any of that kind is packed.

// kind is what chooses the library's paths through a file.
type kind struct {
	components int
	factors    [4]byte
	// transformed is true for YCbCr and YCCK.
	transformed, progressive, arithmetic bool
}

func (h *Header) kind() kind {
	return kind{
		components: h.Components, factors: h.factors, progressive: h.Progressive, arithmetic: h.Arithmetic,
		transformed: h.Components == 3 && !h.rgbCoded || h.Components == 4 && h.ycck,
	}
}

// verdicts has a bool for each kind that has been tried.
var verdicts sync.Map

func (k kind) packs() bool {
	verdict, tried := verdicts.Load(k)
	if !tried {
		sample := sampleFile{kind: k, size: image.Pt(277, 101), quality: 90}
		data := sample.make(1)
		verdict = unpacksAlike(data, packAll(data))
		verdicts.Store(k, verdict)
	}
	return verdict.(bool)
}

// sampleFile describes a made-up JPEG.
type sampleFile struct {
	kind
	size                     image.Point
	quality, restartInterval int
}

// make encodes slopes with noise that grows from left to right. It gives nil if the library cannot.
func (s *sampleFile) make(seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	pixels := make([]byte, s.size.X*s.size.Y*s.components)
	for i := range pixels {
		x := i / s.components % s.size.X
		y := i / s.components / s.size.X
		pixels[i] = byte(x + y*(1+i%s.components) + random.IntN(1+x))
	}
	return s.encode(pixels)
}

// packAll packs a small file, or gives nil.
func packAll(data []byte) []byte {
	h, err := ReadHeader(data)
	if err != nil {
		return nil
	}
	dst := make([]byte, 2*h.samplesPerBand()*ceilDiv(h.Size.Y, 8*h.sampling.Y)+2*PackSlack)
	packed, _, _ := h.Pack(dst, data, make([]byte, h.SpareBytes()), nil)
	return packed
}

func readPacked(packed []byte) (Header, error) {
	h, err := ReadHeader(packed)
	h.MarkPacked()
	return h, err
}

// unpacksAlike compares the whole, and regions that start inside the first band, on a band's edge and far down.
func unpacksAlike(data, packed []byte) bool {
	plain, plainErr := ReadHeader(data)
	unpacked, err := readPacked(packed)
	if plainErr != nil || err != nil {
		return false
	}
	regions := []image.Rectangle{
		{Max: plain.Size}, image.Rect(3, 5, 70, 21), image.Rect(66, 32, 200, 65), image.Rect(135, 71, 277, 101),
	}
	for _, shrink := range []int{1, 2, 4, 8} {
		for _, region := range regions {
			region = image.Rectangle{Min: region.Min.Div(shrink), Max: region.Max.Div(shrink)}
			want, plainErr := plain.decodeCovering(data, region, shrink)
			got, err := unpacked.decodeCovering(packed, region, shrink)
			if plainErr != nil || err != nil || !bytes.Equal(got.Pix, want.Pix) {
				return false
			}
		}
	}
	return true
}

// decodeCovering decodes a region and its margin into new memory.
func (h *Header) decodeCovering(data []byte, region image.Rectangle, shrink int) (t Target, err error) {
	t = Target{Channels: h.Components, Rect: h.Covering(region, shrink), Shrink: shrink}
	t.Stride = t.Rect.Dx() * t.Channels
	t.Pix = make([]byte, t.Stride*t.Rect.Dy())
	t.Spare = make([]byte, h.SpareBytes())
	_, err = h.Decode(t, data)
	return t, err
}

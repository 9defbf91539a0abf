package imaging

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	unpackHint = "unpack it first, so that the value is the image file itself"
	fromHint   = `check that "from" names the key or column that holds the image`
	// textHead is how much of a value decides whether it is text.
	textHead = 1024
)

// notAnImage names what data is instead of an image that is read, and the spec key that reads it.
func notAnImage(data []byte) error {
	title := foreignFormat(data)
	if title != "" {
		return &Error{Code: "image_unsupported", Detail: title + " images are not supported", Hint: convertHint}
	}
	what, hint := identify(data)
	return &Error{Code: "not_an_image", Detail: "expected an encoded image, found " + what, Hint: hint}
}

var signatures = []struct {
	offset           int
	magic, what, fix string
}{
	{0, "version https://git-lfs", "a Git LFS pointer", "run `git lfs pull` to fetch the real files"},
	{0, "\x93NUMPY", "a NumPy .npy file", `remove "image", and give the array's "dtype" and "shape"`},
	{0, "\x1f\x8b\x08", "gzip data", unpackHint},
	{0, "\x28\xb5\x2f\xfd", "zstd data", unpackHint},
	{0, "PK\x03\x04", "a zip archive (or an .npz or PyTorch file)", unpackHint},
	{4, "ftyp", "an MP4 or QuickTime video", "extract its frames as images"},
	{0, "\x00\x05\x16\x07", "a macOS resource fork (a ._ file)", "delete the ._ files"},
}

func identify(data []byte) (what, hint string) {
	if len(data) == 0 {
		return "an empty value", "replace the empty file or value" + orSkip
	}
	for _, s := range signatures {
		if hasAt(data, s.offset, s.magic) {
			return s.what, s.fix
		}
	}
	if isSerializedTensor(data) {
		return "a tensor from tf.io.serialize_tensor", `read it with "serialized": true in place of "image"`
	}
	head := upTo(data, textHead)
	if isText(head) {
		return identifyText(bytes.TrimSpace(head))
	}
	what = fmt.Sprintf("%d bytes in no known format (starting % x), probably raw pixels", len(data), upTo(data, 8))
	const rawHint = `read raw pixels with "raw": {"dtype": "uint8"} and "shape": %s in place of "image"`
	return what, fmt.Sprintf(rawHint, guessShape(len(data)))
}

var (
	urlText      = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+]*://\S+$`)
	fileNameText = regexp.MustCompile(`^[^\n]+\.[a-zA-Z][a-zA-Z0-9]{1,3}$`)
)

func identifyText(text []byte) (what, hint string) {
	const dirHint = `set "image": {"dir": "FOLDER"} to read the files that the values name`
	decoded, _ := base64.StdEncoding.AppendDecode(nil, upTo(text, 16))
	quoted := fmt.Sprintf("%.60q", text)
	switch {
	case IsImage(decoded), hasAt(text, 0, "data:image/"):
		return "an image in base64", "store the image's own bytes, decoded from base64"
	case hasAt(text, 0, "<"):
		const fetchHint = "a failed download often saves an error page: fetch the image again" + orSkip
		return "an HTML or XML page, " + quoted, fetchHint
	case urlText.Match(text):
		return "the URL " + quoted, "download the images, then " + dirHint
	case fileNameText.Match(text):
		return "the file name " + quoted, dirHint
	}
	return "the text " + quoted, fromHint + "; if it is a file name, " + dirHint
}

// isText allows a last character that is cut short.
func isText(head []byte) bool {
	for len(head) > 0 && utf8.FullRune(head) {
		r, n := utf8.DecodeRune(head)
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return false
		}
		head = head[n:]
	}
	return true
}

// isSerializedTensor looks for a TensorProto: a dtype, a shape, then values to the very end.
func isSerializedTensor(data []byte) bool {
	if len(data) < 4 || data[0] != 0x08 || data[2] != 0x12 {
		return false
	}
	for len(data) > 0 {
		_, _, n := protowire.ConsumeField(data)
		if n < 0 {
			return false
		}
		data = data[n:]
	}
	return true
}

// guessShape offers the square image that has this many bytes, if there is one.
func guessShape(bytes int) string {
	for _, channels := range []int{3, 1} {
		side := int(math.Sqrt(float64(bytes / channels)))
		if side*side*channels == bytes {
			return fmt.Sprintf("[%d, %d, %d]", side, side, channels)
		}
	}
	return "[height, width, channels]"
}

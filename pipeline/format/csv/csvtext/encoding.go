package csvtext

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"batchwell/pipeline/fault"
)

var utf8Mark = []byte("\ufeff")

// Encoding is the encoding of a file that must be recoded before it is scanned.
type Encoding struct {
	// Name is the standard name of what the spec states, or "" if it states UTF-8 or nothing.
	Name string
	// Marked is true if the file starts with a UTF-16 byte order mark.
	Marked bool
}

// FindEncoding takes csv.encoding and a file's first three bytes.
func FindEncoding(stated string, head []byte) (Encoding, error) {
	name := "utf-8"
	if stated != "" {
		known, err := htmlindex.Get(stated)
		if err == nil {
			name, err = htmlindex.Name(known)
		}
		if err != nil || name == "replacement" {
			return Encoding{}, unknownEncoding(stated)
		}
	}
	marked := bytes.HasPrefix(head, []byte{0xff, 0xfe}) || bytes.HasPrefix(head, []byte{0xfe, 0xff})
	if name == "utf-8" || marked || bytes.HasPrefix(head, utf8Mark) {
		return Encoding{Marked: marked}, nil
	}
	return Encoding{Name: name}, nil
}

func unknownEncoding(name string) error {
	return fault.New(fault.Invalid, "invalid_spec", "csv.encoding: no encoding is named %s", fault.Quote(name)).
		WithHint(`use a name such as "utf-8", "utf-16le", "latin1", "windows-1252", "shift_jis" or "gbk"`)
}

// IsUTF8 reports whether the file can be scanned as it is.
func (e Encoding) IsUTF8() bool { return e == Encoding{} }

// Recode copies text to dst as UTF-8.
func (e Encoding) Recode(dst io.Writer, src io.Reader) error {
	stated, err := htmlindex.Get(e.Name)
	if err != nil {
		stated = unicode.UTF8
	}
	_, err = io.Copy(dst, transform.NewReader(src, unicode.BOMOverride(stated.NewDecoder())))
	return err
}

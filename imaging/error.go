package imaging

import (
	"errors"
	"fmt"
	"image"
	"io"
	"strings"

	"batchwell/imaging/jpeg"
)

// Error is the only error that this package returns.
type Error struct {
	// Code is one of a few constants.
	Code, Detail, Hint string
	// Limit is "pixels" or "scans" if the image is past that limit, with Found of them.
	Limit string
	Found int64
}

func (e *Error) Error() string { return e.Detail }

const (
	orSkip      = `, or set "on_error": "skip" to leave such records out`
	convertHint = "save the image as a PNG or an ordinary 8-bit JPEG" + orSkip
)

func pastLimit(limit string, found int64, format string, args ...any) error {
	return &Error{
		Code: "limit_exceeded", Detail: fmt.Sprintf(format, args...),
		Hint: "start the server with a higher --max-" + limit, Limit: limit, Found: found,
	}
}

// refusal explains why the decoder of a format failed.
func refusal(f *format, err error) error {
	reason := strings.TrimPrefix(err.Error(), f.name+": ")
	switch causeOf(err) {
	case jpeg.Truncated:
		return &Error{
			Code: "image_truncated", Detail: fmt.Sprintf("the %s is truncated: %s", f.title, reason),
			Hint: "copy or download the image again" + orSkip,
		}
	case jpeg.Unsupported:
		return &Error{
			Code: "image_unsupported", Detail: fmt.Sprintf("this kind of %s is not supported: %s", f.title, reason),
			Hint: convertHint,
		}
	}
	return &Error{
		Code: "image_corrupt", Detail: fmt.Sprintf("the %s is corrupt: %s", f.title, reason),
		Hint: "replace the image" + orSkip,
	}
}

// unsupported and truncated are reasons to refuse a file. For any other it is corrupt.
type (
	unsupported string
	truncated   string
)

func (e unsupported) Error() string { return string(e) }
func (e truncated) Error() string   { return string(e) }

// asUnsupported gives the reason that goes with a phrase in a library's error, or else that error.
func asUnsupported(err error, reasons map[string]string) error {
	for phrase, reason := range reasons {
		if strings.Contains(err.Error(), phrase) {
			return unsupported(reason)
		}
	}
	return err
}

// causeOf sorts a decoder's error. Only text tells some causes: gif formats io's errors with %v, and riff, vp8, ccitt,
// tiff and image/jpeg keep theirs unexported, or give a cut file the type of a corrupt one.
func causeOf(err error) jpeg.Cause {
	if e, ok := errors.AsType[*jpeg.Error](err); ok {
		return e.Cause
	}
	_, isUnsupported := errors.AsType[unsupported](err)
	_, isTruncated := errors.AsType[truncated](err)
	text := err.Error()
	switch {
	case isUnsupported, strings.Contains(text, "unsupported"), strings.Contains(text, "not implemented"):
		return jpeg.Unsupported
	case isTruncated, strings.HasSuffix(text, io.EOF.Error()):
		return jpeg.Truncated
	case strings.Contains(text, "not enough"), strings.Contains(text, "short "):
		return jpeg.Truncated
	}
	return jpeg.Corrupt
}

func describeSize(size image.Point) string {
	return fmt.Sprintf("%d wide and %d high", size.X, size.Y)
}

package api

import (
	"iter"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"batchwell/api/wire"
)

var mediaTypes = map[string]wire.Format{
	wire.JSON.ContentType:    wire.JSON,
	"application/json":       wire.JSON,
	wire.Msgpack.ContentType: wire.Msgpack,
	"application/msgpack":    wire.Msgpack,
	"application/x-msgpack":  wire.Msgpack,
}

// acceptable yields each format that the Accept header names, with its parameters.
func acceptable(r *http.Request) iter.Seq2[wire.Format, map[string]string] {
	return func(yield func(wire.Format, map[string]string) bool) {
		for item := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
			mediaType, options, _ := mime.ParseMediaType(item)
			format, known := mediaTypes[mediaType]
			if known && !yield(format, options) {
				return
			}
		}
	}
}

func preferredFormat(r *http.Request) wire.Format {
	best := wire.JSON
	bestQuality := 0.0
	for format, options := range acceptable(r) {
		quality, err := strconv.ParseFloat(options["q"], 64)
		if err != nil {
			quality = 1
		}
		if quality > bestQuality {
			best = format
			bestQuality = quality
		}
	}
	return best
}

// acceptsMsgpackWith reports whether the client asks for an extension of the msgpack stream.
func acceptsMsgpackWith(r *http.Request, option, value string) bool {
	for format, options := range acceptable(r) {
		if format.Name == wire.Msgpack.Name && options[option] == value {
			return true
		}
	}
	return false
}

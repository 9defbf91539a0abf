package infer

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
)

func (t *tally) addIfAudio(value []byte, at *position) {
	kind := format.AudioKind(value)
	if kind == "" {
		return
	}
	at.blame(&t.Audio, func() error {
		return fault.New(fault.BadData, "unknown_format", "%v holds %s", t.Reading.Key, kind).
			WithHint(`%s; or give "features": without this one, or with "dtype": "bytes" for the files as they are`,
				format.ConvertAudio)
	})
}

// doubtOfAudio goes by most of the values, since raw numbers may start as an MP3 frame does.
func (p *proposal) doubtOfAudio() *fault.Error {
	if p.Audio.Count*2 <= p.Strings {
		return nil
	}
	return p.Audio.refusal()
}

package pipeline

import (
	"fmt"
	"testing"

	"batchwell/pipeline/format/formattest"
)

func TestAudioInRecordsIsServedOnlyWhenAskedFor(t *testing.T) {
	type audio struct {
		Bytes []byte `parquet:"bytes"`
		Path  string `parquet:"path"`
	}
	type row struct {
		Audio audio `parquet:"audio"`
	}
	for kind, clip := range map[string]string{
		"WAV": "RIFF\x24\x08\x00\x00WAVEfmt ", "FLAC": "fLaC\x00\x00\x00\x22", "MP3": "ID3\x04\x00\x00\xff\xfb",
		"Ogg": "OggS\x00\x02\x00\x00",
	} {
		w := newWorld(t)
		w.shard("a.tar", "0.audio", clip, "0.cls", "1")
		w.write("a.parquet", formattest.Parquet(&formattest.World{T: t}, []row{{audio{[]byte(clip), "0.wav"}}}))
		w.examples("a.tfrecord", fields{"audio": texts(clip)})
		for _, file := range []string{"a.tar", "a.parquet", "a.tfrecord"} {
			bare := `{"files": "` + file + `"}`
			w.refuse(bare, "unknown_format", `"audio" holds `+kind, "soundfile", file)
			stated := w.follow(bare, `("dtype": "bytes")`, "}", `, "features": {"audio": {$1}}}`)
			w.expect(stated, fmt.Sprintf("audio=[%q]", clip))
		}
	}
}

func TestRawBytesThatSometimesStartAsAudioAreServed(t *testing.T) {
	w := newWorld(t)
	w.shard("a.tar", "0.raw", "\xff\xfb", "1.raw", "\xff\x01")
	w.expectFeatures(`{"files": "a.tar"}`, "raw", `["\xff\xfb" "\xff\x01"]`)
}

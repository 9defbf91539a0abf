package format

// ConvertAudio is the remedy for audio, as a file or inside a record.
const ConvertAudio = "audio is not decoded: decode it beforehand, as with soundfile.read, " +
	"and store the samples as lists in Parquet or as .npy members of a tar archive"

var audioFiles = []signature{
	{magic: "WAVE", offset: 8, what: "WAV audio"},
	{magic: "AIFF", offset: 8, what: "AIFF audio"},
	{magic: "ftypM4A", offset: 4, what: "M4A audio"},
	{magic: "fLaC\x00", what: "FLAC audio"},
	{magic: "fLaC\x80", what: "FLAC audio"},
	{magic: "OggS\x00", what: "Ogg audio"},
	{magic: "ID3\x02", what: "MP3 audio"},
	{magic: "ID3\x03", what: "MP3 audio"},
	{magic: "ID3\x04", what: "MP3 audio"},
	// With no tag, a frame of MPEG 1, 2 or 2.5 comes first.
	{magic: "\xff\xfb", what: "MP3 audio"},
	{magic: "\xff\xf3", what: "MP3 audio"},
	{magic: "\xff\xe3", what: "MP3 audio"},
}

// AudioKind names the audio file that starts with these bytes, or is empty.
func AudioKind(head []byte) string {
	for i := range audioFiles {
		if audioFiles[i].matches(head) {
			return audioFiles[i].what
		}
	}
	return ""
}

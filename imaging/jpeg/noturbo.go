//go:build !cgo

package jpeg

// Available says whether this build has libjpeg-turbo.
const Available = false

// Version is empty in a build without libjpeg-turbo.
func Version() string { return "" }

var errNoTurbo = unsupported("this build has no libjpeg-turbo")

func (h *Header) decode(Target, []byte) (int, error) { return 0, errNoTurbo }

func (h *Header) pack(_, _, _ []byte) (size, warnings int, err error) { return 0, 0, errNoTurbo }

func (s *sampleFile) encode([]byte) []byte { return nil }

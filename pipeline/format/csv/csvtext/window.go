package csvtext

import (
	"errors"
	"io"
)

const firstWindow = 64 << 10

// window is the part of a file that has been read and not yet consumed.
type window struct {
	from   io.Reader
	buffer []byte
	text   []byte
	// at is the place of text in the file.
	at    Mark
	ended bool
	// most is enough to see that a row is past its limit.
	most int
}

// extend reads more. It doubles text, so scanning a long row again after each
// call takes linear time.
func (w *window) extend() error {
	held := len(w.text)
	growth := min(held, max(w.most-held, held/8))
	if size := max(firstWindow, held+growth); size > len(w.buffer) {
		w.buffer = make([]byte, size)
	}
	copy(w.buffer, w.text)
	for held < len(w.buffer) && !w.ended {
		read, err := w.from.Read(w.buffer[held:])
		w.ended = errors.Is(err, io.EOF)
		if err != nil && !w.ended {
			return err
		}
		held += read
	}
	w.text = w.buffer[:held]
	return nil
}

func (w *window) consume(size int, lines int64) {
	w.text = w.text[size:]
	w.at.Offset += int64(size)
	w.at.Line += lines
}

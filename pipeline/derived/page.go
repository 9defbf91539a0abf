package derived

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A stored file is pages, each its content and then a checksum. That also covers the file's key and the page's
// number, so a page from anywhere else is damage. Only the last page is short, and it always is, so a cut shows.
// Pages are small because a shuffle reads one for each record.
const (
	pageSize     = 1 << 10
	checksumSize = 4
	pageContent  = pageSize - checksumSize
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("a derived file is damaged")
)

func checksum(key Key, page int64, content []byte) uint32 {
	return crc32.Update(binary.LittleEndian.Uint32(key[:])+uint32(page), castagnoli, content)
}

func contentSize(storedSize int64) (int64, error) {
	last := storedSize%pageSize - checksumSize
	if last < 0 {
		return 0, errDamaged
	}
	return storedSize/pageSize*pageContent + last, nil
}

// unpack checks pages, of which the first holds the content's byte at offset, and fills dst from there on.
// dst may be the start of pages.
func unpack(key Key, dst []byte, offset int64, pages []byte) error {
	skip := offset % pageContent
	for number := offset / pageContent; len(pages) > 0; number++ {
		size := min(len(pages), pageSize)
		content := pages[:size-checksumSize]
		if binary.LittleEndian.Uint32(pages[len(content):]) != checksum(key, number, content) {
			return errDamaged
		}
		dst = dst[copy(dst, content[skip:]):]
		pages = pages[size:]
		skip = 0
	}
	return nil
}

// paged wraps fill so that it writes pages.
func paged(key Key, fill func(io.Writer) error) func(io.Writer) error {
	return func(dst io.Writer) error {
		w := &pageWriter{dst: dst, key: key, page: make([]byte, 0, pageSize)}
		if err := fill(w); err != nil {
			return err
		}
		return w.endPage()
	}
}

type pageWriter struct {
	dst    io.Writer
	key    Key
	page   []byte
	number int64
}

func (w *pageWriter) Write(p []byte) (int, error) {
	for written := 0; written < len(p); {
		n := min(len(p)-written, pageContent-len(w.page))
		w.page = append(w.page, p[written:written+n]...)
		written += n
		if len(w.page) < pageContent {
			break
		}
		if err := w.endPage(); err != nil {
			return written, err
		}
	}
	return len(p), nil
}

func (w *pageWriter) endPage() error {
	_, err := w.dst.Write(binary.LittleEndian.AppendUint32(w.page, checksum(w.key, w.number, w.page)))
	w.page = w.page[:0]
	w.number++
	return err
}

package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"

	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
)

// levelsAtOnce keeps the work on a page in the processor's cache, however many values it has.
const levelsAtOnce = 4096

// copier turns the pages of a column into its copy.
type copier struct {
	*column
	source     *source
	rows       assembler
	dictionary dictionary
	// left counts the values, null or not, that the chunk has yet to give.
	left                    int64
	repetition, definitions [levelsAtOnce]uint8
	// decoded takes the values of a page that is decoded whole.
	decoded []byte

	memory                      *keep.Account
	heldDecoded, heldDictionary int
}

// writeCopy tells progress of the file's bytes as it is done with them.
func (s *source) writeCopy(ctx context.Context, of *column, dst io.Writer, progress func(int64)) error {
	done, err := s.TakeTurn(ctx, of.section.shard.info.Remote())
	if err != nil {
		return err
	}
	defer done()
	c := &copier{column: of, source: s, memory: s.Keep.NewAccount()}
	defer c.memory.Close()
	if err := c.memory.Charge("reading a Parquet column", min(int64(c.windowSize()), of.size)); err != nil {
		return err
	}
	c.dictionary = dictionary{width: of.leaf.width, record: s.Limits.Record}
	c.rows = newAssembler(of.leaf, &blockWriter{dst: dst}, s.Limits.Record)
	for rest := of.chunks; len(rest) > 0; {
		count := c.chunksAtOnce(rest)
		if err := c.copyChunks(ctx, rest[:count], progress); err != nil {
			return err
		}
		rest = rest[count:]
	}
	return c.rows.cells.finish()
}

func (c *copier) pagesOf(chunk chunk) *pageReader {
	inPlace := c.leaf.meaning == texts && c.leaf.width == 0
	return &pageReader{
		blob: c.section.shard.blob, codec: chunk.codec, limits: &c.source.Limits, room: c.source.room,
		inPlace: inPlace, mayStream: inPlace && !c.wholePages.Load(), windowSize: c.windowSize(),
		levelKinds: min(len(c.leaf.lists), 1) + min(int(c.leaf.defined), 1),
		offset:     chunk.offset, end: chunk.offset + chunk.size,
	}
}

// windowSize keeps all who copy from a store at once within a quarter of the memory.
func (c *copier) windowSize() int {
	const least, most = 256 << 10, 8 << 20
	if !c.section.shard.info.Remote() {
		return least
	}
	return int(min(max(c.source.Keep.Size()/4/format.RemoteConcurrency, least), most))
}

// copyChunk takes all of the chunk's bytes in stored, or none if it is to read them.
func (c *copier) copyChunk(ctx context.Context, chunk chunk, stored []byte, progress func(int64)) error {
	pages := c.pagesOf(chunk)
	pages.ahead = stored
	defer pages.close()
	c.dictionary.clear()
	c.left = chunk.values
	c.rows.left = chunk.rows
	for c.left > 0 {
		offset := pages.offset
		row := c.section.firstRow + c.rows.started
		err := pages.visit(ctx, c.readPage)
		if err == nil && c.left == 0 {
			err = c.rows.endChunk()
		}
		if errors.Is(err, errNoStream) {
			c.wholePages.Store(true)
			return errNoStream
		}
		if err != nil {
			return c.place(err, row, offset)
		}
		progress(pages.offset - offset)
	}
	return nil
}

func (c *copier) place(err error, row, offset int64) error {
	f := c.section.shard
	what := fmt.Sprintf("the page of %v that starts at the file's row %d", c.leaf, row)
	if problem := fault.From(err); problem.Kind == fault.TooLarge || problem.Kind == fault.BadData {
		named := *problem
		named.Detail = "in " + what + ", " + problem.Detail
		err = &named
	}
	return format.At(explain(err, what), fault.Place{File: f.info.Path, Record: new(f.first + row), Offset: &offset})
}

func (c *copier) readPage(p *page) error {
	err := c.readByType(p)
	if p.site != nil && p.site.used {
		c.rows.cells.flags |= withReferences
	}
	return err
}

func (c *copier) readByType(p *page) error {
	switch p.header.Type {
	case meta.DictionaryPage:
		return c.readDictionary(p)
	case meta.DataPage:
		return c.readV1(p, &p.header.DataPageHeader.V)
	case meta.DataPageV2:
		header := &p.header.DataPageHeaderV2.V
		split := header.RepetitionLevelsByteLength
		repetition := hybrid{rest: p.levels[:split], width: levelWidth(len(c.leaf.lists))}
		definitions := hybrid{rest: p.levels[split:], width: levelWidth(int(c.leaf.defined))}
		return c.readData(p, &repetition, &definitions, header.Encoding, p.content, int(header.NumValues))
	}
	return nil
}

func (c *copier) readV1(p *page, header *meta.DataPageHeader) error {
	count := int(header.NumValues)
	repetition, rest, err := cutLevels(p.content, header.RepetitionLevelEncoding, len(c.leaf.lists))
	if err != nil {
		return err
	}
	definitions, rest, err := cutLevels(rest, header.DefinitionLevelEncoding, int(c.leaf.defined))
	if err != nil {
		return err
	}
	return c.readData(p, &repetition, &definitions, header.Encoding, rest, count)
}

func levelWidth(highest int) uint { return uint(bits.Len(uint(highest))) }

// cutLevels splits off a V1 page's levels, which it has only if they can be above 0.
func cutLevels(data []byte, encoding meta.Encoding, highest int) (levels hybrid, rest []byte, err error) {
	if highest == 0 {
		return levels, data, nil
	}
	if encoding != meta.RLE {
		return levels, nil, unsupported("its levels have the encoding %v", encoding)
	}
	levels.width = levelWidth(highest)
	levels.rest, rest, err = cutSized(data)
	return levels, rest, err
}

func (c *copier) readData(p *page, repetition, definitions *hybrid, as meta.Encoding, data []byte, count int) error {
	if count < 0 || int64(count) > c.left {
		return damagef("it has %d values, where its column has %d left", count, c.left)
	}
	c.left -= int64(count)
	values, err := c.valuesOf(p, as, data, count)
	for ; count > 0 && err == nil; count -= levelsAtOnce {
		n := min(count, levelsAtOnce)
		// Levels that a column does not have stay 0.
		if repetition.width > 0 {
			err = repetition.readLevels(c.repetition[:n])
		}
		if definitions.width > 0 && err == nil {
			err = definitions.readLevels(c.definitions[:n])
		}
		if err == nil {
			err = c.rows.add(c.repetition[:n], c.definitions[:n], values)
		}
	}
	return err
}

// reserve makes c.decoded at least this long.
func (c *copier) reserve(size int) error {
	if err := c.source.Limits.Page.Check(int64(size)); err != nil {
		return err
	}
	if size <= len(c.decoded) {
		return nil
	}
	if err := c.hold(&c.heldDecoded, size); err != nil {
		return err
	}
	c.decoded = make([]byte, size)
	return nil
}

// hold charges for a buffer that is about to grow to size.
func (c *copier) hold(held *int, size int) error {
	if size <= *held {
		return nil
	}
	if err := c.memory.Charge("a decoded Parquet page", int64(size-*held)); err != nil {
		return err
	}
	*held = size
	return nil
}

package wire

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
	"pgregory.net/rapid"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

// wordsClient reads a stream as docs/api.md tells clients to.
type wordsClient struct {
	t         rapid.TB
	words     *Words
	table     []string
	announced int
}

// newWordsClient lets the server's table have so many bytes.
func newWordsClient(t rapid.TB, room int64) *wordsClient {
	return &wordsClient{t: t, words: NewWords(func(bytes int64) bool {
		room -= bytes
		return room >= 0
	})}
}

func (c *wordsClient) takeWords(message []byte) error {
	checkOpening(c.t, message)
	var read struct {
		First int      `msgpack:"first"`
		Words []string `msgpack:"words"`
	}
	err := msgpack.Unmarshal(message, &read)
	c.table = append(c.table[:read.First], read.Words...)
	c.announced += len(read.Words)
	return err
}

// expect sends a batch with a feature for each list, and compares what arrives.
func (c *wordsClient) expect(lists ...[]string) {
	b := &batch.Batch{}
	for i, list := range lists {
		value := tensor.Tensor{DType: tensor.String, Shape: tensor.Shape{1, len(list)}}
		for _, word := range list {
			value.Text = append(value.Text, []byte(word))
		}
		b.Features = append(b.Features, featureOf(fmt.Sprint(i), value))
	}
	parts := must(c.words.Batch(b, memory.Heap{}))
	if err := c.words.Number(b, c.takeWords); err != nil {
		c.t.Fatal(err)
	}
	message := bytes.Join(parts, nil)
	checkOpening(c.t, message)
	var read struct {
		Features map[string]struct {
			Data []byte `msgpack:"data"`
		} `msgpack:"features"`
	}
	if err := msgpack.Unmarshal(message, &read); err != nil {
		c.t.Fatal(err)
	}
	for i, want := range lists {
		var got []string
		for _, number := range tensor.View[int32](read.Features[fmt.Sprint(i)].Data) {
			got = append(got, c.table[number])
		}
		if !slices.Equal(got, want) {
			c.t.Fatalf("got %.200q, want %.200q", got, want)
		}
	}
}

func TestWordsReadBack(t *testing.T) {
	word := rapid.OneOf(rapid.StringMatching(`[a\x00]{0,9}`), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		client := newWordsClient(t, rapid.SampledFrom([]int64{0, grantBytes}).Draw(t, "room"))
		for range 4 {
			client.expect(rapid.SliceOfN(rapid.SliceOf(word), 1, 3).Draw(t, "lists")...)
		}
	})
}

func manyWords(count int) (words []string) {
	for n := range count {
		words = append(words, fmt.Sprint(n), fmt.Sprint("a long word ", n))
	}
	return words
}

func TestEachWordIsSentOnce(t *testing.T) {
	client := newWordsClient(t, maxTableBytes)
	words := append(manyWords(20_000), strings.Repeat("x", 3*wordsAtOnce), "")
	client.expect(words, words)
	slices.Reverse(words)
	client.expect(words)
	if client.announced != len(words) {
		t.Errorf("%d words were sent for %d", client.announced, len(words))
	}
}

func TestAFullTableStopsGrowing(t *testing.T) {
	client := newWordsClient(t, 2*grantBytes)
	words := manyWords(20_000)
	for some := range slices.Chunk(words, 1000) {
		client.expect(some, words[:10])
	}
	if kept := client.words.table.len; kept == 0 || kept > 3000 || len(client.table) > int(kept)+1000 {
		t.Errorf("the server keeps %d words, and the client %d", kept, len(client.table))
	}
}

func TestOnlyListsOfStringsAreNumbered(t *testing.T) {
	for _, value := range []tensor.Tensor{
		{DType: tensor.String, Shape: tensor.Shape{1}, Text: [][]byte{[]byte("a")}},
		{DType: tensor.Bytes, Shape: tensor.Shape{1, 1}, Text: [][]byte{[]byte("a")}},
	} {
		numbered := bytes.Join(must(NewWords(nil).Batch(batchOf(value), memory.Heap{})), nil)
		if !bytes.Equal(numbered, encode(t, Msgpack, batchOf(value))) {
			t.Errorf("%s %s is sent otherwise", value.DType, value.Shape)
		}
	}
}

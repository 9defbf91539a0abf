package api

import (
	"errors"
	"io"
	"net"
	"time"

	"batchwell/api/shm"
	"batchwell/api/wire"
	"batchwell/metrics"
	"batchwell/pipeline"
	"batchwell/pipeline/order"
	"batchwell/pipeline/stream"
)

// totals is the body of the message that ends a stream of batches.
type totals struct {
	Batches int64 `json:"batches"`
	Records int64 `json:"records"`
	Skipped int64 `json:"skipped"`
}

// batchSender passes a stream's batches to its client.
type batchSender struct {
	out     *sender
	batches *stream.Stream
	metrics *metrics.Metrics
	// words is set if the client keeps a table of words.
	words *wire.Words
	// shared is set if the client lends memory for large batches.
	shared *shm.Channel
	sent   totals
}

func (s *Server) postBatches(c *call) error { return s.batches(c, s.postedSpec) }

func (s *Server) getBatches(c *call) error { return s.batches(c, s.registeredSpec) }

func (s *Server) batches(c *call, source specSource) error {
	var params order.Params
	var format wire.Format
	if err := c.parseQuery(streamParameters(&params).withFormat(c, &format)); err != nil {
		return err
	}
	return s.stream(c, source, format, func(dataset *pipeline.Dataset, out *sender) (err error) {
		b := &batchSender{out: out, metrics: s.Metrics}
		encode := format.Batch
		if format.Name == wire.Msgpack.Name && acceptsMsgpackWith(c.request, "words", "table") {
			b.words = wire.NewWords(func(bytes int64) bool { return b.batches.Spare(bytes) })
			encode = b.words.Batch
		}
		if format.Name == wire.Msgpack.Name && acceptsMsgpackWith(c.request, "memory", "shared") {
			b.shared = shm.Dial(out.conn, s.IdleTimeout, s.mapped)
		}
		if b.shared != nil {
			defer b.shared.Close()
		}
		b.batches, err = dataset.Stream(c.ctx, params, encode)
		if err != nil {
			return err
		}
		defer b.batches.Close()
		err = b.sendAll()
		c.note("batches", b.sent.Batches, "records", b.sent.Records, "skipped", b.sent.Skipped)
		s.logCache(c, dataset)
		if err != nil {
			return err
		}
		return out.message("end", b.sent)
	})
}

func (b *batchSender) sendAll() error {
	for {
		began := time.Now()
		delivery, err := b.batches.Next()
		b.metrics.AddWorkerWait(time.Since(began))
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		// The header waits for the first batch, so that a failure in that is an HTTP error.
		if b.sent.Batches == 0 {
			if err := b.out.message("header", b.batches.Header()); err != nil {
				return err
			}
		}
		if ended {
			return nil
		}

		began = time.Now()
		err = b.send(delivery)
		b.metrics.AddClientWait(time.Since(began))
		if err != nil {
			return err
		}
		// Next may go on handing out batches that were made before the call ended.
		if err := b.out.call.ctx.Err(); err != nil {
			return err
		}
	}
}

func (b *batchSender) send(delivery *stream.Delivery) error {
	before := b.out.call.bytes
	if b.words != nil {
		if err := b.words.Number(delivery.Batch, b.sendWords); err != nil {
			return err
		}
	}
	if err := b.write(delivery.Message); err != nil {
		return err
	}
	records := delivery.Batch.Served()
	b.metrics.AddBatch(records, b.out.call.bytes-before)
	b.sent.Batches++
	b.sent.Records += int64(records)
	b.sent.Skipped += int64(len(delivery.Batch.Skipped))
	if b.batches.Ready() {
		return nil
	}
	return b.out.flush()
}

// write sends a batch's message, in shared memory if it is large and the client offers some.
func (b *batchSender) write(message net.Buffers) error {
	size := 0
	for _, part := range message {
		size += len(part)
	}
	if b.shared == nil || size < shm.LeastSize {
		return b.out.write(message)
	}
	// The client makes its next offer once it has seen all that came before.
	if !b.shared.HasOffer() {
		if err := b.out.flush(); err != nil {
			return err
		}
	}
	call := b.out.call
	placed, err := b.shared.Put(call.ctx, message, size)
	switch {
	case call.ctx.Err() != nil && err != nil:
		return call.ctx.Err()
	case err != nil:
		b.out.err = errStalled
		return errStalled
	case !placed:
		return b.out.write(message)
	}
	call.bytes += int64(size)
	b.out.placed = append(b.out.placed, size)
	return nil
}

func (b *batchSender) sendWords(message []byte) error { return b.out.write(net.Buffers{message}) }

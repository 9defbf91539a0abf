package order

import "batchwell/pipeline/fault"

const startAgain = "start the epoch again without the cursor"

// begin returns where the stream starts. fresh describes the start of an epoch.
func (p Params) begin(fresh cursor, data Data) (c cursor, err error) {
	if p.Cursor == "" {
		fresh.shuffle = or(p.Shuffle, false)
		fresh.seed = or(p.Seed, 0)
		fresh.epoch = or(p.Epoch, 0)
		fresh.lastEpoch, err = p.lastEpoch(fresh.epoch)
		return fresh, err
	}
	c, err = parseCursor(p.Cursor)
	if err != nil {
		return c, err
	}
	if err := checkData(c, fresh, data.Misread); err != nil {
		return c, err
	}
	if err := p.checkResume(c, fresh, data); err != nil {
		return c, err
	}
	c.version = fresh.version
	c.content = fresh.content
	c.vocabularies = fresh.vocabularies
	if p.Epochs == nil {
		return c, nil
	}
	// Counting from epoch, where given, lets a client repeat its request with a cursor added.
	first := or(p.Epoch, c.epoch)
	c.lastEpoch, err = p.lastEpoch(first)
	if err == nil && c.lastEpoch < c.epoch {
		err = conflict("epoch=%d and epochs=%d end before the cursor's epoch, %d", first, *p.Epochs, c.epoch).
			WithHint("leave out epoch, and epochs counts from the cursor's")
	}
	return c, err
}

func checkData(c, fresh cursor, misread string) error {
	switch {
	case c.version == 1 && misread != "":
		return changed("the cursor is from Batchwell 0.1, which read other records from these files").
			WithHint("%s", misread)
	case c.files != fresh.files:
		return changed("the cursor was made for other data: " +
			"the files' names, sizes or contents, the record count, the split or the filter differ").
			WithHint("restore the files and the spec's files, split and where, or " + startAgain)
	case c.version > 1 && c.content != fresh.content:
		return changed("the cursor was made for other data: a file has been edited, though its size is the same").
			WithHint("restore the files, or " + startAgain)
	case c.vocabularies != fresh.vocabularies && c.vocabularies != 0 && fresh.vocabularies != 0:
		return changed("the cursor was made with other vocabularies or statistics, so served values would change").
			WithHint(`write "vocabulary" as the list that training began with, or restore the files it names`)
	}
	return nil
}

func (p Params) checkResume(c, fresh cursor, data Data) error {
	if c.selection != fresh.selection || (c.buckets.group == 0) != (fresh.buckets.group == 0) {
		return conflict("the cursor's stream had another order: its mix, buckets, packing or records parameter differ").
			WithHint("use that stream's weights, epoch_size, batch keys other than size, and records, or " + startAgain)
	}
	n := data.order(c.shuffling(), bucketing{}).Len(c.epoch)
	switch {
	case !c.fits(n):
		return damagedCursor(p.Cursor)
	case or(p.Seed, c.seed) != c.seed:
		return conflict("seed is %d, and the cursor's is %d", *p.Seed, c.seed).
			WithHint("leave out seed: the cursor carries it")
	case or(p.Shuffle, c.shuffle) != c.shuffle:
		return conflict("shuffle is %t, and the cursor's is %t", *p.Shuffle, c.shuffle).
			WithHint("leave out shuffle: the cursor carries it")
	case or(p.Epoch, 0) > c.epoch && (c.served < n || *p.Epoch-1 > c.epoch):
		return conflict("epoch is %d, and the cursor is in epoch %d", *p.Epoch, c.epoch).
			WithHint("leave out epoch to continue from the cursor, or the cursor to start that epoch")
	}
	return nil
}

func changed(detail string) *fault.Error {
	return fault.New(fault.Changed, "data_changed", "%s", detail)
}

func conflict(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "cursor_conflict", format, args...)
}

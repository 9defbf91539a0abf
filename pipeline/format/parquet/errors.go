package parquet

import (
	"errors"
	"fmt"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
)

// rewrite is the remedy for a sound file that cannot be read.
const rewrite = `write the file again with pyarrow: pq.write_table(pq.read_table(old), new)`

// damage is what is wrong with a file's bytes. The caller that knows where they are makes a fault of it.
type damage string

func (d damage) Error() string { return string(d) }

const errShortPage = damage("it has fewer values than its header says")

func damagef(text string, args ...any) error { return damage(fmt.Sprintf(text, args...)) }

// explain makes a fault of damage to what, and passes other errors as they are.
func explain(err error, what string) error {
	cause, ok := errors.AsType[damage](err)
	if !ok {
		return err
	}
	return fault.New(fault.BadData, "corrupt_file", "%s is damaged: %s", what, cause).WithHint(format.ReplaceFile)
}

func cut(size int64) error {
	return fault.New(fault.BadData, "truncated_file",
		"the Parquet file is cut short or still being written: its %d bytes do not end with a footer", size).
		WithHint(format.ReplaceFile)
}

func encrypted() error {
	return fault.New(fault.BadData, "unknown_format", "the file is encrypted Parquet, which cannot be read").
		WithHint("convert it to plain Parquet with its keys: " +
			"pq.write_table(pq.read_table(old, decryption_properties=keys), new) in pyarrow")
}

func unsupported(text string, args ...any) error {
	return fault.New(fault.BadData, "unknown_format", "%s, which cannot be read", fmt.Sprintf(text, args...)).
		WithHint(rewrite)
}

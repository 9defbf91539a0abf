package feature

import (
	"testing"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

func TestAVocabularyTakesIntegers(t *testing.T) {
	x := newFixture(t, typed(fields{"v": intsOf(30), "list": withNull(intsOf(-5, 0, 30), 1), "floats": floatsOf(1)}))
	x.expect(v(`"vocabulary": [-5, 30]`), "1")
	x.expect(v(`"vocabulary": {"30": 4}`), "4")
	x.expect(v(`"from": "list", "shape": [-1], "vocabulary": [30], "unknown": 8, "default": 9`), "[8 9 0]")
	x.refuse(v(`"vocabulary": [1]`), "unknown_value", `"30"`)
	x.refuse(v(`"from": "floats", "vocabulary": [1]`), "wrong_type", "floats")
}

func TestAnIntegerStandsForItsStatedClass(t *testing.T) {
	source := typed(fields{"v": intsOf(1), "sparse": intsOf(90, 3)}, fields{"v": intsOf(-1), "sparse": intsOf()})
	source.schema.Fields = []record.Field{
		{Key: spec.Named("v"), Classes: []string{"pos", "neg"}},
		{Key: spec.Named("sparse"), Classes: []string{"car", "brush"}, ClassIDs: []int64{3, 90}},
	}
	x := newFixture(t, source)
	x.expect(v(`"vocabulary": ["neg", "pos"], "default": 7`), "0 | 7")
	x.expect(v(`"vocabulary": [-1, 1]`), "1 | 0")
	x.expect(v(`"from": "sparse", "shape": [-1], "vocabulary": ["car", "brush"]`), "[1 0] | []")
	x.refuse(v(`"vocabulary": ["neg", "pos"]`), "missing_value", "default")
}

// The ids are those in the documentation of tf.strings.to_hash_bucket_fast.
func TestHashBuckets(t *testing.T) {
	x := newFixture(t, typed(fields{
		"v": stringsOf("Hello", "TensorFlow", "2.x"), "cell": cellsOf(" Hello "),
		"n": intsOf(-12), "s": stringsOf("-12"),
	}))
	x.expect(v(`"shape": [-1], "hash": 3`), "[0 2 2]")
	x.expect(v(`"from": "cell", "hash": 3, "offset": 1`), "1")
	x.expect(v(`"from": "none", "hash": 3, "default": "TensorFlow"`), "2")
	spelt, err := x.shown(v(`"from": "s", "hash": 1000000`))
	x.must(err)
	x.expect(v(`"from": "n", "hash": 1000000`), spelt)
	x.refuse(v(`"hash": 300, "dtype": "uint8"`), "invalid_spec", "300 buckets")
}

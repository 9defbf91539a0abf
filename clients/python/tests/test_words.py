"""Lists of words, which arrive as numbers into a table."""

import msgspec
import numpy as np
import pytest

from batchwell import Loader
from batchwell._messages import Decoder

WORDS = ["a", "né", "7-bytes", "eight by", "a word much longer than the others"]
LISTS = [[WORDS[(n + i) % 5] for i in range(1 + n % 4)] + [f"only {n}"] for n in range(50)]


@pytest.fixture
def url(start_server, tmp_path):
    rows = "".join(f"{n},{word}\n" for n, words in enumerate(LISTS) for word in words)
    (tmp_path / "words.csv").write_text("id,word\n" + rows, encoding="utf-8")
    return start_server("--data", tmp_path).url


def spec(mode):
    word = {"from": "word", "dtype": "string", "shape": [-1]}
    features = {"first": word, "second": word if mode == "ragged" else {**word, "pad": "<a long pad>"}}
    batch = {"size": 4, "mode": mode}
    return {"files": "words.csv", "csv": {"group_by": "id"}, "features": features, "batch": batch}


def test_padded_lists_from_two_replicas(url):
    batches = list(Loader([url, url], spec("padded"), shuffle=True))
    assert sum(batch.count for batch in batches) == len(LISTS)
    for batch in batches:
        for name, pad in {"first": "", "second": "<a long pad>"}.items():
            width = batch[name].shape[1]
            assert batch[name].tolist() == [(LISTS[n] + [pad] * width)[:width] for n in batch.records]


def test_a_word_is_made_once(url):
    served = np.concatenate([batch["first"] for batch in Loader(url, spec("ragged"))])
    assert served.tolist() == [word for words in LISTS for word in words]
    assert len({id(word) for word in served}) == len(set(served))


def packed(**fields):
    return memoryview(msgspec.msgpack.encode(fields))


def numbered(*numbers):
    tensor = {"dtype": "string", "shape": [len(numbers)], "data": np.array(numbers, np.int32).tobytes()}
    records = {"dtype": "int64", "shape": [0], "data": b""}
    return packed(type="batch", epoch=0, index=0, count=0, cursor="", records=records, features={"x": tensor})


def test_later_words_replace_those_from_their_first_number_on():
    decoder = Decoder()
    outputs = {"x": {"dtype": "string", "shape": [-1]}}
    decoder.decode(packed(type="header", records=0, batches=0, outputs=outputs, remaining=0, mode="ragged"))
    assert decoder.decode(packed(type="words", first=0, words=["a", "b", "c"])) is None
    before = decoder.decode(numbered(2, 1)).features["x"].words
    decoder.decode(packed(type="words", first=1, words=["d"]))
    after = decoder.decode(numbered(1, 0)).features["x"].words
    assert [*before, *after] == ["c", "b", "d", "a"]
    for broken in (numbered(2), packed(type="words", first=3, words=["e"])):
        with pytest.raises(msgspec.DecodeError):
            decoder.decode(broken)

"""`hash` against TensorFlow, and `standardize` and limited vocabularies against NumPy."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from batchwell import Loader
from bench.files import example, write_tfrecord

from .session import Session

# FarmHash takes other ways at 4, 8, 17, 33 and 65 bytes, and for each further 64.
_RECORDS = 600
_TRAINING = [[0, 0.4], [0.6, 1]]


def compare(session: Session, folder: Path) -> None:
    random = np.random.default_rng(0)
    columns: dict[str, list[Any]] = {
        "text": [random.bytes(size) for size in range(_RECORDS)],
        "id": random.integers(-(2**63), 2**63 - 1, _RECORDS).tolist(),
        "word": random.zipf(1.3, _RECORDS).tolist(),
        "price": random.normal(1e6, 3, _RECORDS).astype(np.float32).tolist(),
    }
    path = folder / "categories.tfrecord"
    rows = ({name: [values[n]] for name, values in columns.items()} for n in range(_RECORDS))
    write_tfrecord(path, map(example, rows))
    _compare_hashes(session, path, "text", tf.constant(columns["text"]))
    _compare_hashes(session, path, "id", tf.strings.as_string(tf.constant(columns["id"], tf.int64)))

    spec = {"files": path, "split": _TRAINING, "features": {"id": {}}}
    training = np.concatenate([batch.records for batch in Loader(session.server.url, spec)])
    population = {"files": str(path), "split": _TRAINING}
    with session.ledger.check("standardize: NumPy", "price", 1e-9) as check:
        prices = np.array(columns["price"])
        served = _served(session, path, {"from": "price", "dtype": "float64", "standardize": population})
        check.compare(served, (prices - prices[training].mean()) / prices[training].std(), "values")
    with session.ledger.check("vocabulary of a split: Counter", "word") as check:
        counts = Counter(columns["word"][n] for n in training)
        words = sorted(word for word, count in counts.items() if count >= 2)
        feature = {"from": "word", "vocabulary": {**population, "min_count": 2}, "unknown": -1}
        expected = [words.index(word) if word in words else -1 for word in columns["word"]]
        check.compare(_served(session, path, feature), expected, "ids")


def _compare_hashes(session: Session, path: Path, source: str, strings: Any) -> None:
    for buckets in (1, 1000, 2**31 + 11, 2**63 - 1):
        with session.ledger.check("hash: tf.strings.to_hash_bucket_fast", source) as check:
            served = _served(session, path, {"from": source, "hash": buckets})
            check.compare(served, tf.strings.to_hash_bucket_fast(strings, buckets), f"{buckets} buckets")


def _served(session: Session, path: Path, feature: dict[str, Any]) -> Any:
    return next(session.stream(path, {"value": feature}, size=_RECORDS))["value"]

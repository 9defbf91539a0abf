"""Documents of log-normal lengths, shuffled and packed into rows. A document's first token tells its number."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .common import Arrays, expect, expect_outputs, expect_padded
from .tokens import Tokens

LENGTH = 2048
_DOCUMENTS = 65_536
_VOCABULARY = 50_257
_TEXT = np.random.default_rng(0).integers(1, _VOCABULARY, 1 << 16, np.int32)
_LENGTHS = np.random.default_rng(1).lognormal(5.7, 0.9, _DOCUMENTS).astype(int).clip(2, LENGTH)
_LEAST_FILLED = 0.95


def _document(number: int) -> NDArray[np.int32]:
    start = number * 7919 % (len(_TEXT) - LENGTH)
    tokens = _TEXT[start : start + _LENGTHS[number]].copy()
    tokens[0] = _VOCABULARY + number
    return tokens


@dataclass(frozen=True)
class Packed:
    """What the benchmark counts as a record is here a row."""

    packing: str = "concat"  # or best_fit
    batch: int = 32
    shuffle: bool = True

    @property
    def records(self) -> int:
        return int(_LENGTHS.sum()) // LENGTH

    @property
    def folder(self) -> str:
        return "documents"

    def write(self, folder: Path) -> None:
        """Writes them uncompressed, in the form that each loader reads fastest."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        tokens = np.concatenate([_document(n) for n in range(_DOCUMENTS)])
        offsets = np.concatenate([[0], _LENGTHS.cumsum()]).astype(np.int32)
        np.save(folder / "tokens.npy", tokens)
        np.save(folder / "offsets.npy", offsets)
        table = pa.table({"tokens": pa.ListArray.from_arrays(offsets, tokens)})
        with pa.ipc.new_stream(folder / "tokens.arrow", table.schema) as writer:
            writer.write_table(table)
        pq.write_table(table, folder / "tokens.parquet", compression="none", use_dictionary=False)

    def spec(self) -> dict[str, Any]:
        return {
            "files": f"{self.folder}/tokens.parquet",
            "features": {"tokens": {"dtype": "int32", "shape": [-1]}},
            "batch": {"size": self.batch, "mode": "packed", "length": LENGTH, "packing": self.packing},
        }

    def verify(self, batch: Arrays, root: Path) -> None:
        rows = batch["tokens"]
        expect_outputs({"tokens": rows}, {"tokens": ("int32", (self.batch, LENGTH))})
        expect(np.count_nonzero(rows) >= _LEAST_FILLED * rows.size, "too much padding")
        numbers = rows[rows >= _VOCABULARY] - _VOCABULARY
        expect(len(set(numbers)) == len(numbers), "a document is repeated")
        expect((np.diff(numbers) < 0).any(), "the documents are in file order")
        if self.packing == "concat":
            expect(np.array_equal(rows.ravel(), _joined(rows.ravel())[: rows.size]), "wrong tokens")
            return
        for row in rows:
            expect(len(_joined(row)) <= LENGTH, "a document is cut")
            expect_padded(row, _joined(row), "tokens")


def _joined(tokens: NDArray[Any]) -> NDArray[np.int32]:
    """The whole of each document that begins among the tokens."""
    return np.concatenate([_document(int(first) - _VOCABULARY) for first in tokens[tokens >= _VOCABULARY]])


@dataclass(frozen=True)
class Mixed(Tokens):
    """The same lists, as three parts with other weights than their sizes."""

    def spec(self) -> dict[str, Any]:
        weights = {"[0-3]": 5, "[45]": 3, "[67]": 1}
        plain = super().spec()
        del plain["files"]
        mix = [{"files": f"{self.folder}/part-{part}", "weight": weight} for part, weight in weights.items()]
        return {"mix": mix, **plain}

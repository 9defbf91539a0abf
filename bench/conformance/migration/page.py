"""The page's rows, and the means to try one in both Batchwell and TensorFlow."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import tensorflow as tf

from batchwell import Batch, Loader, ServerError
from bench.files import Values, example, write_tfrecord
from bench.server import Server

from ..ledger import Check, difference
from ..session import Spec

_PAGE = Path(__file__).resolve().parents[3] / "docs" / "from-tf-data.md"


def first_cells() -> list[str]:
    cells = re.findall(r"^\| (.+?) \|", _PAGE.read_text(), re.MULTILINE)
    return [cell for cell in cells if cell not in ("tf.data", "tf.data says")]


def keras_features() -> Spec:
    """The features in the page's one JSON block."""
    (text,) = re.findall(r"```json\n(.*?)```", _PAGE.read_text(), re.DOTALL)
    features: Spec = json.loads(text)
    return features


@dataclass(frozen=True)
class Trial:
    """One row's check, with a data folder of its own."""

    server: Server
    folder: Path
    check: Check

    def path(self, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, content: bytes) -> str:
        self.path(name).write_bytes(content)
        return str(self.path(name))

    def examples(
        self, records: Iterable[Mapping[str, Values]], name: str = "data", compression: str = ""
    ) -> str:
        write_tfrecord(self.path(name), map(example, records), compression)
        return str(self.path(name))

    def batches(self, spec: Spec, **options: Any) -> list[Batch]:
        return list(Loader(self.server.url, spec, **options))

    def values(self, files: str, feature: Spec) -> Any:
        """The first batch of a feature named x."""
        return self.batches({"files": files, "features": {"x": feature}})[0]["x"]

    def messages(self, spec: Spec, **parameters: Any) -> list[Any]:
        """The batch messages of a stream with these HTTP parameters."""
        with self.server.post(f"/v1/batches?{urlencode(parameters)}", spec) as response:
            return [message for message in map(json.loads, response) if message["type"] == "batch"]

    def same(self, ours: Any, theirs: Any, what: str, within: float = 0) -> None:
        if difference(ours, theirs) <= within:
            ours = theirs
        self.check.compare(ours, theirs, what)

    def same_batches(self, ours: Iterable[Any], theirs: Iterable[Any], what: str) -> None:
        for mine, other in zip(ours, theirs, strict=True):
            self.same(mine, other, what)

    def holds(self, claim: Any, what: str) -> None:
        self.check.compare(str(bool(claim)), "True", what)

    def we_refuse(self, spec: Spec, *phrases: str) -> None:
        try:
            outcome = f"{len(self.batches(spec))} batches"
        except ServerError as error:
            outcome = "refused" if all(phrase in str(error) for phrase in phrases) else str(error)
        self.check.compare(outcome, "refused", f"Batchwell's error with {phrases}")

    def they_refuse(self, run: Callable[[], Any], pattern: str) -> None:
        try:
            outcome = f"the result {run()}"
        except tf.errors.OpError as error:
            outcome = "refused" if re.search(pattern, error.message) else error.message.split("}} ")[-1]
        self.check.compare(outcome, "refused", f"TensorFlow's error {pattern!r}")


Verify = Callable[[Trial], None]


class Rows(dict[str, Verify]):
    """Checks by their row's first cell."""

    def add(self, cell: str) -> Callable[[Verify], Verify]:
        return lambda verify: self.setdefault(cell, verify)


def parsed(files: Any, feature: Any) -> Any:
    """A dataset of each record's x."""
    return tf.data.TFRecordDataset(files).map(
        lambda record: tf.io.parse_single_example(record, {"x": feature})["x"]
    )


def stacked(dataset: Any) -> Any:
    return np.stack(list(dataset.as_numpy_iterator()))

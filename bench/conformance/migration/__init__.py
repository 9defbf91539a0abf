"""Each row of docs/from-tf-data.md against TensorFlow: what it says is the same, and what it says differs."""

import tempfile
from pathlib import Path

from bench.server import serve

from ..ledger import Ledger
from . import batching, images, messages, parsing
from .page import Trial, first_cells

_ROWS = parsing.rows | images.rows | batching.rows | messages.rows


def compare(ledger: Ledger) -> None:
    with ledger.check("from-tf-data.md: every row has a check", "the page") as check:
        check.compare(sorted(set(first_cells()) ^ set(_ROWS)), [], "rows or checks without the other")
    with tempfile.TemporaryDirectory(prefix="batchwell-conformance-") as folder:
        root = Path(folder).resolve()
        with serve("--data", root) as server:
            for number, (cell, verify) in enumerate(_ROWS.items()):
                with ledger.check("from-tf-data.md: rows", cell) as check:
                    verify(Trial(server, root / str(number), check))

"""What very large datasets cost the server."""

import tempfile
from pathlib import Path

from . import folders, records
from .probe import Row

_CASES = (
    folders.million_images,
    folders.listings_at_once,
    folders.small_shards,
    folders.large_images,
    records.passes,
    records.first_batches,
    records.shuffled_cost,
    records.damaged_copy,
)


def capacity(root: Path, seconds: float) -> list[Row]:
    """Very large datasets under small memory limits"""
    with tempfile.TemporaryDirectory(prefix="capacity-", dir=root) as folder:
        return [row for case in _CASES for row in case(Path(folder))]

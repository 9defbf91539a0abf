"""The token lists and photos of the other tasks, as pyarrow and datasets write them to Parquet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .common import shards
from .images import Images
from .photos import pool
from .tokens import Tokens, tokens_of


@dataclass(frozen=True)
class ParquetTokens(Tokens):
    @property
    def folder(self) -> str:
        return f"parquet-{super().folder}"

    def write(self, folder: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        for shard, numbers in shards(folder, self.records):
            pq.write_table(pa.table({"tokens": [tokens_of(n) for n in numbers]}), shard)


def distinct(jpeg: bytes, number: int) -> bytes:
    """Adds a comment, or a dictionary would hold each repeated photo once."""
    return jpeg[:2] + b"\xff\xfe\x00\x0a" + b"%08d" % number + jpeg[2:]


def photo_table(photos: list[Path], numbers: range) -> Any:
    import pyarrow as pa

    contents = [path.read_bytes() for path in photos]
    labels = [n % len(photos) for n in numbers]
    images = [
        {"bytes": distinct(contents[label], n), "path": photos[label].name}
        for n, label in zip(numbers, labels, strict=True)
    ]
    return pa.table({"image": images, "label": labels})


@dataclass(frozen=True)
class ParquetImages(Images):
    """In one file. The same photos are written as TFRecords too."""

    shuffle: bool = True
    writer: str = "datasets"  # or groups (of 100, as datasets wrote up to 4.0), pyarrow (with its defaults)

    @property
    def folder(self) -> str:
        return f"parquet-{self.writer}-{self.records}"

    @property
    def as_tfrecord(self) -> Images:
        return Images(self.records, self.batch, shuffle=self.shuffle)

    def write(self, folder: Path) -> None:
        import datasets
        import pyarrow.parquet as pq

        table = photo_table(pool(folder.parent, self.kind), range(self.records))
        path = folder / "part-0"
        if self.writer == "datasets":
            datasets.disable_progress_bars()
            datasets.Dataset(table).cast_column("image", datasets.Image()).to_parquet(path)
        else:
            pq.write_table(table, path, row_group_size=100 if self.writer == "groups" else None)
        tfrecords = folder.parent / self.as_tfrecord.folder
        if not tfrecords.exists():
            tfrecords.mkdir()
            self.as_tfrecord.write(tfrecords)

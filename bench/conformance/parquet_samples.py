"""Parquet files of every type, codec, encoding and page version, written by pyarrow and datasets."""

import random
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.parquet as pq

from ..files import encode, photo

_ROWS = 1300
_RANDOM = random.Random(0)

Maker = Callable[[], Any]


def _or_null(make: Maker) -> Maker:
    return lambda: None if _RANDOM.random() < 0.1 else make()


def _list_of(make: Maker, longest: int = 5) -> Maker:
    return _or_null(lambda: [make() for _ in range(_RANDOM.randint(0, longest))])


def _between(low: int, high: int) -> Maker:
    return lambda: _RANDOM.choice((low, high, _RANDOM.randint(low, high), _RANDOM.randint(low, high)))


def _decimal(digits: int, scale: int) -> tuple[Any, Maker]:
    whole = _between(1 - 10**digits, 10**digits - 1)
    kind = pa.decimal128(digits, scale) if digits <= 38 else pa.decimal256(digits, scale)
    return kind, lambda: Decimal(f"{whole()}e-{scale}")


def _word() -> str:
    return "é-prefix-" * _RANDOM.randint(0, 2) + "x" * _RANDOM.randint(0, 30)


def _columns() -> dict[str, tuple[Any, Maker]]:
    token, instant = _between(0, 65_535), _between(-(10**13), 10**13)
    scalars = {
        "bool": (pa.bool_(), lambda: _RANDOM.random() < 0.5),
        "string": (pa.string(), _word),
        "fixed": (pa.binary(5), lambda: _RANDOM.randbytes(5)),
        "date": (pa.date32(), _between(-20_000, 40_000)),
        "time_ms": (pa.time32("ms"), _between(0, 86_399_999)),
        "time_ns": (pa.time64("ns"), _between(0, 86_399 * 10**9)),
    }
    for bits in (8, 16, 32, 64):
        half = 2 ** (bits - 1)
        scalars[f"int{bits}"] = (pa.type_for_alias(f"int{bits}"), _between(-half, half - 1))
        scalars[f"uint{bits}"] = (pa.type_for_alias(f"uint{bits}"), _between(0, 2 * half - 1))
    for bits in (16, 32, 64):
        scalars[f"float{bits}"] = (pa.type_for_alias(f"float{bits}"), lambda: _RANDOM.gauss(0, 100))
    for unit in ("ms", "us", "ns"):
        scalars[f"timestamp_{unit}"] = (pa.timestamp(unit, "Asia/Tokyo"), instant)
    for digits, scale in ((9, 2), (18, 0), (18, 7), (38, 30), (60, 3)):
        scalars[f"decimal_{digits}_{scale}"] = _decimal(digits, scale)
    pair = pa.struct([("id", pa.int32()), ("words", pa.list_(pa.string()))])
    words = _list_of(_or_null(_word))
    return {name: (kind, _or_null(make)) for name, (kind, make) in scalars.items()} | {
        "full": (pa.int64(), instant),
        "tokens": (pa.list_(pa.int64()), _list_of(token, 60)),
        "gaps": (pa.large_list(pa.int32()), _list_of(_or_null(_between(-1, 70_000)))),
        "grid": (pa.list_(pa.list_(pa.float32())), _list_of(_list_of(_or_null(_RANDOM.random)))),
        "pairs": (pa.list_(pair), _list_of(_or_null(lambda: {"id": token(), "words": words()}))),
        "map": (pa.map_(pa.string(), pa.int64()), _list_of(lambda: (_word(), _or_null(token)()))),
    }


def _write_tables(root: Path) -> None:
    columns = _columns()
    table = pa.table({n: pa.array([make() for _ in range(_ROWS)], t) for n, (t, make) in columns.items()})
    small = {"row_group_size": 700, "data_page_size": 900, "write_batch_size": 100}
    for n, codec in enumerate(("none", "snappy", "gzip", "brotli", "zstd", "lz4")):
        options = {"data_page_version": ("1.0", "2.0")[n % 2], "use_dictionary": n % 3 > 0}
        pq.write_table(table, root / f"{codec}.parquet", compression=codec, **options, **small)
    numbers = ["int32", "int64", "uint32", "timestamp_us", "tokens.list.element"]
    encodings = {
        "delta": dict.fromkeys(numbers, "DELTA_BINARY_PACKED")
        | dict.fromkeys(["string", "fixed"], "DELTA_BYTE_ARRAY")
        | {"pairs.list.element.words.list.element": "DELTA_LENGTH_BYTE_ARRAY", "bool": "RLE"},
        "split": dict.fromkeys([*numbers, "float16", "float32", "float64", "fixed"], "BYTE_STREAM_SPLIT"),
    }
    for name, chosen in encodings.items():
        pq.write_table(table, root / f"{name}.parquet", use_dictionary=False, column_encoding=chosen, **small)
    old = {"use_deprecated_int96_timestamps": True, "use_compliant_nested_type": False}
    pq.write_table(table, root / "old.parquet", store_decimal_as_integer=True, **old)
    pq.write_table(table, root / "checked.parquet", write_page_checksum=True, dictionary_pagesize_limit=500)
    content = bytearray((root / "checked.parquet").read_bytes())
    (root / "cut.parquet").write_bytes(content[:-100])
    chunk = pq.read_metadata(root / "checked.parquet").row_group(0).column(0)
    content[chunk.data_page_offset + chunk.total_compressed_size - 1] ^= 1
    (root / "damaged.parquet").write_bytes(content)


def _write_images(root: Path) -> None:
    """Photos large enough to be read in place, beside small ones."""
    sizes = [(400, 300), (40, 30), (640, 480), (160, 120)] * 2
    images = [
        {"bytes": encode(photo(n, *size), "JPEG", quality=95), "path": None} for n, size in enumerate(sizes)
    ]
    features = datasets.Features(image=datasets.Image(), label=datasets.ClassLabel(names=["zebra", "ant"]))
    rows = datasets.Dataset.from_dict({"image": images, "label": [1, 0, -1, 0] * 2}, features)
    rows.to_parquet(root / "datasets.parquet")
    table = pq.read_table(root / "datasets.parquet")
    for codec in ("snappy", "zstd"):
        pq.write_table(table, root / f"images-{codec}.parquet", compression=codec)


def write(root: Path) -> None:
    root.mkdir()
    datasets.disable_progress_bars()
    _write_tables(root)
    _write_images(root)

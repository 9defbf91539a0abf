"""Parquet files against pyarrow: every value of every column."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from . import pixels
from .session import Session

_BATCH = 1000
_EARLIEST = -(10**18)
# What stands for null. Few files hold these.
_NULLS = {"bool": False, "int64": -987654321, "float64": -987654321.5, "bytes": "<null>"}


@dataclass(frozen=True)
class Column:
    """A leaf of the schema."""

    name: str
    elements: Any
    lengths: list[Any]
    """For each level of lists, outermost first. A null list has length 0."""
    absent: Any
    """True for each row whose outermost list is null."""


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _columns(name: str, array: Any, lengths: list[Any], absent: Any = None) -> Iterator[Column]:
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        yield from _columns(name, array.storage, lengths, absent)
    elif pa.types.is_dictionary(kind):
        yield from _columns(name, array.dictionary_decode(), lengths, absent)
    elif pa.types.is_map(kind):
        pairs = pa.list_(pa.struct([kind.key_field, kind.item_field]))
        yield from _columns(name, array.cast(pairs), lengths, absent)
    elif pa.types.is_struct(kind):
        for field, values in zip(kind, array.flatten(), strict=True):
            yield from _columns(f"{name}.{field.name}", values, lengths, absent)
    elif pa.types.is_nested(kind):
        own = pc.list_value_length(array).fill_null(0).to_numpy()
        yield from _columns(name, array.flatten(), [*lengths, own], absent if lengths else array.is_null())
    else:
        yield Column(name, array, lengths, absent)


def _expected(array: Any) -> tuple[str, list[Any]]:
    """The dtype that holds an array's values, and those values as Batchwell documents them."""
    kind = array.type
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        nanoseconds = {"s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}[kind.unit]
        return "int64", [n and n * nanoseconds // 1000 for n in _stored(array)]
    if pa.types.is_temporal(kind):
        return "int64", _stored(array)
    values = array.to_pylist()
    if pa.types.is_integer(kind) or (pa.types.is_decimal(kind) and kind.scale == 0):
        if all(-(2**63) <= n < 2**63 for n in values if n is not None):
            return "int64", [n if n is None else int(n) for n in values]
        return "bytes", [n if n is None else b"%d" % int(n) for n in values]
    if pa.types.is_boolean(kind):
        return "bool", values
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "float64", [n if n is None else float(n) for n in values]
    return "bytes", [text.encode() if isinstance(text, str) else text for text in values]


def _stored(array: Any) -> list[Any]:
    return list(array.view(pa.int64() if array.type.bit_width == 64 else pa.int32()).to_pylist())


def _with_defaults(column: Column, elements: Any, default: Any) -> tuple[Any, list[Any]]:
    """A null list is missing, so it is served as the default alone."""
    lengths: list[Any] = []
    places = np.flatnonzero(column.absent if column.lengths else [])
    for level in column.lengths:
        lengths.append(np.insert(level, places, 1) if lengths else level + np.asarray(column.absent))
        places = np.concatenate([[0], np.cumsum(level)])[places]
    return np.insert(elements, places, default) if lengths else elements, lengths


def _compare_column(session: Session, path: Path, column: Column) -> None:
    if any(len(set(level)) > 1 for level in column.lengths[2:]):
        return  # No batch holds lists that differ in length on a third level.
    dtype, values = _expected(column.elements)
    default = _NULLS[dtype]
    stand_in = str(default).encode() if dtype == "bytes" else default
    elements = np.array([stand_in if v is None else v for v in values], object if dtype == "bytes" else dtype)
    elements, lengths = _with_defaults(column, elements, stand_in)
    depth = len(lengths)
    feature = {"from": column.name, "dtype": dtype, "shape": [-1] * depth, "default": default}
    with session.ledger.check("pyarrow: Parquet values", str(path)) as check:
        batches = list(session.stream(path, {"x": feature}, size=_BATCH, mode="ragged"))
        served = np.concatenate([batch["x"] for batch in batches])
        if pa.types.is_timestamp(column.elements.type) and served.shape == elements.shape:
            # pyarrow misreads the dates that Spark writes past the year 290,000.
            elements = np.where(elements < _EARLIEST, served, elements)
        check.compare(served, elements, column.name)
        if depth:
            rows = np.concatenate([batch.lengths["x"].reshape(batch.count, -1)[:, 0] for batch in batches])
            check.compare(rows, lengths[0], f"lengths of {column.name}")
        if depth == 2:
            items = [len(item) for batch in batches for row in batch.unpad() for item in row["x"]]
            check.compare(items, lengths[1], f"inner lengths of {column.name}")


def _compare_hugging_face(session: Session, path: Path, table: Any) -> None:
    described = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    for name, feature in described.get("info", {}).get("features", {}).items():
        kind = feature.get("_type") if isinstance(feature, dict) else None
        if kind == "ClassLabel":
            with session.ledger.check("datasets: class names", str(path)) as check:
                check.compare(session.inferred(path)[name]["vocabulary"], feature["names"], name)
        elif kind == "Image":
            encoded = [image and image["bytes"] for image in table[name].to_pylist()]
            if all(encoded):
                pixels.compare_decoded(session, pixels.Album(path, {"from": name}, encoded))


def compare(session: Session, path: Path) -> None:
    try:
        file = pq.ParquetFile(path, coerce_int96_timestamp_unit="us", page_checksum_verification=True)
        table = file.read()
    except (OSError, pa.ArrowInvalid):
        session.expect_refusal(path)
        return
    if not table.num_rows:
        return
    columns = [
        column
        for name, chunks in zip(table.column_names, table.columns, strict=True)
        for column in _columns(name, chunks.combine_chunks(), [])
    ]
    for column in columns:
        _compare_column(session, path, column)
    if any(column.elements.null_count < len(column.elements) for column in columns):
        session.expect_records(path, table.num_rows)
    _compare_hugging_face(session, path, table)

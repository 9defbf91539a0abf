"""CSV files against pandas, and against the JSON of a csv-spectrum folder."""

import codecs
import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import pixels
from .session import Session, Spec

SUFFIXES = (".csv", ".tsv", ".data")
_BATCH = 1000


def _options(path: Path) -> dict[str, Any]:
    """pandas must be told what Batchwell finds out. A first row without numbers is a header."""
    with path.open("rb") as file:
        is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    encoding = "utf-16" if is_wide else "utf-8-sig"
    with path.open(encoding=encoding, newline="") as file:
        line = file.readline()
    separator = max(",;\t", key=line.count)
    first_row = pd.Series(next(csv.reader([line], delimiter=separator)))
    has_header = pd.to_numeric(first_row, errors="coerce").isna().all()
    return {"sep": separator, "header": 0 if has_header else None, "encoding": encoding}


def _read(path: Path) -> pd.DataFrame:
    """Numbers as pandas parses them, and text as it is written."""
    options = {**_options(path), "skipinitialspace": True}
    frame = pd.read_csv(path, dtype=str, keep_default_na=False, **options)
    for decimal in ".," if options["sep"] == ";" else ".":
        parsed = pd.read_csv(path, decimal=decimal, na_values="?", float_precision="round_trip", **options)
        for name, column in parsed.select_dtypes(["number", "bool"]).items():
            frame[name] = column
    return frame


def _served(session: Session, path: Path, features: Spec) -> dict[str, Any]:
    batches = list(session.stream(path, features, size=_BATCH))
    return {name: np.concatenate([batch[name] for batch in batches]) for name in features}


def _texts(cells: Any) -> Any:
    """Batchwell reads a quoted CRLF as LF."""
    return np.array([cell.replace("\r\n", "\n") for cell in cells], object)


def compare(session: Session, path: Path) -> None:
    answer = path.parent.parent / "json" / f"{path.stem}.json"
    if path.parent.name == "csvs" and answer.exists():
        _compare_spectrum(session, path, json.loads(answer.read_bytes()))
    with session.ledger.check("pandas: CSV values", str(path)) as check:
        frame = _read(path)
        session.expect_records(path, len(frame))
        features, expected = {}, {}
        for key, column in frame.items():
            for dtype in {"f": ("float64", "float32"), "i": ("int64",), "b": ("bool",)}.get(
                column.dtype.kind, ("string",)
            ):
                name = f"{key} as {dtype}"
                features[name] = {"from": key, "dtype": dtype} | (
                    {"default": "NaN"} if "float" in dtype else {}
                )
                expected[name] = _texts(column) if dtype == "string" else column.to_numpy(dtype)
        for name, values in _served(session, path, features).items():
            check.compare(values, expected[name], name)
        _compare_manifest(session, path, frame)


def _compare_spectrum(session: Session, path: Path, rows: list[dict[str, str]]) -> None:
    with session.ledger.check("csv-spectrum: expected JSON", str(path)) as check:
        for name, values in _served(session, path, {name: {"dtype": "string"} for name in rows[0]}).items():
            check.compare(values, _texts(row[name] for row in rows), name)


def _compare_manifest(session: Session, path: Path, frame: pd.DataFrame) -> None:
    """Each image must be the one that its row names, if all of a column's names are in one nearby folder."""
    for name, feature in session.inferred(path).items():
        if "image" not in feature:
            continue
        key = feature.get("from", name)
        for folder in (path.parent, *filter(Path.is_dir, path.parent.iterdir())):
            known = {alias: file for file in folder.iterdir() for alias in (file.name, file.stem)}
            if all(str(cell) in known for cell in frame[key]):
                encoded = [known[str(cell)].read_bytes() for cell in frame[key]]
                pixels.compare_decoded(session, pixels.Album(path, {"from": key}, encoded, feature["image"]))
                break

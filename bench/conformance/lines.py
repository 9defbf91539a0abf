"""JSON Lines against Python's json, and flat token files against NumPy."""

import codecs
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from batchwell import Loader

from .session import Session, Spec

_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_RECORDS = 600
_BATCH = 100


def read(path: Path) -> list[dict[str, Any]]:
    """The objects on a file's lines or in its array. A file that holds anything else has none."""
    if not _SUFFIXES & set(path.suffixes):
        return []
    with pa.input_stream(path) as stream:  # It inflates by the name.
        content = stream.read()
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
        if text.lstrip().startswith("["):
            records = json.loads(text)
        else:
            records = [json.loads(line) for line in text.split("\n") if line.strip()]
            if len(records) == 1 and ".json" in path.suffixes:
                return []
    except ValueError:
        return []
    return list(records) if all(isinstance(record, dict) for record in records) else []


def _at(value: Any, path: str) -> Any:
    if isinstance(value, list):
        return [_at(item, path) for item in value]
    if not path or value is None:
        return value
    keys = [key for key in value if f"{path}.".startswith(f"{key}.")]
    key = max(keys, key=len, default=None)
    return None if key is None else _at(value[key], path[len(key) + 1 :])


def _paths(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _paths(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, path)
    elif value is not None:
        yield path


def _filled(value: Any, axes: int, default: Any) -> Any:
    """Null is an empty list where a list belongs, and else the default."""
    if axes:
        return [_filled(item, axes - 1, default) for item in value or []]
    return default if value is None else value


def _outline(value: Any) -> Any:
    """The lists without their elements."""
    return [_outline(item) for item in value] if isinstance(value, list) else 0


def _plain(value: Any) -> Any:
    return [_plain(item) for item in value] if isinstance(value, list) else np.asarray(value).tolist()


def _elements(value: Any) -> list[Any]:
    return [element for item in value for element in _elements(item)] if isinstance(value, list) else [value]


def _is_explained(name: str, features: Spec, warnings: list[str]) -> bool:
    is_of_image = "image" in features.get(name.rpartition(".")[0], {})
    return is_of_image or any(f'"{name}" is left out' in text or "nested fields" in text for text in warnings)


def compare(session: Session, path: Path, records: list[dict[str, Any]]) -> None:
    """Every inferred feature, and every float as float64 too."""
    session.expect_records(path, len(records))
    with session.ledger.check("json: values", str(path)) as check:
        report = json.load(session.server.post("/v1/inspect", {"files": str(path)}))
        features = report["spec"]["features"]
        lacking = {name for record in records for name in _paths(record)} - features.keys()
        unspoken = [name for name in lacking if not _is_explained(name, features, report["warnings"])]
        check.compare(str(sorted(unspoken)), "[]", "fields that are left out without a warning")
        plain = {
            name: {key: value for key, value in feature.items() if key != "trim"} | {"from": name}
            for name, feature in features.items()
            if not feature.keys() & {"image", "mask", "boxes"}
        }
        for name, feature in list(plain.items()):
            if feature["dtype"] == "float32":
                plain[f"{name} as float64"] = feature | {"dtype": "float64"}
        served = [record for batch in session.stream(path, plain, size=_BATCH) for record in batch.unpad()]
        for name, feature in plain.items():
            axes, default = len(feature.get("shape", [])), feature.get("default")
            theirs = [_filled(_at(record, feature["from"]), axes, default) for record in records]
            ours = [_plain(record[name]) for record in served]
            dtype = object if feature["dtype"] == "string" else feature["dtype"]
            check.compare(str(_outline(ours)), str(_outline(theirs)), f"the lists of {name}")
            check.compare(np.array(_elements(ours), dtype), np.array(_elements(theirs), dtype), name)


def _record(n: int, random: np.random.Generator) -> dict[str, Any]:
    texts = [
        "plain",
        "",
        'say "hi" \\',
        "two\r\nlines\t",
        "größe 日本 😀",
        "]}[{,",
        "NaN",
        "007",
        "\u2028\x7f",
    ]
    objects = [{"box": random.random(4).tolist(), "name": texts[(n + i) % len(texts)]} for i in range(n % 4)]
    record = {
        "id": n,
        "ids": (random.integers(-(2**62), 2**62, n * 7 % 150) >> random.integers(20, 62)).tolist(),
        "limits": [-(2**63) + 1, -1, 2**53 + 1, 2**63 - 1],
        "wide": float(random.standard_normal() * 10.0 ** random.integers(-300, 300)),
        "oddities": [float("nan"), float("inf"), -float("inf"), -0.0, 5e-324, 1, 0.1 + 0.2],
        "flag": n % 3 == 0,
        "text": texts[n % len(texts)] if n % 11 else None,
        "gaps": [None if i % 3 else i for i in range(n % 5)],
        "ragged": [list(range(i)) for i in range(n % 6)],
        "objects": objects,
        "meta": {"source": {"year": 1990 + n % 30}, "a.b": n / 8},
    }
    return record | ({"sometimes": n} if n % 2 else {})


def write(folder: Path) -> None:
    folder.mkdir()
    random = np.random.default_rng(0)
    records = [_record(n, random) for n in range(_RECORDS)]
    escaped = "".join(json.dumps(record) + "\n" for record in records)
    compact = "\r\n\r\n".join(json.dumps(r, ensure_ascii=False, separators=(",", ":")) for r in records)
    contents = {
        "plain.jsonl": escaped.encode(),
        "windows.ndjson": compact.encode("utf-8-sig"),
        "wide.jsonl": compact.encode("utf-16"),
        "packed.jsonl.gz": escaped.encode(),
        "packed.jsonl.zst": compact.encode(),
        "array.json": json.dumps(records).encode(),
        "indented.json": json.dumps(records, indent=2).encode(),
    }
    for name, content in contents.items():
        with pa.output_stream(folder / name) as stream:
            stream.write(content)


def compare_tokens(session: Session, folder: Path) -> None:
    folder.mkdir()
    random = np.random.default_rng(0)
    for dtype in ("uint8", "uint16", "uint32", "int16", "int32", "int64"):
        path = folder / f"{dtype}.bin"
        ids = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, 10_007, dtype, endpoint=True)
        ids.tofile(path)
        for length, stride in ((1025, 1024), (64, 64), (7, 300)):
            with session.ledger.check("NumPy: windows of token files", str(path)) as check:
                spec = {"files": path, "tokens": {"dtype": dtype, "length": length, "stride": stride}}
                served = np.concatenate([batch["tokens"] for batch in Loader(session.server.url, spec)])
                windows = np.lib.stride_tricks.sliding_window_view(ids, length)[::stride]
                check.compare(served, windows.astype(np.int64), f"{length} ids every {stride}")

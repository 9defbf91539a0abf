"""Makes a request's body from the forms that a spec may take."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Spec = Mapping[str, Any] | str | os.PathLike[str]


def encode(spec: Spec, batch_size: int | None) -> bytes:
    body = _text(spec)
    if batch_size is None:
        return body
    parsed = json.loads(body)
    rules = parsed.get("batch") or {}
    if "max_tokens" in rules:
        raise ValueError('the spec\'s "max_tokens" decides the size of each batch: leave batch_size out')
    parsed["batch"] = {**rules, "size": batch_size}
    return _text(parsed)


def _text(spec: Spec) -> bytes:
    if isinstance(spec, Mapping):
        return json.dumps(dict(spec), default=_plain).encode()
    if isinstance(spec, str) and spec.lstrip().startswith("{"):
        return spec.encode()
    return Path(spec).read_bytes()


def _plain(value: Any) -> Any:
    """Lets a spec hold paths, and a framework's numbers and arrays."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a spec cannot hold a {type(value).__name__}")

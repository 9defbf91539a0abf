"""The token lists of the other tasks, as Python's json writes them."""

import json
from dataclasses import dataclass
from pathlib import Path

from .common import shards
from .tokens import Tokens, tokens_of


@dataclass(frozen=True)
class JsonTokens(Tokens):
    @property
    def folder(self) -> str:
        return f"jsonl-{super().folder}"

    def write(self, folder: Path) -> None:
        for shard, numbers in shards(folder, self.records):
            shard.write_text("".join(json.dumps({"tokens": tokens_of(n).tolist()}) + "\n" for n in numbers))

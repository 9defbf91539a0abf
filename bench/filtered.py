"""A filtered stream beside a plain one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .model import Contender, Workload
from .tasks import Tokens
from .tasks.common import Arrays, expect


@dataclass(frozen=True)
class EvenTokens(Tokens):
    """Every other record, so that no two lie side by side."""

    def spec(self) -> dict[str, Any]:
        return {**super().spec(), "where": "tokens[0] % 2 == 0"}

    def verify(self, batch: Arrays, root: Path) -> None:
        super().verify(batch, root)
        expect(not (batch["tokens"][:, 0] % 2).any(), "a record that the filter drops")


FILTERED = Workload(
    "filtered",
    "Token lists, of which `where` keeps half, beside all of them",
    EvenTokens(),
    (
        Contender("Batchwell, bare socket", "ours.bare"),
        Contender("Batchwell, no filter, bare socket", "ours.bare", {"task": Tokens()}, goal=0.9),
        Contender("Batchwell", "ours.loader"),
    ),
)

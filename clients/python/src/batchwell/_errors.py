"""What the client raises."""

from typing import Any

PLACE = ("file", "record", "offset", "line", "column", "feature")
# 502 and 504 come from a proxy whose server has gone.
_RETRYABLE = (429, 502, 503, 504)


class BatchwellError(Exception):
    """The base of the client's errors."""


class ProtocolError(BatchwellError):
    """The answer is not a Batchwell stream."""


class UnavailableError(BatchwellError):
    """No replica served the next batch within the allowed tries."""


class ServerError(BatchwellError):
    """A problem that the server reported. `problem` holds all its fields."""

    def __init__(self, problem: dict[str, Any] | str) -> None:
        # A torch DataLoader remakes its workers' errors from their text.
        self.problem: dict[str, Any] = {"detail": problem} if isinstance(problem, str) else problem
        super().__init__(self.problem)
        self.status: int = self.problem.get("status", 0)
        self.code: str = self.problem.get("code", "")
        self.detail: str = self.problem.get("detail", "")
        self.hint: str = self.problem.get("hint", "")
        self.retry_after = 0.0

    @property
    def retryable(self) -> bool:
        return self.status in _RETRYABLE

    def __str__(self) -> str:
        return describe(self.problem)


class DataChangedError(ServerError):
    """The files or a vocabulary are no longer what the state, the epoch or the loader began with."""


def server_error(problem: dict[str, Any]) -> ServerError:
    return DataChangedError(problem) if problem.get("status") == 409 else ServerError(problem)


def data_changed(detail: str, hint: str) -> DataChangedError:
    """For a change that only the client can see, since no one stream spans it."""
    return DataChangedError({"status": 409, "code": "data_changed", "detail": detail, "hint": hint})


def describe(problem: dict[str, Any]) -> str:
    text = str(problem.get("detail", ""))
    kind = " ".join(str(problem[key]) for key in ("status", "code") if key in problem)
    if kind:
        text += f" ({kind})"
    place = ", ".join(f"{key} {problem[key]!r}" for key in PLACE if key in problem)
    if place:
        text += f"\n  at: {place}"
    for key in ("hint", "note", "request_id"):
        if problem.get(key):
            text += f"\n  {key}: {problem[key]}"
    return text

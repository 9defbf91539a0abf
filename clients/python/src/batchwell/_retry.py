"""When to try again, and when to give up."""

import logging
import random

from ._errors import ServerError, UnavailableError
from ._service import Replica

log = logging.getLogger("batchwell")

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 8.0
_LONGEST_ASKED = 60.0
# Its own generator: a retry must not move the training script's random state.
_jitter = random.SystemRandom()


class Patience:
    """Counts failures since the last progress. A round tries each replica once."""

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._indexed: dict[Replica, object] = {}
        self.reset()

    def reset(self) -> None:
        self._rounds = 0
        self._in_round = 0

    def pause_after(self, error: Exception, replica: Replica, replicas: int) -> float:
        """Returns the seconds to wait before the next try, or raises if there is to be none."""
        asked = 0.0
        what = f"{replica} failed: {error}"
        if isinstance(error, ServerError):
            if not error.retryable:
                raise error
            asked = min(error.retry_after, _LONGEST_ASKED)
            if error.code == "indexing" and self._indexing_advances(error, replica):
                self.reset()
                return max(asked, _FIRST_PAUSE)
        self._in_round += 1
        if self._in_round < replicas:
            log.warning("batchwell: %s; trying another replica", what)
            return 0
        if self._rounds >= self._retries:
            raise UnavailableError(f"gave up after {self._retries} retries; {what}") from error
        backoff = min(_FIRST_PAUSE * 2 ** min(self._rounds, 16), _LONGEST_PAUSE)
        pause = max(asked, backoff) * _jitter.uniform(1, 1.25)
        self._rounds += 1
        self._in_round = 0
        log.warning("batchwell: %s; retry %d of %d in %.1f s", what, self._rounds, self._retries, pause)
        return pause

    def _indexing_advances(self, error: ServerError, replica: Replica) -> bool:
        progress = error.problem.get("progress") or {}
        if self._indexed.get(replica) == progress:
            return False
        self._indexed[replica] = progress
        done = progress.get("done", 0)
        total = progress.get("total", 0)
        unit = progress.get("unit", "bytes")
        # A listing does not know its total.
        share = f"{done / total:.0%} ({done:,} of {total:,} {unit})" if total else f"{done:,} {unit}"
        log.warning("batchwell: %s is indexing the data: %s", replica, share)
        return True

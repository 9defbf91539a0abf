"""The comparison on JSON Lines."""

from .model import Contender, Workload, over_tcp
from .tasks.lines import JsonTokens

_OURS = Contender("Batchwell, shuffled", "ours.loader")

JSON_LINES = Workload(
    "jsonl",
    "Token lists from JSON Lines, padded, batches of 256",
    JsonTokens(),
    (
        _OURS,
        over_tcp(_OURS),
        Contender(
            "datasets, shuffled from its Arrow copy",
            "datasets_json.converted",
            tunings=({"in_memory": False}, {"in_memory": True}),
            goal=2,
        ),
        Contender(
            "datasets, streamed in order",
            "datasets_json.streamed",
            tunings=({"chunk": 1 << 20}, {"chunk": 10 << 20}),
            goal=2,
        ),
    ),
)

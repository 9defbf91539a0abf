"""The comparison on JSON Lines."""

from .model import Contender, Workload
from .tasks.lines import JsonTokens

JSON_LINES = Workload(
    "jsonl",
    "Token lists from JSON Lines, padded, batches of 256",
    JsonTokens(),
    (
        Contender("Batchwell, shuffled", "ours.loader"),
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

"""The comparisons of packed and mixed streams."""

from .model import CORES, Contender, Setting, Workload, over_tcp
from .tasks import Tokens
from .tasks.packing import LENGTH, Mixed, Packed

_OURS = Contender("Batchwell", "ours.loader")
_PROCESSES = ({"processes": 0}, {"processes": CORES})
_DATASETS = tuple({"shuffle": way, "workers": n} for way in ("indices", "buffer") for n in (0, CORES))


def _packed(packing: str, grain: tuple[Setting, ...]) -> Workload:
    return Workload(
        f"packed-{packing.replace('_', '-')}",
        f"Shuffled documents of log-normal lengths, packed by {packing}; a record is a row of {LENGTH:,} tokens",
        Packed(packing),
        (
            _OURS,
            over_tcp(_OURS),
            Contender("Batchwell, with segment ids and positions", "ours.with_positions"),
            Contender("Grain, with segment ids and positions", "grain_packing.dataset", {}, grain, 5),
            Contender("datasets, packing map", "datasets_packing.mapped", {}, _DATASETS, 5),
        ),
    )


PACKING = (
    _packed("concat", _PROCESSES),
    _packed("best_fit", tuple({"bins": 128, **processes} for processes in _PROCESSES)),
    Workload(
        "mixed",
        "Token lists as a mix of three weighted parts, beside a plain stream",
        Mixed(),
        (_OURS, Contender("Batchwell, plain", "ours.loader", {"task": Tokens()}, goal=0.9)),
    ),
)

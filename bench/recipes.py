"""Whole training recipes with no cache, which is how a dataset of any size is served."""

from .model import CORES, Contender, Workload, over_tcp
from .tasks.recipes import Detection, RandAugment, Recipe, View, Views

_LOADER = Contender("Batchwell", "ours.loader")
_OURS = (_LOADER, over_tcp(_LOADER))
_PORTABLE = Contender("Batchwell, no vector kernels", "ours.portable")
_WORKERS = ({"workers": CORES}, {"workers": CORES + 1})


def _peers(goal: float, goal_of_the_rest: float | None) -> tuple[Contender, ...]:
    return (
        Contender("PyTorch DataLoader, torchvision", "vision.data_loader", {}, _WORKERS, goal),
        Contender("Albumentations", "albumentations.data_loader", {}, _WORKERS, goal_of_the_rest),
        Contender("DALI, CPU", "dali_recipes.pipeline", {"threads": CORES}, goal=goal_of_the_rest),
    )


_TURBO = Contender(
    "TurboLoader", "turbo.data_loader", {"workers": CORES}, ({"antialias": True}, {"antialias": False}), 1.3
)
_TEN_CROPS = 2 * (View(224, (0.4, 1.0)),) + 8 * (View(96, (0.05, 0.4)),)

RECIPES = (
    Workload(
        "rand-augment",
        "Crop, flip, RandAugment and erasing, to normalized float32 chw; no cache",
        RandAugment(),
        (*_OURS, *_peers(2, 2), _PORTABLE),
    ),
    Workload(
        "two-views",
        "Two views with jitter, grey and blur, to normalized float32 chw; no cache",
        Views(),
        (*_OURS, *_peers(2, 2), _PORTABLE),
    ),
    Workload(
        "ten-crops",
        "Ten such views, 2 of 224 and 8 of 96; no cache",
        Views(views=_TEN_CROPS),
        (*_OURS, *_peers(2, 2)),
    ),
    Workload(
        "crop-and-flip",
        "Crop and flip, to normalized float32 chw; no cache",
        Recipe(),
        (*_OURS, _TURBO, *_peers(1.3, 1.3), _PORTABLE),
    ),
    Workload(
        "detection",
        "Multi-scale resize, flip and boxes, to normalized float32 chw, padded, batches of 8; no cache",
        Detection(),
        (*_OURS, *_peers(2, None)),
    ),
)

"""The distributions of the transforms' draws against torchvision's, measured on what both make of one image."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torchvision.transforms import v2

from .session import Session, Spec
from .transforms import BILINEAR, Transform, served

_DRAWS = 1500
# Kolmogorov and Smirnov's distance, which two samples of one distribution pass once in some 100,000 times.
_DISTANCE = 0.09
_HEIGHT, _WIDTH = 36, 48


def _picture() -> NDArray[np.uint8]:
    """It has slopes, detail, an edge and no black, so that every kind of change shows in a statistic."""
    y, x = np.mgrid[:_HEIGHT, :_WIDTH]
    detail = np.random.default_rng(0).integers(0, 40, (_HEIGHT, _WIDTH, 3))
    return np.asarray(np.stack([90 + 2 * x, 40 + 3 * y, 30 + 70 * (x > y)], -1) + detail, np.uint8)


def _statistics(image: NDArray[Any]) -> dict[str, float]:
    levels = image.astype(np.float64)
    black = levels.max(0) == 0
    rows, columns = np.nonzero(black) if black.any() else (np.zeros(1), np.zeros(1))
    return {
        "height": levels.shape[1],
        "width": levels.shape[2],
        **{f"mean of channel {n}": plane.mean() for n, plane in enumerate(levels)},
        "spread": levels[0].std(),
        "chroma": np.ptp(levels, axis=0).mean(),
        "detail": np.abs(np.diff(levels)).mean(),
        "black pixels": black.sum(),
        "mean row of black": rows.mean(),
        "mean column of black": columns.mean(),
        "height of black": np.ptp(rows),
    }


def _distance(ours: NDArray[Any], theirs: NDArray[Any]) -> float:
    """Values within a slack count as equal: rounding moves a statistic that takes few values off each."""
    slack = 0.003 * np.abs(theirs).max()
    ours, theirs = np.sort(ours), np.sort(theirs)
    ahead = [
        np.searchsorted(a, a, "right") - np.searchsorted(b, a + slack, "right")
        for a, b in ((ours, theirs), (theirs, ours))
    ]
    return max(float(np.max(ahead)), 0) / len(ours)


def _both(name: str, theirs: Callable[..., Transform], extra: Spec, **keys: Any) -> tuple[Spec, Transform]:
    return {name: keys}, theirs(**keys, **extra)


def _cases() -> Iterator[tuple[Spec, Transform]]:
    smooth = {"interpolation": BILINEAR}
    for key, spread in (("brightness", 1.2), ("contrast", 0.4), ("saturation", [0.2, 1.1]), ("hue", 0.3)):
        yield _both("color_jitter", v2.ColorJitter, {}, **{key: spread})
    yield _both("color_jitter", v2.ColorJitter, {}, brightness=0.9, contrast=0.9, saturation=0.9, hue=0.2)
    yield {"color_jitter": {"p": 0.8, "contrast": 0.5}}, v2.RandomApply([v2.ColorJitter(contrast=0.5)], 0.8)
    yield _both("grayscale", v2.RandomGrayscale, {}, p=0.2)
    yield _both("solarize", v2.RandomSolarize, {}, threshold=128, p=0.3)
    yield _both("gaussian_blur", v2.GaussianBlur, {}, kernel_size=9)
    for keys in ({"degrees": 40}, {"translate": [0.1, 0.4]}, {"scale": [0.4, 1.2]}, {"shear": 30}):
        yield _both("random_affine", v2.RandomAffine, smooth, **{"degrees": 0, **keys})
    yield _both("random_affine", v2.RandomAffine, smooth, degrees=[0, 20], shear=[0, 9, -30, 0])
    yield _both("rand_augment", v2.RandAugment, smooth)
    yield _both("rand_augment", v2.RandAugment, smooth, num_ops=1, magnitude=20)
    yield _both("trivial_augment", v2.TrivialAugmentWide, smooth)
    yield _both("random_erasing", v2.RandomErasing, {})
    yield _both("random_erasing", v2.RandomErasing, {}, p=1, scale=[0.3, 0.9], ratio=[0.5, 4])
    yield {"scale_jitter": {"height": 40, "width": 40}}, v2.ScaleJitter((40, 40))
    sides = [24, 30, 45]
    resizes = v2.RandomChoice([v2.Resize(side, max_size=50) for side in sides])
    yield {"resize": {"short_side": sides, "max_size": 50}}, resizes


def compare(session: Session, folder: Path) -> None:
    """Writes its image to a new folder that the server can read."""
    folder.mkdir()
    path = folder / "picture.png"
    Image.fromarray(_picture()).save(path)
    image = torch.from_numpy(_picture()).permute(2, 0, 1).contiguous()
    torch.manual_seed(0)
    for keys, transform in _cases():
        with session.ledger.check(f"torchvision: draws of {next(iter(keys))}", str(keys), _DISTANCE) as check:
            ours = [_statistics(drawn.numpy()) for drawn in served(session, path, [keys], _DRAWS)]
            theirs = [_statistics(transform(image).numpy()) for _ in range(_DRAWS)]
            for name in theirs[0]:
                samples = (np.array([row[name] for row in rows]) for rows in (ours, theirs))
                check.compare(_distance(*samples), 0, name)

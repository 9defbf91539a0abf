"""The recipes in Albumentations and OpenCV, with one thread in each worker.

Its resize has no antialiasing, and its blur a kernel only as wide as the sigma needs. It has no
RandAugment, so that is put together from its own steps, which warp with nearest sampling.
"""

import os
import random
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # Or importing it asks the internet for its latest version.

import albumentations as steps
import cv2
import numpy as np
import torch

from ..model import Trial
from ..tasks import recipes
from ..tasks.images import MEAN, RATIO, STD
from .pytorch import Sample
from .workers import Augment, batches

cv2.setNumThreads(0)

_TABLES = ((np.arange(256) / 255 - np.array(MEAN)[:, None]) / np.array(STD)[:, None]).astype(np.float32)


def _normalize(image: Any) -> Any:
    """Faster than its Normalize and a transposition."""
    planes = np.empty((3, *image.shape[:2]), np.float32)
    for plane, levels, table in zip(planes, cv2.split(image), _TABLES, strict=True):
        cv2.LUT(levels, table, plane)
    return torch.from_numpy(planes)


def _decode(path: str) -> Any:
    return cv2.imread(path, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)


def _crop_and_flip(view: recipes.View) -> list[Any]:
    return [steps.RandomResizedCrop((view.side, view.side), view.scale, RATIO), steps.HorizontalFlip()]


def _distort() -> list[Any]:
    return [
        steps.ColorJitter(**recipes.JITTER, p=recipes.JITTER_P),
        steps.ToGray(p=recipes.GREY_P),
        steps.GaussianBlur(0, recipes.SIGMA, p=recipes.BLUR_P),
    ]


def _rand_augment() -> list[Any]:
    """At torchvision's magnitude of 9."""
    still = {"x": (0, 0), "y": (0, 0)}
    warps: list[dict[str, Any]] = [{"shear": {**still, axis: (-5, 5)}} for axis in still]
    warps += [{"translate_percent": {**still, axis: (-0.14, 0.14)}} for axis in still]
    operations = [
        steps.NoOp(),
        *(steps.Affine(**keys, interpolation=cv2.INTER_NEAREST) for keys in [*warps, {"rotate": (-9, 9)}]),
        steps.RandomBrightnessContrast(0.27, 0),
        steps.RandomBrightnessContrast(0, 0.27),
        steps.ColorJitter(0, 0, 0.27, 0),
        steps.Sharpen((0.27, 0.27)),
        steps.Posterize(7),
        steps.Solarize((0.7, 0.7)),
        steps.AutoContrast(),
        steps.Equalize(),
    ]
    for operation in operations:
        operation.p = 1
    mean = tuple(round(255 * share) for share in MEAN)
    return [steps.SomeOf(operations, 2, replace=True), steps.Erasing(fill=mean, p=recipes.ERASING_P)]


def _detect(path: str) -> Sample:
    image, flipped = _decode(path), random.random() < 0.5
    height, width = image.shape[:2]
    scale = min(
        random.choice(recipes.SHORT_SIDES) / min(height, width), recipes.MAX_SIZE / max(height, width)
    )
    image = cv2.resize(
        cv2.flip(image, 1) if flipped else image, (round(width * scale), round(height * scale))
    )
    return {"image": _normalize(image), "flipped": flipped}


def _augment(task: recipes.Recipe) -> Augment:
    if isinstance(task, recipes.Detection):
        return _detect
    lists = {"image": _crop_and_flip(recipes.View())}
    if isinstance(task, recipes.RandAugment):
        lists["image"] += _rand_augment()
    if isinstance(task, recipes.Views):
        lists = {name: _crop_and_flip(view) + _distort() for name, view in task.named.items()}
    chains = {name: steps.Compose(chain) for name, chain in lists.items()}

    def augment(path: str) -> Sample:
        image = _decode(path)
        return {name: _normalize(chain(image=image)["image"]) for name, chain in chains.items()}

    return augment


def data_loader(trial: Trial, cleanup: ExitStack, workers: int) -> Iterator[Any]:
    return batches(trial, _augment, workers)

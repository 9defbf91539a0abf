"""The recipes in torchvision's v2, on uint8 tensors until the end.

Its RandAugment keeps its default of nearest sampling, which is less work than Batchwell's bilinear.
"""

import random
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import torch
from torchvision import io
from torchvision.transforms import v2

from ..model import Trial
from ..tasks import recipes
from ..tasks.images import MEAN, RATIO, STD
from .pytorch import Sample
from .workers import Augment, batches

_SCALE = 1 / (255 * torch.tensor(STD))[:, None, None]
_OFFSET = -(torch.tensor(MEAN) / torch.tensor(STD))[:, None, None]


def _normalize(image: Any) -> Any:
    return image.contiguous().float().mul_(_SCALE).add_(_OFFSET)


def _decode(path: str) -> Any:
    return io.decode_image(io.read_file(path), io.ImageReadMode.RGB)


def _crop_and_flip(view: recipes.View) -> list[Any]:
    # The steps after the resize are faster on planes.
    crop = v2.RandomResizedCrop(view.side, view.scale, RATIO)
    return [crop, torch.Tensor.contiguous, v2.RandomHorizontalFlip()]


def _distort(view: recipes.View) -> list[Any]:
    return [
        v2.RandomApply([v2.ColorJitter(**recipes.JITTER)], recipes.JITTER_P),
        v2.RandomGrayscale(recipes.GREY_P),
        v2.RandomApply([v2.GaussianBlur(view.kernel, recipes.SIGMA)], recipes.BLUR_P),
    ]


def _detect(path: str) -> Sample:
    side, flipped = random.choice(recipes.SHORT_SIDES), random.random() < 0.5
    image = _decode(path)
    image = v2.functional.resize(image.flip(-1) if flipped else image, [side], max_size=recipes.MAX_SIZE)
    return {"image": _normalize(image), "flipped": flipped}


def _augment(task: recipes.Recipe) -> Augment:
    if isinstance(task, recipes.Detection):
        return _detect
    steps = {"image": [*_crop_and_flip(recipes.View()), _normalize]}
    if isinstance(task, recipes.RandAugment):
        steps["image"][-1:] = [
            v2.RandAugment(),
            _normalize,
            v2.RandomErasing(recipes.ERASING_P, inplace=True),
        ]
    if isinstance(task, recipes.Views):
        steps = {name: [*_crop_and_flip(v), *_distort(v), _normalize] for name, v in task.named.items()}
    chains = {name: v2.Compose(chain) for name, chain in steps.items()}

    def augment(path: str) -> Sample:
        image = _decode(path)
        return {name: chain(image) for name, chain in chains.items()}

    return augment


def data_loader(trial: Trial, cleanup: ExitStack, workers: int) -> Iterator[Any]:
    return batches(trial, _augment, workers)

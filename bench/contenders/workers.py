"""A recipe in the persistent workers of PyTorch's DataLoader, from a file for each photo.

Batches are put together in shared memory, with one copy of each image.
"""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils import data

from ..model import Trial
from ..tasks.images import boxes_of
from ..tasks.photos import pool
from ..tasks.recipes import Detection, Recipe
from .pytorch import Sample, order

Augment = Callable[[str], Sample]
"""From a photo's path to its chw tensors by name, and for detection whether it is `flipped`."""


class _Samples:
    def __init__(self, trial: Trial, task: Recipe, augment: Augment) -> None:
        self._task, self._augment = task, augment
        self._paths = [str(path) for path in pool(trial.root, task.kind)]
        self._boxes = [boxes_of(label) for label in range(len(self._paths))]

    def __len__(self) -> int:
        return self._task.records

    def __getitem__(self, record: int) -> Sample:
        label = record % len(self._paths)
        sample = {**self._augment(self._paths[label]), "label": label}
        if self._task.boxes:
            boxes = self._boxes[label].copy()
            if sample.pop("flipped"):
                boxes[:, [0, 2]] = 1 - boxes[:, [2, 0]]
            sample["boxes"] = torch.from_numpy(boxes)
        return sample


def _collate_padded(samples: list[Sample]) -> Sample:
    height, width = (max(sample["image"].shape[axis] for sample in samples) for axis in (1, 2))
    # New shared memory is all zeros.
    storage = torch.UntypedStorage._new_shared(len(samples) * 3 * height * width * 4)
    images = torch.empty(0).set_(storage).view(len(samples), 3, height, width)
    for padded, sample in zip(images, samples, strict=True):
        padded[:, : sample["image"].shape[1], : sample["image"].shape[2]] = sample["image"]
    return {
        "image": images,
        "label": torch.tensor([sample["label"] for sample in samples]),
        "boxes": torch.nn.utils.rnn.pad_sequence([sample["boxes"] for sample in samples], True),
    }


def batches(trial: Trial, augment_of: Callable[[Recipe], Augment], workers: int) -> Iterator[Any]:
    task = trial.workload.task
    assert isinstance(task, Recipe)
    yield from data.DataLoader(
        _Samples(trial, task, augment_of(task)),
        task.batch,
        sampler=order(task),
        num_workers=workers,
        collate_fn=_collate_padded if isinstance(task, Detection) else None,
        persistent_workers=True,
    )

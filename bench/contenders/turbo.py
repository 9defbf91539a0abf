"""TurboLoader's fused crop, flip and normalization, from a tar that is written before the clock starts."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
import turboloader

from ..files import write_tar
from ..model import Trial
from ..tasks.images import SIDE
from ..tasks.photos import pool


def data_loader(trial: Trial, cleanup: ExitStack, workers: int, antialias: bool) -> Iterator[Any]:
    task, photos = trial.workload.task, pool(trial.root, "photo")
    labels = np.arange(task.records) % len(photos)
    path = trial.root / f"turbo-{task.records}.tar"
    if not path.exists():
        write_tar(path, ((f"{n:06}.jpg", photos[label].read_bytes()) for n, label in enumerate(labels)))
    loader = turboloader.DataLoader(
        str(path),
        batch_size=task.batch,
        num_workers=workers,
        shuffle=task.shuffle,
        transform=turboloader.ImageNetNormalize(),
        image_size=SIDE,
        output_format="pytorch",
        antialias=antialias,
        train_aug=True,
    )
    return _epochs(loader, labels)


def _epochs(loader: Any, labels: Any) -> Iterator[Any]:
    for epoch in itertools.count():
        loader.set_epoch(epoch)
        for images, about in loader:
            yield {"image": images, "label": labels[about["indices"]]}

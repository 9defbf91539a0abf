"""PyTorch's DataLoader with torchvision's v2 transforms, on uint8 channels-last tensors as its guide advises.

It reads no TFRecords, so it gets a file for each photo and its labels and boxes in memory. Its
persistent workers never meet the end of an epoch.
"""

import itertools
import tarfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import torch
from torch.utils import data
from torchvision import io
from torchvision.transforms import InterpolationMode, v2

from ..model import Trial
from ..tasks import Images
from ..tasks.common import shard_paths
from ..tasks.images import MEAN, RATIO, SCALE, SIDE, STD, boxes_of
from ..tasks.photos import pool

warnings.filterwarnings("ignore", "This DataLoader will create")

Sample = dict[str, Any]


class Photos:
    """A sample for each record number."""

    def __init__(self, trial: Trial) -> None:
        assert isinstance(trial.workload.task, Images)
        self.task = task = trial.workload.task
        self._paths = [str(path) for path in pool(trial.root, task.kind)]
        self._boxes = [torch.from_numpy(boxes_of(label)) for label in range(len(self._paths))]
        self._mode = io.ImageReadMode.GRAY if task.channels == 1 else io.ImageReadMode.RGB
        interpolation = InterpolationMode(task.filter)
        if task.augment:
            crop = v2.RandomResizedCrop(SIDE, SCALE, RATIO, interpolation)
            self._transform = v2.Compose([crop, v2.RandomHorizontalFlip()])
        else:
            self._transform = v2.Resize((SIDE, SIDE), interpolation)

    def __len__(self) -> int:
        return self.task.records

    def __getitem__(self, record: int) -> Sample:
        label = record % len(self._paths)
        return self.sample(io.read_file(self._paths[label]), label)

    def sample(self, encoded: Any, label: int) -> Sample:
        image = self._transform(io.decode_image(encoded, self._mode))
        if self.task.dtype != "uint8":
            scaled = v2.functional.to_dtype(image.contiguous(), getattr(torch, self.task.dtype), scale=True)
            image = v2.functional.normalize(scaled, MEAN, STD, inplace=True)
        sample = {"image": image.permute(1, 2, 0) if self.task.layout == "hwc" else image, "label": label}
        return {**sample, "boxes": self._boxes[label]} if self.task.boxes else sample


def collate(samples: list[Sample]) -> Sample:
    batch = {name: data.default_collate([sample[name] for sample in samples]) for name in ("image", "label")}
    if "boxes" in samples[0]:
        batch["boxes"] = torch.nn.utils.rnn.pad_sequence([sample["boxes"] for sample in samples], True)
    return batch


class _TarShards(data.IterableDataset):  # type: ignore[misc]
    def __init__(self, photos: Photos, paths: list[str]) -> None:
        self._photos, self._paths = photos, paths

    def __iter__(self) -> Iterator[Sample]:
        worker = data.get_worker_info()
        for path in itertools.islice(itertools.cycle(self._paths), worker.id, None, worker.num_workers):
            with tarfile.open(path) as shard:
                contents = (file.read() for member in shard if (file := shard.extractfile(member)))
                for image, label in zip(contents, contents, strict=True):
                    yield self._photos.sample(torch.frombuffer(image, dtype=torch.uint8), int(label))


def order(task: Images) -> Iterator[int]:
    while True:
        yield from torch.randperm(task.records).tolist() if task.shuffle else range(task.records)


def data_loader(trial: Trial, cleanup: ExitStack, workers: int) -> Iterator[Any]:
    photos = Photos(trial)
    from_tar = photos.task.source == "tar"
    yield from data.DataLoader(
        _TarShards(photos, shard_paths(trial.folder)) if from_tar else photos,
        photos.task.batch,
        sampler=None if from_tar else order(photos.task),
        num_workers=workers,
        collate_fn=collate,
        persistent_workers=True,
    )

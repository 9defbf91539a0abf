"""Whole training recipes, from photos to normalized float32 chw."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .common import Arrays, expect, expect_outputs
from .images import MEAN, RATIO, SCALE, SIDE, STD, Images, boxes_of

ERASING_P = 0.25
JITTER = {"brightness": 0.4, "contrast": 0.4, "saturation": 0.4, "hue": 0.1}
JITTER_P, GREY_P, BLUR_P = 0.8, 0.2, 0.5
SIGMA = (0.1, 2.0)
SHORT_SIDES, MAX_SIZE = tuple(range(480, 801, 32)), 1333


@dataclass(frozen=True)
class View:
    side: int = SIDE
    scale: tuple[float, float] = SCALE

    @property
    def kernel(self) -> int:
        """A tenth of the side, as in SimCLR."""
        return self.side // 10 | 1

    def crop_and_flip(self) -> list[dict[str, Any]]:
        crop = {"height": self.side, "width": self.side, "scale": self.scale, "ratio": RATIO}
        return [{"random_resized_crop": crop}, {"random_flip": {}}]


@dataclass(frozen=True)
class Recipe(Images):
    """A random resized crop and a flip. Each subclass does more, or something else."""

    shuffle: bool = True
    augment: bool = True
    dtype: str = "float32"
    layout: str = "chw"

    def _spec_of(self, transforms: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
        spec = super().spec()
        photo = spec["features"].pop("image")
        for name, steps in transforms.items():
            image = {**photo["image"], "transforms": steps}
            spec["features"][name] = {**photo, "from": "image", "image": image}
        return spec


@dataclass(frozen=True)
class RandAugment(Recipe):
    def spec(self) -> dict[str, Any]:
        more: list[dict[str, Any]] = [{"rand_augment": {}}, {"random_erasing": {"p": ERASING_P}}]
        return self._spec_of({"image": View().crop_and_flip() + more})

    def verify(self, batch: Arrays, root: Path) -> None:
        super().verify(batch, root)
        levels = _levels(batch["image"])
        erased = (np.abs(batch["image"]) < 0.02).all(1).mean((1, 2)) > 0.015
        expect(erased.any() and not erased.all(), "it is not erased at times")
        corners = levels[:, :, :: SIDE - 1, :: SIDE - 1]
        expect((corners.max(1) < 0.5).any((1, 2)).sum() > 3, "it is not warped")


@dataclass(frozen=True)
class Views(Recipe):
    views: tuple[View, ...] = (View(), View())

    @property
    def named(self) -> dict[str, View]:
        return {f"view{n}": view for n, view in enumerate(self.views)}

    def spec(self) -> dict[str, Any]:
        def steps(view: View) -> list[dict[str, Any]]:
            return [
                *view.crop_and_flip(),
                {"color_jitter": {"p": JITTER_P, **JITTER}},
                {"grayscale": {"p": GREY_P}},
                {"gaussian_blur": {"p": BLUR_P, "kernel_size": view.kernel, "sigma": SIGMA}},
            ]

        return self._spec_of({name: steps(view) for name, view in self.named.items()})

    def verify(self, batch: Arrays, root: Path) -> None:
        images = {name: (self.dtype, (self.batch, 3, v.side, v.side)) for name, v in self.named.items()}
        expect_outputs(batch, {**images, "label": ("int64", (self.batch,))})
        expect(not np.array_equal(batch["view0"], batch["view1"]), "its views are the same")
        grey = np.concatenate([np.ptp(_levels(batch[name]), axis=1).max((1, 2)) < 1.5 for name in images])
        expect(0 < grey.mean() < 0.6, "it is not grey at times")


@dataclass(frozen=True)
class Detection(Recipe):
    """DETR's multi-scale resize and a flip, padded to the batch's largest."""

    batch: int = 8
    boxes: bool = True

    def spec(self) -> dict[str, Any]:
        resize = {"resize": {"short_side": SHORT_SIDES, "max_size": MAX_SIZE}}
        return self._spec_of({"image": [resize, {"random_flip": {}}]})

    def verify(self, batch: Arrays, root: Path) -> None:
        outputs = {"image": (self.dtype, (self.batch, 3, -1, -1)), "label": ("int64", (self.batch,))}
        expect_outputs(batch, {**outputs, "boxes": ("float32", (self.batch, -1, 4))})
        _levels(batch["image"])
        sizes = [(int(image.any(1).sum()), int(image.any(0).sum())) for image in (batch["image"] != 0).any(1)]
        expect(all(min(size) in SHORT_SIDES or max(size) >= MAX_SIZE - 1 for size in sizes), "wrong sizes")
        expect(len({min(size) for size in sizes}) > 1, "it has one scale")
        for row, label in zip(batch["boxes"], batch["label"].tolist(), strict=True):
            boxes = boxes_of(label)
            flipped = boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [1, 0, 1, 0]
            expect(any(np.allclose(row[: len(b)], b, atol=1e-5) for b in (boxes, flipped)), "wrong boxes")


def _levels(images: NDArray[Any]) -> NDArray[Any]:
    """Undoes the normalization, which it checks."""
    levels: NDArray[Any] = (images * np.array(STD)[:, None, None] + np.array(MEAN)[:, None, None]) * 255
    expect(-0.5 < levels.min() < 100 and levels.max() < 255.5, "it is not normalized")
    return levels

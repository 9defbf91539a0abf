"""Boxes, keypoints and objects' masks against torchvision's v2, under transforms whose draws are pinned."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional

from .session import Session, Spec

_NEAREST = InterpolationMode.NEAREST_EXACT
_CASES: dict[str, tuple[Spec, Callable[[Any], Any]]] = {
    "resize": (
        {"resize": {"height": 64, "width": 128}},
        lambda value: functional.resize(value, [64, 128]) if value.is_floating_point() else _resized(value),
    ),
    "flip": ({"random_flip": {"p": 1}}, functional.horizontal_flip),
    "pad": ({"pad": {"padding": [1, 2, 3, 4]}}, lambda value: functional.pad(value, [1, 2, 3, 4])),
    "affine": (
        {"random_affine": {"degrees": [25, 25], "scale": [1.2, 1.2], "shear": [10, 10]}},
        lambda value: functional.affine(value, 25, [0, 0], 1.2, [10, 0]),
    ),
}


def _resized(masks: Any) -> Any:
    """torchvision resizes masks with a nearest that is half a pixel off its images, so they go as an image."""
    return functional.resize(tv_tensors.Image(masks), [64, 128], _NEAREST)


def _records(session: Session, path: Path, transforms: list[Spec]) -> list[dict[str, Any]]:
    follows = {"image": "image"}
    form = {"format": "xyxy", "normalized": False, "with": ["id", "masks", "keypoints"]}
    features = {
        "image": {"image": {"orientation": "upright", "transforms": transforms}},
        "id": {"dtype": "int64", "shape": [-1]},
        "boxes": {"shape": [-1, 4], "boxes": follows | form},
        "masks": {"from": "segmentation", "shape": [-1], "mask": follows},
        "keypoints": {"shape": [-1, 5, 3], "keypoints": follows},
    }
    return [record for batch in session.stream(path, features, mode="ragged") for record in batch.unpad()]


def compare(session: Session, path: Path) -> None:
    """`path` is the generated COCO file."""
    before = _records(session, path, [])
    for name, (transform, theirs) in _CASES.items():
        for source, ours in zip(before, _records(session, path, [transform]), strict=True):
            if len(ours["id"]):
                _compare(session, name, source, ours, theirs)


def _compare(session: Session, name: str, source: Spec, ours: Spec, theirs: Callable[[Any], Any]) -> None:
    kept = np.isin(source["id"], ours["id"])
    size = source["image"].shape[:2]
    with session.ledger.check("torchvision: boxes that follow", name, 1e-3) as check:
        boxes = theirs(tv_tensors.BoundingBoxes(source["boxes"], format="XYXY", canvas_size=size)).numpy()
        check.compare(ours["boxes"], boxes[kept], "boxes")
        check.compare((boxes[~kept, 2:] - boxes[~kept, :2]).prod(1).sum(), 0, "the area of those dropped")
    # torchvision flips a point about the last pixel's number, and a box about the image's width.
    with session.ledger.check("torchvision: keypoints that follow", name, 1.001) as check:
        points = tv_tensors.KeyPoints(source["keypoints"][kept, :, :2], canvas_size=size)
        visible = ours["keypoints"][..., 2] > 0
        check.compare(ours["keypoints"][visible, :2], theirs(points).numpy()[visible], "visible points")
    # A pixel's centre that lands on an edge may go either way.
    with session.ledger.check("torchvision: share of objects' masks that differs", name, 1e-3) as check:
        masks = theirs(tv_tensors.Mask(torch.tensor(source["masks"][kept]))).numpy()
        check.compare(np.mean(ours["masks"] != masks), 0, "masks")

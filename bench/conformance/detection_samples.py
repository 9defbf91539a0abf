"""Detection data with the corners of its formats: polygons that cross themselves or the edge, and turned photos."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pycocotools import mask as rle

_ORIENTATION = 0x0112


def write(folder: Path) -> None:
    random = np.random.default_rng(0)
    for name in ("annotations", "train", "yolo/images", "yolo/labels", "voc"):
        (folder / name).mkdir(parents=True)
    images = []
    annotations: list[dict[str, Any]] = []
    for n in range(40):
        width, height = random.integers(8, 120, 2).tolist()
        _photo(folder / "train" / f"{n}.jpg", width, height, turned=n % 4 == 1)
        images.append({"id": 1000 - 7 * n, "file_name": f"{n}.jpg", "width": width, "height": height})
        for _ in range(n % 8 * 6):
            annotations.append(_annotation(random, images[-1]) | {"id": len(annotations)})
    shuffled = [annotations[i] for i in random.permutation(len(annotations))]
    categories = [{"id": number, "name": f"class {number}"} for number in (90, 1, 7)]
    text = json.dumps({"annotations": shuffled, "images": images, "categories": categories}, indent=1)
    (folder / "annotations" / "instances_train.json").write_text(text)

    _photo(folder / "yolo/images/a.jpg", 30, 50, turned=True)
    (folder / "yolo/labels/a.txt").write_text("2 0.5 0.25 0.2 0.1\r\n0 0.95 0.5 0.3 1e-1\n")
    _photo(folder / "voc/a.jpg", 30, 50, turned=False)
    box = "<bndbox><xmin>1</xmin><ymin>2.5</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
    part = f"<part><name>head</name>{box}</part>"
    (folder / "voc/a.xml").write_text(
        f"<annotation><object><name>a &amp; b</name>{part}<difficult>1</difficult>{box}</object></annotation>"
    )


def _photo(path: Path, width: int, height: int, turned: bool) -> None:
    """The size is the upright one."""
    exif = Image.Exif()
    exif[_ORIENTATION] = 6 if turned else 1
    Image.new("RGB", (height, width) if turned else (width, height)).save(path, exif=exif)


def _annotation(random: np.random.Generator, image: dict[str, Any]) -> dict[str, Any]:
    size = np.array([image["width"], image["height"]])
    points = np.hstack([random.uniform(0, size, (5, 2)).round(2), random.integers(3, size=(5, 1))])
    return {
        "image_id": image["id"],
        "category_id": int(random.choice([90, 1, 7])),
        "bbox": random.uniform(0, np.tile(size, 2) * 0.6).round(2).tolist(),
        "area": random.uniform(1, 1e4),
        "iscrowd": int(random.integers(2)),
        "keypoints": points.ravel().tolist(),
        "segmentation": _segmentation(random, size),
    }


def _segmentation(random: np.random.Generator, size: Any) -> Any:
    width, height = size.tolist()
    kind = random.integers(8)
    if kind > 1:
        reach = random.choice([0, 0.2, 3])
        polygons = [
            random.uniform(-reach * size, (1 + reach) * size, (random.integers(3, 12), 2))
            for _ in range(random.integers(1, 4))
        ]
        return [polygon.round(random.choice([0, 1, 2, 9])).ravel().tolist() for polygon in polygons]
    ends = np.sort(random.integers(width * height + 1, size=random.integers(40)))
    runs = {"size": [height, width], "counts": np.diff([0, *ends, width * height]).tolist()}
    return runs if kind else runs | {"counts": rle.frPyObjects(runs, height, width)["counts"].decode()}

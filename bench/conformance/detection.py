"""COCO against pycocotools, VOC against ElementTree, and YOLO against numpy."""

import io
import json
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageOps
from pycocotools.coco import COCO

from .session import Session, Spec

# Boxes and points are served as float32.
_PIXELS = 1e-3
_IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")


def compare(session: Session, path: Path) -> bool:
    """False for a file of none of these formats."""
    judge = {".json": _coco, ".xml": _voc, ".txt": _text}.get(path.suffix.lower())
    return judge is not None and judge(session, path)


def _corners(boxes: Any, size: tuple[int, int]) -> Any:
    return np.clip(np.reshape(boxes, (-1, 4)), 0, size * 2)


def _records(session: Session, path: Path, features: Spec) -> list[dict[str, Any]]:
    return [
        record for batch in session.stream(path, features, size=4, mode="ragged") for record in batch.unpad()
    ]


def _coco(session: Session, path: Path) -> bool:
    try:
        dataset = json.loads(path.read_bytes())
    except ValueError:
        return False
    if not isinstance(dataset, dict) or not {"images", "annotations", "categories"} <= dataset.keys():
        return False
    with redirect_stdout(io.StringIO()):
        coco = COCO(path)
    session.expect_records(path, len(dataset["images"]))
    with session.ledger.check("pycocotools: boxes, keypoints and fields", str(path), _PIXELS) as check:
        features = session.inferred(path)
        names = {category["name"]: category["id"] for category in dataset["categories"]}
        vocabulary = features["labels"]["vocabulary"]
        ids = vocabulary if isinstance(vocabulary, dict) else {name: n for n, name in enumerate(vocabulary)}
        check.compare(sorted(ids.items()), sorted(names.items()), "classes")
        shared = [key for key in ("id", "area", "iscrowd") if all(key in a for a in dataset["annotations"])]
        features |= {key: {"dtype": "float64", "shape": [-1]} for key in shared}
        if _all_have(coco, "keypoints"):
            features["keypoints"] = {"shape": [-1, -1, 3], "keypoints": {"image": "image"}}
        if _all_have(coco, "segmentation"):
            features["masks"] = {"from": "segmentation", "shape": [-1], "mask": {"image": "image"}}
        served = (r for batch in session.stream(path, features, size=4, mode="ragged") for r in batch.unpad())
        for record, image in zip(served, dataset["images"], strict=True):
            objects = coco.imgToAnns[image["id"]]
            boxes = [[x, y, x + w, y + h] for x, y, w, h in (a["bbox"] for a in objects)]
            what = f"image {image['id']}"
            check.compare(
                record["boxes"], _corners(boxes, (image["width"], image["height"])), f"{what}: boxes"
            )
            check.compare(record["labels"], [a["category_id"] for a in objects], f"{what}: labels")
            for key in shared:
                check.compare(record[key], [a[key] for a in objects], f"{what}: {key}")
            for points, a in zip(record.get("keypoints", []), objects, strict="keypoints" in record):
                check.compare(np.ravel(points), a["keypoints"], f"{what}: keypoints")
            with session.ledger.check("pycocotools: masks", str(path)) as pixels:
                for mask, a in zip(record.get("masks", []), objects, strict="masks" in record):
                    pixels.compare(mask, coco.annToMask(a), f"annotation {a['id']}")
    return True


def _all_have(coco: COCO, key: str) -> bool:
    return bool(coco.anns) and all(annotation.get(key) for annotation in coco.anns.values())


def _voc(session: Session, path: Path) -> bool:
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError:
        return False
    if root.tag != "annotation":
        return False
    objects = root.findall("object")
    with session.ledger.check("ElementTree: VOC", str(path), _PIXELS) as check:
        features: Spec = {"boxes": {"dtype": "float64", "shape": [-1, 4]}, "name": {}, "difficult": {}}
        (record,) = _records(session, path, features)
        sides = ("xmin", "ymin", "xmax", "ymax")
        boxes = [[float(one.findtext(f"bndbox/{side}", "")) for side in sides] for one in objects]
        check.compare(record["boxes"], np.reshape(boxes, (-1, 4)), "boxes")
        check.compare(list(record["name"]), [one.findtext("name", "").strip() for one in objects], "names")
        check.compare(record["difficult"], [one.findtext("difficult") == "1" for one in objects], "difficult")
    return True


def _text(session: Session, path: Path) -> bool:
    lines = [line for line in path.read_text(errors="replace").splitlines() if line.strip()]
    if "ImageSets" in path.parts or (lines and all(line.lower().endswith(_IMAGES) for line in lines)):
        session.expect_records(path, len(lines))
        return True
    folders = (path.parent, Path("/images".join(str(path.parent).rsplit("/labels", 1))))
    images = [
        file for folder in folders for suffix in _IMAGES if (file := folder / (path.stem + suffix)).exists()
    ]
    if not images or not lines or any(len(line.split()) != 5 for line in lines):
        return False
    with session.ledger.check("numpy: YOLO", str(path), _PIXELS) as check:
        (record,) = _records(session, images[0], session.inferred(images[0]))
        rows = np.loadtxt(lines, ndmin=2)
        size = ImageOps.exif_transpose(Image.open(images[0])).size
        centres, sides = rows[:, 1:3] * size, rows[:, 3:] * size
        check.compare(
            record["boxes"], _corners(np.hstack([centres - sides / 2, centres + sides / 2]), size), "boxes"
        )
        check.compare(record["labels"], rows[:, 0], "labels")
    return True

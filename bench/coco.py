"""What it costs to open a COCO file of the real size."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .capacity.probe import Row, first_batch, peak, row, seconds
from .server import serve

_IMAGES, _ANNOTATIONS, _SHAPES = 118_287, 860_001, 5_000
_FILE = "annotations/instances_train2017.json"
_SIZE = 4

# pycocotools is timed in a process of its own, without the collector that would slow its parsing.
_PYCOCOTOOLS = f"""
import gc, json, resource, sys, time
from pycocotools.coco import COCO
gc.disable()
began = time.perf_counter()
coco = COCO(sys.argv[1])
labels = [[a["category_id"] for a in coco.imgToAnns[i["id"]]] for i in coco.dataset["images"][:{_SIZE}]]
took = time.perf_counter() - began
print(json.dumps([took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, labels]))
"""


def _shape(random: np.random.Generator) -> str:
    """All of an annotation but its ids. As in COCO, one in a hundred is a crowd with run lengths."""
    crowd = random.random() < 0.01
    polygon = random.uniform(0, 480, 2 * random.integers(4, 35)).round(2).tolist()
    runs = {"counts": random.integers(400, size=700).tolist(), "size": [480, 640]}
    fields = {
        "segmentation": runs if crowd else [polygon],
        "area": random.uniform(1, 1e5),
        "iscrowd": int(crowd),
        "bbox": random.uniform(0, 240, 4).round(2).tolist(),
        "category_id": int(random.integers(1, 81)),
    }
    return json.dumps(fields)[:-1]


def _image(number: int) -> dict[str, Any]:
    name = f"{number:012}.jpg"
    url = f"http://images.example/train2017/{name}"
    details = {"license": 3, "coco_url": url, "date_captured": "2013-11-14 11:18:45", "flickr_url": url}
    return {"id": number, "file_name": name, "height": 480, "width": 640} | details


def _write(root: Path) -> None:
    random = np.random.default_rng(0)
    (root / "annotations").mkdir()
    (root / "train2017").mkdir()
    for number in range(_IMAGES):
        path = root / "train2017" / f"{number:012}.jpg"
        # File systems allow a file only so many names.
        if number % 10_000 == 0:
            Image.new("RGB", (640, 480)).save(original := path)
        else:
            path.hardlink_to(original)
    shapes = [_shape(random) for _ in range(_SHAPES)]
    categories = [{"id": number, "name": f"class {number}"} for number in range(1, 81)]
    head = json.dumps({"images": list(map(_image, range(_IMAGES))), "categories": categories})
    with (root / _FILE).open("w") as file:
        file.write(head[:-1] + ', "annotations": [')
        for number, image in enumerate(random.integers(_IMAGES, size=_ANNOTATIONS).tolist()):
            file.write(
                f'{", " if number else ""}{shapes[number % _SHAPES]}, "image_id": {image}, "id": {number}}}'
            )
        file.write("]}")


def _open(root: Path, labels: list[list[int]]) -> tuple[float, str]:
    spec = {"files": _FILE, "batch": {"size": _SIZE, "mode": "ragged"}}
    with serve("--data", root, "--memory-limit", "1GiB", "--state-dir", root / ".state") as server:
        took = seconds(lambda: server.post("/v1/batches?limit=1&format=msgpack", spec).read())
        memory = peak(server)
        batch = first_batch(server, spec | {"features": {"labels": {}}})
    if batch["features"]["labels"]["data"] != [label for image in labels for label in image]:
        raise ValueError("the first batch's labels are not those of pycocotools")
    return took, memory


def coco_start(root: Path, seconds: float) -> list[Row]:
    """The first batch of a COCO file of the real size, under --memory-limit 1GiB"""
    with tempfile.TemporaryDirectory(prefix="coco-", dir=root) as name:
        folder = Path(name)
        _write(folder)
        case = f"{(folder / _FILE).stat().st_size / 1e6:.0f} MB, {_ANNOTATIONS:,} annotations"
        printed = subprocess.check_output([sys.executable, "-c", _PYCOCOTOOLS, folder / _FILE], text=True)
        theirs, peak_kib, labels = json.loads(printed.splitlines()[-1])
        rows = [row(case, "pycocotools", f"{theirs:.2f} s, {peak_kib >> 10} MiB")]
        for measure in ("Batchwell", "Batchwell after a restart"):
            took, memory = _open(folder, labels)
            rows.append(row(case, measure, f"{took:.2f} s, {memory}, {theirs / took:.1f} times as fast"))
    return rows

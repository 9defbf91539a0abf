"""The recipes in DALI's CPU pipeline. Its hue and saturation are one linear map, which is less work."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from nvidia.dali import fn, pipeline_def, types
from nvidia.dali.auto_aug import rand_augment

from ..model import Trial
from ..tasks import recipes
from ..tasks.common import shard_paths
from ..tasks.images import MEAN, RATIO, SCALE, SIDE, STD
from .dali import RESIZE, index, read


def _normalize(image: Any, flip: Any) -> Any:
    mean, std = ([255 * share for share in shares] for shares in (MEAN, STD))
    return fn.crop_mirror_normalize(image, mean=mean, std=std, mirror=flip, output_layout="CHW")


def _at_times(chance: float) -> Any:
    return fn.random.coin_flip(probability=chance, dtype=types.BOOL)


def _crop(encoded: Any, augments: bool) -> Any:
    image = fn.decoders.image_random_crop(
        encoded, random_area=SCALE, random_aspect_ratio=RATIO, use_fast_idct=True
    )
    image = fn.resize(image, size=(SIDE, SIDE), **RESIZE)
    if augments:
        image = rand_augment.rand_augment(image, n=2, m=9, shape=(SIDE, SIDE), fill_value=0)
        if _at_times(recipes.ERASING_P):
            corner, sides = (fn.random.uniform(range=r, shape=2) for r in ((0, 0.5), (0.2, 0.6)))
            mean = [255 * share for share in MEAN]
            image = fn.erase(image, anchor=corner, shape=sides, normalized=True, fill_value=mean)
    return _normalize(image, fn.random.coin_flip())


def _view(photo: Any, view: recipes.View) -> Any:
    image = fn.random_resized_crop(
        photo, size=view.side, random_area=view.scale, random_aspect_ratio=RATIO, **RESIZE
    )
    if _at_times(recipes.JITTER_P):
        keys = {key: fn.random.uniform(range=(1 - by, 1 + by)) for key, by in recipes.JITTER.items()}
        keys["hue"] = (keys["hue"] - 1) * 360
        image = fn.color_twist(image, **keys)
    if _at_times(recipes.GREY_P):
        image = fn.saturation(image, saturation=0)
    if _at_times(recipes.BLUR_P):
        image = fn.gaussian_blur(image, sigma=fn.random.uniform(range=recipes.SIGMA))
    return _normalize(image, fn.random.coin_flip())


def _detect(encoded: Any, boxes: Any) -> dict[str, Any]:
    side, flip = fn.random.uniform(values=recipes.SHORT_SIDES), fn.random.coin_flip()
    photo = fn.decoders.image(encoded, use_fast_idct=True)
    image = fn.resize(photo, resize_shorter=side, max_size=recipes.MAX_SIZE, **RESIZE)
    boxes = fn.bb_flip(boxes, ltrb=True, horizontal=flip)
    return {"image": fn.pad(_normalize(image, flip)), "boxes": fn.pad(boxes, axes=[0])}


def _outputs(task: recipes.Recipe, record: dict[str, Any]) -> dict[str, Any]:
    outputs = {"label": record["label"]}
    if isinstance(task, recipes.Detection):
        return outputs | _detect(record["image"], record["boxes"])
    if isinstance(task, recipes.Views):
        photo = fn.decoders.image(record["image"], use_fast_idct=True)
        return outputs | {name: _view(photo, view) for name, view in task.named.items()}
    return outputs | {"image": _crop(record["image"], isinstance(task, recipes.RandAugment))}


def pipeline(trial: Trial, cleanup: ExitStack, threads: int) -> Iterator[Any]:
    task = trial.workload.task
    assert isinstance(task, recipes.Recipe)
    files = shard_paths(trial.folder)
    indexes = [index(file) for file in files]
    names: list[str] = []

    def graph() -> tuple[Any, ...]:
        outputs = _outputs(task, read(task, files, indexes))
        names.extend(outputs)
        return tuple(outputs.values())

    define = pipeline_def(graph, enable_conditionals=True)
    return _batches(define(batch_size=task.batch, num_threads=threads, device_id=None, seed=0), names)


def _batches(graph: Any, names: list[str]) -> Iterator[Any]:
    while True:
        yield dict(zip(names, graph.run(), strict=True))

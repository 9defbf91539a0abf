"""Each transform, with its draw pinned, against torchvision's v2 on uint8 tensors."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision.transforms import InterpolationMode, v2
from torchvision.transforms.v2 import functional

from bench.files import photo

from .ledger import difference
from .session import Session, Spec

BILINEAR = InterpolationMode.BILINEAR
_WARPS = ("ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate")
_SIZES = ((131, 97), (64, 160))

Transform = Callable[[Any], Any]


@dataclass(frozen=True)
class Case:
    keys: Spec
    theirs: Transform
    tolerance: int = 1
    title: str = ""


def _jitter(key: str, value: float, tolerance: int) -> Case:
    pinned: Spec = {key: [value, value]}
    return Case({"color_jitter": pinned}, v2.ColorJitter(**pinned), tolerance, f", {key}")


def _affine(**keys: Any) -> Case:
    return Case({"random_affine": keys}, v2.RandomAffine(**keys, interpolation=BILINEAR), 2)


def _cases(channels: int) -> Iterator[Case]:
    colour = [10, 120, 250][:channels]
    for factor in (0, 0.4, 0.93, 1.7, 3):
        yield _jitter("brightness", factor, 1)
        yield _jitter("contrast", factor, 1)
        yield _jitter("saturation", factor, 2)
    for turn in (-0.5, -0.21, -0.003, 0.1, 0.5):
        yield _jitter("hue", turn, 3)
    yield Case({"grayscale": {}}, v2.Grayscale(channels))
    for threshold in (0, 99.5, 128, 255):
        yield Case({"solarize": {"threshold": threshold}}, v2.RandomSolarize(threshold, p=1))
    for size, sigma in ((1, 1), (3, 0.1), (3, 5), (23, 0.7), (23, 2), ([9, 3], 1.5), (101, 30)):
        keys: Spec = {"kernel_size": size, "sigma": sigma}
        yield Case({"gaussian_blur": keys}, v2.GaussianBlur(**keys), 2)
    yield _affine(degrees=[17, 17])
    yield _affine(degrees=[90, 90], fill=200)
    yield _affine(degrees=[-140, -140], scale=[0.6, 0.6], shear=[20, 20], fill=colour)
    yield _affine(degrees=[5, 5], scale=[2.3, 2.3], shear=[-10, -10, 35, 35])
    for padding in (3, [2, 5], [1, 0, 7, 4]):
        yield Case({"pad": {"padding": padding, "fill": colour}}, v2.Pad(padding, colour))
    for side, most in ((40, 41), (80, 107), (80, 133), (200, 333)):
        yield Case({"resize": {"short_side": [side], "max_size": most}}, v2.Resize(side, max_size=most), 2)
    for scale in (0.1, 0.77, 1, 2):
        keys = {"height": 100, "width": 100, "scale_range": [scale, scale]}
        yield Case({"scale_jitter": keys}, v2.ScaleJitter((100, 100), (scale, scale)), 2)


def served(session: Session, path: Path, transforms: list[Spec], draws: int = 1, **image: Any) -> list[Any]:
    """Draws of one image, as chw tensors."""
    manifest = path.with_name(f"{path.stem}-{draws}.csv")
    if not manifest.exists():
        manifest.write_text("image,label\n" + f"{path.name},0\n" * draws)
    dtype = image.pop("dtype", "uint8")
    options = {"dir": str(path.parent), "transforms": transforms, "layout": "chw", **image}
    (batch,) = session.stream(manifest, {"image": {"dtype": dtype, "image": options}}, size=draws)
    return [torch.from_numpy(np.array(record["image"])) for record in batch.unpad()]


def _outcomes(policy: Any, image: Any, bins: range) -> dict[tuple[str, float], Any]:
    """All that one operation of a torchvision policy can make of the image."""
    made = {}
    for name, (magnitudes_of, signed) in policy._AUGMENTATION_SPACE.items():
        magnitudes = magnitudes_of(policy.num_magnitude_bins, *image.shape[-2:])
        for n, sign in itertools.product(bins, (1, -1) if signed else (1,)):
            magnitude = 0.0 if magnitudes is None else sign * float(magnitudes[n])
            made[name, magnitude] = policy._apply_image_or_video_transform(
                image, name, magnitude, policy.interpolation, policy._fill
            )
    return made


def _closest(ours: Any, made: dict[tuple[str, float], Any]) -> tuple[str, float]:
    return min(made, key=lambda key: int((made[key].short() - ours).abs().sum()))


def _compare_policies(session: Session, path: Path, image: Any) -> None:
    policies: list[tuple[Spec, Any, range]] = [
        ({"trivial_augment": {}}, v2.TrivialAugmentWide(interpolation=BILINEAR), range(31))
    ]
    for magnitude, fill in ((9, None), (16, 128), (30, None)):
        keys = {"num_ops": 1, "magnitude": magnitude, "fill": fill}
        policy = v2.RandAugment(interpolation=BILINEAR, fill=fill)
        policies.append(({"rand_augment": keys}, policy, range(magnitude, magnitude + 1)))
    for keys, policy, bins in policies:
        made = _outcomes(policy, image, bins)
        for ours in served(session, path, [keys], 64, channels=len(image)):
            name, strength = _closest(ours, made)
            tolerance = 2 if name in (*_WARPS, "Color") else 1
            with session.ledger.check(f"torchvision: policies, {name}", path.name, tolerance) as check:
                check.compare(ours, made[name, strength], f"{keys} at {strength}")


def _compare_nearest(session: Session, path: Path, image: Any) -> None:
    """A centre that falls between two pixels may go either way, so this counts the pixels that differ."""
    keys: Spec = {"degrees": [23, 23], "shear": [7, 7], "fill": 9}
    with session.ledger.check("torchvision: random_affine, nearest, % of pixels", path.name, 0.1) as check:
        (ours,) = served(session, path, [{"random_affine": keys}], channels=len(image), filter="nearest")
        check.compare(100 * float((ours != v2.RandomAffine(**keys)(image)).any(0).float().mean()), 0, "share")


def _compare_erasing(session: Session, path: Path, image: Any) -> None:
    value = [7.0, -8.0, 9.5][: len(image)]
    options: Spec = {"channels": len(image), "dtype": "float32", "mean": 0.4, "std": 0.3}
    erasing = {"random_erasing": {"p": 1, "scale": [0.1, 0.2], "ratio": [1, 2], "value": value}}
    with session.ledger.check("torchvision: random_erasing, after mean and std", path.name, 1e-6) as check:
        (ours,) = served(session, path, [erasing], **options)
        rows, columns = np.nonzero(ours[0].numpy() == value[0])
        area = (int(rows.min()), int(columns.min()), int(np.ptp(rows)) + 1, int(np.ptp(columns)) + 1)
        normalized = functional.normalize(image / 255, [0.4], [0.3])
        theirs = functional.erase(normalized, *area, torch.tensor(value)[:, None, None])
        check.compare(ours, theirs, "pixels")


def _compare_order(session: Session, path: Path, image: Any) -> None:
    """Hue is left out, since the steps after it would widen the level by which it may differ."""
    factors = {"brightness": 1.3, "contrast": 0.7, "saturation": 1.2}
    orders = []
    for keys in itertools.permutations(factors):
        orders.append(v2.Compose([_jitter(key, factors[key], 0).theirs for key in keys])(image))
    jitter = {"color_jitter": {key: [factor, factor] for key, factor in factors.items()}}
    with session.ledger.check("torchvision: color_jitter, three steps in any order", path.name, 3) as check:
        for ours in served(session, path, [jitter], 12, channels=len(image)):
            check.compare(min(difference(ours, theirs) for theirs in orders), 0, "the closest order")


def compare(session: Session, folder: Path) -> None:
    """Writes its images to a new folder that the server can read."""
    folder.mkdir()
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*_SIZES[1][::-1], 3), np.uint8))
    pictures = {"photo": photo(1, *_SIZES[0]), "noise": noise, "grey": photo(2, *_SIZES[0]).convert("L")}
    for name, picture in pictures.items():
        path = folder / f"{name}.png"
        picture.save(path)
        image = functional.pil_to_tensor(picture)
        for case in _cases(len(image)):
            title = f"torchvision: {next(iter(case.keys))}{case.title}"
            with session.ledger.check(title, path.name, case.tolerance) as check:
                (ours,) = served(session, path, [case.keys], channels=len(image))
                check.compare(ours, case.theirs(image), str(case.keys))
        for comparison in (_compare_policies, _compare_nearest, _compare_erasing, _compare_order):
            comparison(session, path, image)

"""The rows on decoding and transforming images."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from PIL import Image

from bench.files import encode, photo

from .page import Rows, Trial, keras_features

rows = Rows()
# No two pixels are alike, and none is black.
_GRID = np.arange(1, 145, dtype=np.uint8).reshape(12, 12, 1)


def _stored(trial: Trial, pixels: Any, copies: int = 1) -> str:
    content = tf.io.encode_png(pixels).numpy()
    return trial.examples([{"x": [content]}] * copies)


def _transformed(trial: Trial, files: str, **transform: Any) -> Any:
    spec = {"files": files, "features": {"x": {"image": {"channels": 1, "transforms": [transform]}}}}
    return np.concatenate([batch["x"] for batch in trial.batches(spec)])


def _square(side: int) -> dict[str, int]:
    return {"height": side, "width": side}


@rows.add("`image_dataset_from_directory`")
def _folder(trial: Trial) -> None:
    for n in range(12):
        trial.write(f"train/{'cab'[n % 3]}/{n}.png", encode(photo(n, 300, 40), "PNG"))
    folder = str(trial.folder / "train")
    images, labels = next(
        iter(keras.utils.image_dataset_from_directory(folder, shuffle=False, verbose=False))
    )
    (plain,) = trial.batches({"files": folder})
    trial.same(plain["label"], labels, "labels")
    trial.same(
        [str(plain["image"].dtype), str(plain["image"].shape)], ["uint8", "(12, 40, 300, 3)"], "our images"
    )
    (alike,) = trial.batches({"files": folder, "features": keras_features()})
    trial.same(alike["image"], images, "the page's spec", within=1)
    _, shuffled = next(iter(keras.utils.image_dataset_from_directory(folder, seed=0, verbose=False)))
    trial.holds(list(shuffled.numpy()) != list(labels.numpy()), "Keras shuffles")


@rows.add("`decode_image`, `decode_jpeg`")
def _decode(trial: Trial) -> None:
    jpeg = encode(photo(0, 64, 48), "JPEG")
    grey = tf.io.encode_png(_GRID).numpy()
    frames = [Image.new("RGB", (4, 4), colour) for colour in ("red", "blue")]
    gif = encode(frames[0], "GIF", save_all=True, append_images=frames[1:])
    files = trial.examples([{"jpeg": [jpeg], "grey": [grey], "gif": [gif]}])
    ours = {key: trial.values(files, {"from": key, "image": {}})[0] for key in ("jpeg", "grey", "gif")}
    trial.same(ours["jpeg"], tf.io.decode_jpeg(jpeg, dct_method="INTEGER_ACCURATE"), "a JPEG")
    trial.holds((ours["jpeg"] != tf.io.decode_jpeg(jpeg).numpy()).any(), "the default DCT differs")
    trial.same(ours["grey"], tf.io.decode_image(grey, channels=3), "a grey image")
    trial.same(
        trial.values(files, {"from": "grey", "image": {"channels": 1}})[0], tf.io.decode_image(grey), "grey"
    )
    trial.same(ours["gif"], tf.io.decode_image(gif)[0], "a GIF")


@rows.add("`read_file` and then `decode_image`")
def _named(trial: Trial) -> None:
    image = trial.write("images/a.png", encode(photo(0, 9, 7), "PNG"))
    ours = trial.values(trial.examples([{"x": [b"a.png"]}]), {"image": {"dir": str(trial.folder / "images")}})
    trial.same(ours[0], tf.io.decode_image(tf.io.read_file(image)), "pixels")


@rows.add("`convert_image_dtype(tf.float32)`")
def _floats(trial: Trial) -> None:
    ours = trial.values(_stored(trial, _GRID), {"dtype": "float32", "image": {"channels": 1}})
    trial.same(ours[0], tf.image.convert_image_dtype(_GRID, tf.float32), "pixels", within=1e-7)


@rows.add("`tf.image.resize`")
def _resize(trial: Trial) -> None:
    pixels = np.asarray(photo(0, 90, 70))
    files = _stored(trial, pixels)
    resize = {"transforms": [{"resize": _square(20)}]}
    plain = trial.values(files, {"dtype": "float32", "image": {**resize, "antialias": False}})
    trial.same(plain[0] * 255, tf.image.resize(pixels, (20, 20)), "without antialiasing", within=1)
    smooth = trial.values(files, {"dtype": "float32", "image": resize})
    trial.same(smooth[0] * 255, tf.image.resize(pixels, (20, 20), antialias=True), "by default", within=1)


@rows.add("`resize_with_pad`")
def _letterbox(trial: Trial) -> None:
    shifts = set()
    for axis, shape in enumerate(((7, 12, 1), (12, 7, 1))):
        pixels = np.full(shape, 200, np.uint8)
        files = trial.examples([{"x": [tf.io.encode_png(pixels).numpy()]}], str(axis))
        for side in range(8, 24):
            ours = _transformed(trial, files, resize={**_square(side), "fit": "pad"})[0]
            theirs = tf.image.resize_with_pad(pixels, side, side).numpy()
            shift = np.nonzero(ours)[axis].min() - np.nonzero(theirs)[axis].min()
            trial.same(ours, np.roll(theirs, shift, axis), f"padded to {side}", within=0.01)
            shifts.add(shift)
    trial.same(sorted(shifts), [0, 1], "shifts")


@rows.add("`resize_with_crop_or_pad`")
def _center_crop(trial: Trial) -> None:
    files = _stored(trial, _GRID)
    for side in range(1, 20):
        later = side < 12 and (12 - side) % 4 == 3
        source = np.roll(_GRID, (-1, -1), (0, 1)) if later else _GRID
        theirs = tf.image.resize_with_crop_or_pad(source, side, side)
        trial.same(_transformed(trial, files, center_crop=_square(side))[0], theirs, f"to {side}")


@rows.add("`random_crop`, `random_flip_left_right`")
def _random(trial: Trial) -> None:
    def outcomes(images: Any) -> list[str]:
        return sorted({np.asarray(image).tobytes().hex() for image in images})

    files = _stored(trial, _GRID, 64)
    tf.random.set_seed(0)
    theirs = [tf.image.random_crop(_GRID, (11, 11, 1)) for _ in range(64)]
    trial.same(outcomes(_transformed(trial, files, random_crop=_square(11))), outcomes(theirs), "crops")
    theirs = [tf.image.random_flip_left_right(_GRID) for _ in range(64)]
    trial.same(outcomes(_transformed(trial, files, random_flip={})), outcomes(theirs), "flips")
    larger = _transformed(trial, files, random_crop=_square(14))[0]
    trial.same(larger[larger > 0], _GRID.ravel(), "a larger crop")
    trial.they_refuse(lambda: tf.image.random_crop(_GRID, (14, 14, 1)), "Need value.shape >= size")

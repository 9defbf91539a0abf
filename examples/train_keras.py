"""Learn the demo's ships with Keras, on a fixed split and a new shuffle in each epoch.

bin/batchwell serve &
python examples/train_keras.py
"""

import argparse
import json
from pathlib import Path

import keras
import tensorflow as tf

import batchwell

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--url", default="http://127.0.0.1:8080")
parser.add_argument("--epochs", type=int, default=4)
args = parser.parse_args()

spec = json.loads(Path(__file__).with_name("manifest.json").read_text())


def pairs(split: list[float], shuffle: bool) -> tf.data.Dataset:
    loader = batchwell.Loader(args.url, spec | {"split": split}, batch_size=16, shuffle=shuffle)
    return loader.as_tf_dataset(label="label")


keras.utils.set_random_seed(0)
layers = keras.layers
image = keras.Input((224, 224, 3))
pooled = layers.GlobalMaxPooling2D()(layers.Conv2D(16, 4, strides=4)(image))
model = keras.Model({"image": image}, layers.Dense(2)(pooled))
model.compile(
    optimizer=keras.optimizers.Adam(0.01),
    loss=keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    metrics=["accuracy"],
)
train = pairs([0, 0.8], shuffle=True)
validation = pairs([0.8, 1], shuffle=False)
model.fit(train, validation_data=validation, epochs=args.epochs, verbose=2)

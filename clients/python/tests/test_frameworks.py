import re
import subprocess
import sys

import numpy as np
import pytest
from harness import ALBUMS, CHILD, FLAWED, LARGE, ROOT, ROWS, TABLE, ids, needs

from batchwell import BatchwellError, Loader

DTYPES = ["uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"]
NUMBERS = TABLE | {"features": {name: {"from": "id", "dtype": name} for name in DTYPES}}


def test_numpy_needs_no_framework():
    script = "import sys, batchwell; sys.exit(bool({'torch', 'tensorflow', 'jax'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", script], env=CHILD, check=True)


def test_torch_tensors(server):
    torch = needs("torch")
    batch = next(iter(Loader(server.url, NUMBERS, tensors="torch", pin_memory=True)))
    for name in DTYPES:
        assert batch[name].dtype == getattr(torch, name) and batch[name].tolist() == [0, 1, 2, 3, 4]
        assert batch[name].is_pinned() == torch.cuda.is_available()
    kept = [(int(b["album"][0]), b["picture"][0]) for b in Loader(server.url, LARGE, tensors="torch")]
    assert all((picture == level).all() for level, picture in kept)


def test_jax_arrays(server):
    jax = needs("jax")
    batch = next(iter(Loader(server.url, NUMBERS, tensors="jax")))
    assert all(isinstance(value, jax.Array) and value.tolist() == [0, 1, 2, 3, 4] for value in batch.values())
    with pytest.raises(BatchwellError, match="JAX_ENABLE_X64"):
        next(iter(Loader(server.url, TABLE | {"features": {"wide": {"dtype": "int64"}}}, tensors="jax")))


def test_tensorflow_dataset(server):
    tf = needs("tensorflow")
    batch = next(iter(Loader(server.url, NUMBERS, tensors="tensorflow")))
    assert [batch[name].dtype.name for name in DTYPES] == DTYPES
    plain, dataset = (
        Loader(server.url, TABLE, shuffle=True),
        Loader(server.url, TABLE, shuffle=True).as_tf_dataset(),
    )
    assert len(dataset) == 21 and dataset.element_spec["name"] == tf.TensorSpec([None], tf.string)
    for take in (21, 21, 99):
        assert ids(dataset.take(take).as_numpy_iterator()) == ids(plain)
    padded = next(iter(Loader(server.url, ALBUMS).as_tf_dataset()))
    assert padded["width/lengths"].numpy().tolist() == [1, 2, 3, 1]


def test_tensorflow_dataset_with_a_label(server):
    needs("tensorflow")
    features, label = next(iter(Loader(server.url, ALBUMS).as_tf_dataset(label="picture")))
    assert set(features) == {"width", "width/lengths"} and label.shape[:2] == (4, 3)
    features, labels = next(iter(Loader(server.url, TABLE).as_tf_dataset(label=["id", "half"])))
    assert list(features) == ["name"] and labels["id"].numpy().tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(ValueError, match="half"):
        Loader(server.url, TABLE).as_tf_dataset(label="hafl")
    with pytest.raises(ValueError, match="map"):
        Loader(server.url, TABLE, transform=dict).as_tf_dataset()


def test_tensorflow_dataset_passes_over_an_emptied_batch(server):
    needs("tensorflow")
    assert sum(1 for _ in Loader(server.url, FLAWED, batch_size=1).as_tf_dataset()) == ROWS - 1


def test_keras_takes_each_epoch_once_and_in_turn(server):
    tf = needs("tensorflow")
    seen = []

    def note(features, label):
        noted = tf.py_function(
            lambda numbers: seen.append(numbers.numpy().tolist()) or 0.0, [label], tf.float32
        )
        return {"half": features["half"][:, None] + tf.reshape(noted, [])}, label

    model = tf.keras.Sequential([tf.keras.Input([1], name="half"), tf.keras.layers.Dense(1)])
    model.compile("sgd", "mae")
    dataset = Loader(server.url, TABLE, shuffle=True).as_tf_dataset(label="id")
    model.fit(dataset.map(note), epochs=3, verbose=0, shuffle=False)
    plain = Loader(server.url, TABLE, shuffle=True)
    assert seen[-63:] == ids(plain) + ids(plain) + ids(plain)


@pytest.mark.parametrize("layout", ["hwc", "chw"])
def test_tensorflow_ragged_equals_padded(server, layout):
    needs("tensorflow")
    picture = {"image": {"dir": "pictures", "layout": layout}}
    listed = ALBUMS | {"features": ALBUMS["features"] | {"picture": picture | {"shape": [-1]}}}
    for spec in (listed, {"files": "albums.csv", "features": {"picture": picture}}):
        ragged = Loader(server.url, spec | {"batch": {"size": 4, "mode": "ragged"}}).as_tf_dataset()
        for got, want in zip(ragged, Loader(server.url, spec | {"batch": {"size": 4}}), strict=True):
            for name in want:
                np.testing.assert_array_equal(got[name].to_tensor(-1 if name == "width" else 0), want[name])


def test_ddp_is_killed_as_two_ranks_and_resumes_as_three(start_server, tmp_path):
    torch = needs("torch")
    demo, checkpoint, started = start_server(), tmp_path / "ships.pt", []

    def launch(world):
        command = [sys.executable, ROOT / "examples" / "train_ddp.py", "--url", demo.url, "--epochs", "2"]
        command += ["--checkpoint", checkpoint, "--rendezvous", (tmp_path / f"meet{world}").as_uri()]
        for rank in range(world):
            place = {"RANK": str(rank), "WORLD_SIZE": str(world)}
            started.append(subprocess.Popen(command, env=CHILD | place, stdout=subprocess.PIPE, text=True))
        return started[-world].stdout

    def kill_all():
        for process in started:
            process.kill()
        for process in started:
            process.communicate()
        started.clear()

    try:
        assert any("step 3:" in line for line in launch(2))
        kill_all()
        assert 0 < torch.load(checkpoint)["tally"][0].sum() < 512
        output = launch(3).read()
    finally:
        kill_all()
    accuracies = re.findall(r"512 of 512 records seen once, accuracy (\S+)", output)
    assert len(accuracies) == 2 and float(accuracies[1]) > 0.9, output


def test_keras_learns(start_server):
    needs("tensorflow")
    command = [sys.executable, ROOT / "examples" / "train_keras.py", "--url", start_server().url]
    output = subprocess.run(command, env=CHILD, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert float(re.findall(r"val_accuracy: (\S+)", output)[-1]) > 0.9, output


def test_a_killed_language_model_has_the_losses_of_an_undisturbed_one(start_server, tmp_path):
    needs("torch")
    script = ROOT / "examples" / "train_language_model.py"
    command = [sys.executable, script, "--url", start_server().url, "--epochs", "2", "--checkpoint"]

    def losses(checkpoint, kill_at=None):
        found = {}
        with subprocess.Popen([*command, checkpoint], env=CHILD, stdout=subprocess.PIPE, text=True) as run:
            for line in run.stdout:
                step, _, loss = line.partition(": loss ")
                found[step] = float(loss)
                if step == kill_at:
                    run.kill()
        return found

    undisturbed = losses(tmp_path / "undisturbed.pt")
    before = losses(tmp_path / "killed.pt", kill_at="epoch 0 step 9")
    after = losses(tmp_path / "killed.pt")
    assert len(before) < len(undisturbed) and "epoch 0 step 0" not in after
    assert before.items() | after.items() == undisturbed.items()
    values = list(undisturbed.values())
    assert values[-1] < values[0] / 3

"""Under Lightning, Accelerate and the Trainer, the records seen are those of an undisturbed run."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest
import trainers
from harness import ALBUMS, CHILD, free_port, ids, needs
from trainers import fit_lightning, fit_trainer, loader, undisturbed, wrapped

from batchwell import BatchwellError, Loader

pytestmark = pytest.mark.filterwarnings("ignore")
STEPS = 7  # in an epoch, on one rank


@pytest.fixture
def run_ranks(server, tmp_path):
    """Runs a function of trainers.py once for each environment, and gives the results of two ranks."""
    started = []

    def run(function, *environments):
        command = [sys.executable, trainers.__file__, function.__name__, server.url, tmp_path]
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
        for environment in environments:
            started.append(
                subprocess.Popen(command, env=CHILD | meeting | environment, start_new_session=True)
            )
        assert [process.wait(400) for process in started] == [0] * len(started)
        return [json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1)]

    yield run
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("validate", [False, True])
@pytest.mark.parametrize("limit", [STEPS, 3, 1])
def test_lightning_resumes_exactly_from_every_kind_of_checkpoint(server, tmp_path, limit, validate, caplog):
    needs("lightning")

    def fit(folder, resume=None):
        validation = loader(server.url, limit=2) if validate else None
        return fit_lightning(loader(server.url), folder, resume, validation, limit_train_batches=limit)

    whole = fit(tmp_path)
    assert whole == undisturbed(server.url, 3, limit=limit)
    for kind, step in [("batch", limit), ("batch", limit + 1), ("batch", 2 * limit), ("end", 2 * limit)]:
        assert fit(tmp_path / "again", tmp_path / f"{kind}-step={step}.ckpt") == whole[step:], (kind, step)
    assert "bare loader" not in caplog.text


@pytest.mark.parametrize("workers", [0, 2])
def test_lightning_with_a_dataloader_keeps_its_epochs_and_is_warned_of(server, tmp_path, workers, caplog):
    needs("lightning")

    def fit(folder, resume=None):
        return fit_lightning(
            wrapped(loader(server.url), num_workers=workers), folder, resume, limit_train_batches=3
        )

    whole = fit(tmp_path)
    assert whole == undisturbed(server.url, 3, limit=3) and caplog.text.count("bare loader") == 1
    for kind in ("end", "batch"):
        assert fit(tmp_path / "again", tmp_path / f"{kind}-step=3.ckpt") == whole[3:], kind


@pytest.mark.parametrize(
    ("workers", "persistent", "limit", "validate"),
    [(0, False, STEPS, False), (2, False, STEPS, False), (2, False, 3, True), (2, True, STEPS, True)],
)
def test_lightning_resumes_a_stateful_dataloader(
    server, tmp_path, workers, persistent, limit, validate, caplog
):
    needs("lightning")
    stateful = needs("torchdata.stateful_dataloader").StatefulDataLoader

    def fit(folder, resume=None):
        batches = stateful(
            loader(server.url), batch_size=None, num_workers=workers, persistent_workers=persistent
        )
        validation = loader(server.url, limit=2) if validate else None
        return fit_lightning(batches, folder, resume, validation, limit_train_batches=limit)

    whole = fit(tmp_path)
    assert whole == undisturbed(server.url, 3, limit=limit)
    for kind, step in [("batch", limit + 2), ("end", limit), ("batch", 2 * limit), ("batch", limit)]:
        assert fit(tmp_path / "again", tmp_path / f"{kind}-step={step}.ckpt") == whole[step:], (kind, step)
    # A checkpoint of the resumed run.
    assert fit(tmp_path / "third", tmp_path / "again" / f"batch-step={limit + 1}.ckpt") == whole[limit + 1 :]
    assert "bare loader" not in caplog.text


def test_lightning_on_two_ranks(server, run_ranks):
    needs("lightning")
    for rank, results in enumerate(run_ranks(trainers.lightning_rank, {})):
        whole = undisturbed(server.url, 3, shard=rank, shards=2)
        assert (results["length"], results["whole"]) == (STEPS, whole)
        assert results["batch-step=5"] == whole[5:]
        assert results["batch-step=8"] == results["end-step=8"] == whole[8:]
        assert results["limited"] == undisturbed(server.url, 3, shard=rank, shards=2, limit=3)


def test_a_prepared_dataloader_on_one_process(server):
    accelerator = needs("accelerate").Accelerator(cpu=True)
    whole = undisturbed(server.url, 3)
    source = loader(server.url)
    batches = accelerator.prepare(wrapped(source))
    assert ids([next(iter(batches))]) == whole[:1]
    iterator = iter(batches)
    assert ids(next(iterator) for _ in range(3)) == whole[:3]
    state = source.state_dict()
    assert ids(batches) == whole[STEPS : 2 * STEPS]
    source.load_state_dict(state)
    assert ids(batches) + ids(batches) == whole[3 : 2 * STEPS]
    albums = next(iter(accelerator.prepare(wrapped(Loader(server.url, ALBUMS, tensors="torch")))))
    assert albums.lengths["width"].tolist() == [1, 2, 3, 1]


@pytest.mark.parametrize("form", ["bare", "in a DataLoader", "in workers", "as a dataset"])
def test_the_trainer_resumes_exactly(server, tmp_path, form):
    needs("transformers")

    def fit(folder, resume=None):
        batches = loader(server.url)
        if form == "as a dataset":
            return fit_trainer(
                batches, folder, resume, False, lambda one: one[0], per_device_train_batch_size=1
            )
        if form != "bare":
            batches = wrapped(batches, num_workers=2 * (form == "in workers"))
        return fit_trainer(batches, folder, resume)

    whole = fit(tmp_path)
    assert whole == undisturbed(server.url, 3)
    for step in (2, STEPS, STEPS + 3):
        assert fit(tmp_path / "again", tmp_path / f"checkpoint-{step}") == whole[step:], step


def test_the_trainer_may_not_batch_the_batches(server, tmp_path):
    needs("transformers")
    with pytest.raises(BatchwellError, match="get_train_dataloader"):
        fit_trainer(loader(server.url), tmp_path, subclass=False)


def test_accelerate_and_the_trainer_on_two_ranks(server, run_ranks):
    needs("transformers")
    places = [{"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"} for rank in "01"]
    for rank, results in enumerate(run_ranks(trainers.hugging_face_rank, *places)):
        whole = undisturbed(server.url, 3, shard=rank, shards=2)
        assert results["spawned"] == results["bare"] == whole[:4]
        for form in ("dispatched", "dispatched by workers", "sharded", "as a dataset"):
            assert "Iterate over the loader itself" in results[form], form
        assert [results["whole"], results["5"], results["8"]] == [whole, whole[5:], whole[8:]]


def test_jax_on_two_processes(server, run_ranks):
    needs("jax")
    shared = {"COORDINATOR": f"127.0.0.1:{free_port()}", "JAX_PLATFORMS": "cpu", "no_proxy": "127.0.0.1"}
    results = run_ranks(trainers.jax_rank, *(shared | {"LOCAL_RANK": rank} for rank in "01"))
    assert results == [undisturbed(server.url, 1, shard=rank, shards=2) for rank in (0, 1)]

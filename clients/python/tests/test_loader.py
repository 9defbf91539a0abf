import copy
import json
import logging
import os
import pickle
import threading
from itertools import chain, islice

import numpy as np
import pytest
from harness import ALBUMS, LARGE, ROWS, TABLE, epochs_of, ids

from batchwell import DataChangedError, Loader, Output, ServerError


def test_values_and_description(server):
    loader = Loader(server.url, TABLE)
    assert (len(loader), loader.records, loader.outputs["half"]) == (21, ROWS, Output("float32", ()))
    batches = list(loader)
    assert [(batch.epoch, batch.index) for batch in batches] == [(0, i) for i in range(21)]
    last = batches[-1]
    assert last.count == 3 and last.records.tolist() == last["id"].tolist() == [100, 101, 102]
    assert last["half"].dtype == np.float32 and last["half"].tolist() == [50, 50.5, 51]
    assert last["name"].tolist() == ["né100", "né101", "né102"]


def test_lengths(server):
    batch = next(iter(Loader(server.url, ALBUMS)))
    assert batch["width"].tolist() == [[2, -1, -1], [2, 3, -1], [2, 3, 4], [2, -1, -1]]
    assert batch.lengths["width"].tolist() == [1, 2, 3, 1]
    assert batch.item_lengths["picture"][:3].tolist() == [[1, 2], [2, 2], [2, 3]]


def test_a_spec_may_be_text_a_file_or_hold_numpy_values(server, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(TABLE))
    for spec in (json.dumps(TABLE), tmp_path / "spec.json", TABLE | {"batch": {"size": np.int64(5)}}):
        assert len(Loader(server.url, spec)) == 21


def test_tensors_are_writable_views_that_are_safe_to_keep(server):
    loader = Loader(server.url, LARGE, prefetch=1)
    kept = [(int(batch["album"][0]), batch["picture"][0, :1]) for batch in loader if batch.index % 3 == 0]
    for batch in loader:
        picture = batch["picture"]
        assert not picture.flags.owndata and picture.ctypes.data % 16 == 0
        picture[:] = 255
    assert len(kept) == 10 and all((row == level).all() for level, row in kept)


def test_buffers_are_reused(server):
    loader = Loader(server.url, LARGE, prefetch=1, shared_memory=False)
    for _ in loader:
        pass
    buffers, _ = loader._feed._buffers[os.getpid()]
    assert len(buffers._lent) < len(loader) / 2


def test_epochs_advance_after_a_full_pass(server):
    loader = Loader(server.url, TABLE, shuffle=True, seed=7)
    next(iter(loader))
    first, second = ids(loader), ids(islice(loader, len(loader)))
    assert first != second and sorted(chain(*first)) == sorted(chain(*second)) == list(range(ROWS))
    assert next(iter(loader)).epoch == 2
    loader.set_epoch(1)
    assert ids(loader) == second and loader.epoch == 2


def test_resume_at_every_position(server):
    loader = Loader(server.url, TABLE, shuffle=True, seed=7, epoch=3)
    states, batches = [loader.state_dict()], []
    for batch in loader:
        states.append(json.loads(json.dumps(loader.state_dict())))
        batches.append(batch)
    following = ids(loader)
    for served, state in enumerate(states):
        resumed = Loader(server.url, TABLE)
        resumed.load_state_dict(state)
        resumed.set_epoch(resumed.epoch)
        assert resumed.state_dict() == state
        assert ids(resumed) == ids(batches[served:])
        assert resumed.epoch == 4 and ids(resumed) == following


def test_resume_at_another_world_size(server):
    seen = []
    for shard in range(4):
        loader = Loader(server.url, TABLE, shuffle=True, shard=shard, shards=4)
        seen += ids(islice(loader, 2))
    for shard in range(3):
        resumed = Loader(server.url, TABLE | {"batch": {"size": 2}}, shard=shard, shards=3)
        resumed.load_state_dict(loader.state_dict())
        seen += ids(resumed)
    assert sorted(chain(*seen)) == list(range(ROWS))


def test_another_epoch_drops_a_loaded_position(server):
    loader = Loader(server.url, TABLE)
    loader.load_state_dict(loader.state_dict(after=next(iter(loader))))
    loader.set_epoch(1)
    assert len(ids(loader)) == 21


def test_foreign_states_are_refused(server):
    loader = Loader(server.url, TABLE, seed=1)
    next(iter(loader))
    with pytest.raises(ValueError, match="seed is 2"):
        Loader(server.url, TABLE, seed=2).load_state_dict(loader.state_dict())
    with pytest.raises(ValueError, match="version"):
        loader.load_state_dict({"epoch": 1})
    other = Loader(server.url, ALBUMS)
    other.load_state_dict(loader.state_dict())
    with pytest.raises(DataChangedError):
        list(other)


def test_copies_go_their_own_way(server):
    loader = Loader(server.url, TABLE, shuffle=True, epoch=2)
    copies = [copy.deepcopy(loader), pickle.loads(pickle.dumps(loader))]
    assert ids(loader) == ids(copies[0]) == ids(copies[1])


def test_a_state_of_the_first_release_loads(server):
    loader = Loader(server.url, TABLE)
    loader.load_state_dict({"version": 1, "epoch": 2, "cursor": None, "shuffle": True, "seed": 0})
    assert ids(loader) == epochs_of(server, 3)[2]


def test_batch_size_and_records(server, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(TABLE))
    loader = Loader(server.url, tmp_path / "spec.json", batch_size=2, records=np.array([17, 3, 17]))
    assert (len(loader), loader.records, ids(loader)) == (2, 3, [[17, 3], [17]])


@pytest.mark.parametrize("replicas", [1, 3])
@pytest.mark.parametrize("limit", [0, 1, 2, 7, 21, 99])
def test_limit_ends_each_epoch_at_the_same_step_after_a_resume(server, replicas, limit):
    epochs = [epoch[:limit] for epoch in epochs_of(server, 2)]
    loader = Loader([server.url] * replicas, TABLE, shuffle=True, limit=limit)
    states = [loader.state_dict() for _ in loader]
    assert len(loader) == len(states) == len(epochs[0]) and ids(loader) == epochs[1]
    for served, state in enumerate(states, 1):
        loader.load_state_dict(state)
        assert [ids(loader), ids(loader)] == [epochs[0][served:], epochs[1]]


def test_a_local_loader(data, tmp_path, monkeypatch):
    monkeypatch.setenv("BATCHWELL_STATE_DIR", str(tmp_path))
    loader = Loader.local({"files": "table.csv", "features": TABLE["features"]}, data, batch_size=50)
    expected = [list(range(start, min(start + 50, ROWS))) for start in (0, 50, 100)]
    assert ids(pickle.loads(pickle.dumps(loader))) == ids(loader) == expected
    assert loader.explorer_url.startswith("http://127.0.0.1:")
    with pytest.raises(ServerError, match=r"note: .*data="):
        len(Loader.local({"files": str(tmp_path / "elsewhere.csv")}, data))


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "data:8080"},
        {"url": []},
        {"url": "http://me:secret@127.0.0.1"},
        {"token": "secret\nHost: x"},
        {"ca_file": "ca.pem"},
        {"shards": 2},
        {"shard": 2, "shards": 2},
        {"tensors": "pytorch"},
        {"pin_memory": True},
        {"prefetch": 0},
        {"batch_size": 0},
        {"limit": -1},
        {"records": []},
        {"transform": [{"random_flip": {}}]},
        {"epoch": -1},
        {"seed": 2**63},
    ],
)
def test_bad_arguments_fail_at_once(server, arguments):
    with pytest.raises(ValueError) as caught:
        Loader(**{"url": server.url, "spec": TABLE} | arguments)
    assert "secret" not in str(caught.value)


def test_problems_show_detail_and_hint(server):
    with pytest.raises(ServerError) as caught:
        len(Loader(server.url, TABLE | {"bach": {}}))
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.status == 400 and "bach" in error.detail and "batch" in error.hint
    assert error.detail in str(error) and error.hint in str(error)


def test_a_bad_record_comes_after_the_batches_before_it(server, caplog):
    spec = TABLE | {"features": {"id": {"from": "flawed", "dtype": "int64"}}}
    batches = []
    with pytest.raises(ServerError, match="record 52"):
        batches.extend(Loader(server.url, spec))
    assert len(batches) == 10
    with caplog.at_level(logging.WARNING):
        short = list(Loader(server.url, spec | {"on_error": "skip"}))[10]
    assert short.count == 4 and short.skipped[0]["record"] == 52 and "record 52" in caplog.text


def test_leaving_a_pass_ends_its_threads(server):
    for _ in Loader([server.url] * 2, LARGE, prefetch=1):
        threads = [thread for thread in threading.enumerate() if thread.name == "batchwell"]
        break
    for thread in threads:
        thread.join(30)
    assert threads and not any(thread.is_alive() for thread in threads)

from itertools import chain

import pytest
from harness import FLAWED, ROWS, TABLE, ids

from batchwell import BatchwellError, Loader

PADDED = {"batch": {"size": 1, "remainder": "pad"}}


def test_ranks_come_from_the_environment(server, monkeypatch, caplog):
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert ids(Loader(server.url, TABLE))[0] == [5, 6, 7, 8, 9]
    assert "shard 1 of 2" in caplog.text
    assert len(Loader(server.url, TABLE, shards=1)) == 21


def test_the_rank_is_found_when_iteration_begins(server, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_RANK", "1")
    loader = Loader(server.url, TABLE)
    assert (loader.records, len(loader)) == (ROWS, 21)
    with pytest.raises(ValueError, match="RANK"):
        next(iter(loader))
    monkeypatch.setenv("RANK", "1")
    assert len(loader) == 11 and ids(loader)[0] == [5, 6, 7, 8, 9]


@pytest.mark.parametrize("name", ["SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"])
def test_several_tasks_without_a_group_must_name_their_shard(server, monkeypatch, name):
    monkeypatch.setenv(name, "4")
    loader = Loader(server.url, TABLE)
    with pytest.raises(ValueError, match=f"{name}.*shard and shards"):
        next(iter(loader))
    assert len(ids(Loader(server.url, TABLE, shard=1, shards=4))) == 6
    assert len(ids(Loader(server.url, TABLE, shards=1))) == 21


def test_one_task_in_a_larger_allocation_gets_all_the_data(server, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "1")
    assert len(ids(Loader(server.url, TABLE))) == 21


def test_a_single_shard_passes_over_an_emptied_batch(server):
    assert ids(Loader([server.url] * 2, FLAWED, batch_size=1)) == [[n] for n in range(ROWS) if n != 52]


@pytest.mark.parametrize("shard", [0, 1])
def test_too_few_records_for_the_last_step_fail_on_every_rank_at_the_start(server, shard):
    with pytest.raises(BatchwellError, match="remainder"):
        next(iter(Loader(server.url, TABLE, batch_size=1, shard=shard, shards=2)))
    assert len(ids(Loader(server.url, TABLE, batch_size=1, limit=51, shard=shard, shards=2))) == 51


def test_an_empty_batch_is_foreseen_after_a_resume_at_another_world_size(server):
    first = Loader(server.url, TABLE, batch_size=1, records=range(10))
    resumed = Loader(server.url, TABLE, batch_size=1, records=range(10), shard=0, shards=2)
    resumed.load_state_dict(first.state_dict(after=next(iter(first))))
    with pytest.raises(BatchwellError, match="remainder"):
        next(iter(resumed))


def test_a_batch_that_skips_have_emptied_fails_among_several_shards(server):
    spec = FLAWED | {"batch": {"size": 1, "remainder": "drop"}}
    with pytest.raises(BatchwellError, match=r"step 26 .*remainder"):
        ids(Loader(server.url, spec, shard=0, shards=2))


def test_padding_the_remainder_gives_every_rank_a_record_at_every_step(server):
    ranks = [list(Loader(server.url, FLAWED | PADDED, shard=shard, shards=2)) for shard in (0, 1)]
    assert [[batch.count for batch in rank] for rank in ranks] == [[1] * 52] * 2
    real = [int(number) for batch in chain(*ranks) for number in batch.records[~batch.filler]]
    assert sorted(real) == [n for n in range(ROWS) if n != 52]

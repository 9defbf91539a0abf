"""Passes that end early, that are transformed, and that meet a fork."""

import multiprocessing
import threading
from itertools import islice

import pytest
from harness import LARGE, TABLE, epochs_of, ids

from batchwell import BatchwellError, Loader


def test_a_look_moves_nothing_and_a_longer_unfinished_pass_ends_its_epoch(server):
    epochs = epochs_of(server, 3)
    loader = Loader(server.url, TABLE, shuffle=True)
    for taken, epoch in [(0, 0), (1, 0), (2, 0), (1, 1), (3, 1), (21, 2)]:
        assert ids(islice(loader, taken)) == epochs[epoch][:taken]


def test_an_unfinished_pass_keeps_its_state_until_the_next_begins(server):
    (epoch,) = epochs_of(server, 1)
    loader = Loader(server.url, TABLE, shuffle=True)
    *_, third = islice(loader, 3)
    assert loader.state_dict() == loader.state_dict(after=third)
    loader.set_epoch(0)
    assert ids(islice(loader, 3)) == epoch[:3]
    loader.load_state_dict(loader.state_dict())
    assert ids(loader) == epoch[3:]


def test_a_look_does_not_use_up_the_last_batch_of_a_resumed_epoch(server):
    loader = Loader(server.url, TABLE)
    loader.load_state_dict(loader.state_dict(after=list(loader)[-2]))
    next(iter(loader))
    assert ids(loader) == [[100, 101, 102]]


def test_a_transform_runs_ahead_and_the_state_does_not(server):
    third_is_done = threading.Event()

    def transform(batch):
        if batch.index == 2:
            third_is_done.set()
        return batch.pop("id").tolist()

    plain = list(Loader(server.url, TABLE))
    loader = Loader([server.url] * 2, TABLE, transform=transform)
    results = iter(loader)
    first = next(results)
    assert third_is_done.wait(30)
    assert loader.state_dict() == loader.state_dict(after=plain[0])
    assert [first, *results] == ids(plain) and loader.epoch == 1


@pytest.mark.parametrize(("raised", "caught"), [(OSError, OSError), (StopIteration, RuntimeError)])
def test_a_transforms_exception_comes_after_the_batches_before_it(server, raised, caught):
    def transform(batch):
        if batch.index == 3:
            raise raised
        return batch

    loader = Loader(server.url, TABLE, transform=transform)
    batches = []
    with pytest.raises(caught):
        batches.extend(loader)
    assert len(batches) == 3 and loader.state_dict() == loader.state_dict(after=batches[-1])


def test_leaving_a_transformed_pass_ends_its_threads(server):
    for _ in Loader([server.url] * 2, LARGE, prefetch=1, transform=dict):
        threads = [thread for thread in threading.enumerate() if thread.name == "batchwell"]
        break
    for thread in threads:
        thread.join(30)
    assert len(threads) >= 2 and not any(thread.is_alive() for thread in threads)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("transform", [None, dict])
def test_an_iterator_inherited_through_fork_raises(server, transform):
    loader = Loader(server.url, LARGE, prefetch=1, transform=transform)
    batches = iter(loader)
    next(batches)

    def child():
        with pytest.raises(BatchwellError, match="fork"):
            next(batches)
        assert len(list(loader)) == 30

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    assert len(list(batches)) == 29 and loader.epoch == 1

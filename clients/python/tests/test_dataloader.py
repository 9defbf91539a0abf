"""The loader inside torch's DataLoader and torchdata's StatefulDataLoader."""

import time
from itertools import islice

import pytest
from harness import FLAWED, TABLE, epochs_of, ids, needs

from batchwell import BatchwellError, Loader, ServerError

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*fork")
FORMS = [{"num_workers": 0}, {"num_workers": 2}, {"num_workers": 2, "persistent_workers": True}]


@pytest.fixture
def wrap():
    torch = needs("torch")
    return lambda loader, **options: torch.utils.data.DataLoader(loader, batch_size=None, **options)


@pytest.fixture
def stateful():
    module = needs("torchdata.stateful_dataloader")
    return lambda loader, **options: module.StatefulDataLoader(loader, batch_size=None, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"num_workers": 0},
        {"num_workers": 3},
        {"num_workers": 2, "persistent_workers": True},
        {"num_workers": 2, "persistent_workers": True, "multiprocessing_context": "spawn"},
    ],
)
def test_dataloader_workers_divide_the_batches(server, options):
    torch = needs("torch")
    plain = Loader(server.url, TABLE, shuffle=True)
    epochs = [ids(plain) for _ in range(3)]
    loader = Loader([server.url] * 2, TABLE, shuffle=True, tensors="torch")
    batches = torch.utils.data.DataLoader(loader, batch_size=None, **options)
    assert len(batches) == 21 and [ids(batches), ids(batches)] == epochs[:2] and loader.epoch == 2
    *_, fourth = islice(batches, 4)
    if options["num_workers"]:
        with pytest.raises(BatchwellError, match="after=batch"):
            loader.state_dict()
    loader.load_state_dict(loader.state_dict(after=fourth))
    assert ids(batches) == epochs[2][4:]
    loader.set_epoch(0)
    assert ids(batches) == epochs[0]


def test_a_workers_error_keeps_its_hint(server):
    torch = needs("torch")
    loader = Loader(server.url, TABLE | {"bach": {}})
    with pytest.raises(ServerError, match="hint"):
        next(iter(torch.utils.data.DataLoader(loader, batch_size=None, num_workers=1)))


@pytest.mark.parametrize("options", FORMS)
@pytest.mark.parametrize("pause", [0, 0.2])
def test_epochs_follow_what_the_trainer_took_however_far_workers_read(server, wrap, options, pause):
    epochs = epochs_of(server, 5, batch_size=30)
    batches = wrap(Loader(server.url, TABLE, shuffle=True, batch_size=30), **options)
    for taken, epoch in [(1, 0), (2, 0), (1, 1), (3, 1), (4, 2), (1, 3), (9, 3), (2, 4)]:
        iterator = iter(batches)
        assert ids(islice(iterator, taken)) == epochs[epoch][:taken]
        time.sleep(pause)


@pytest.mark.parametrize("options", FORMS)
def test_a_look_keeps_a_loaded_position(server, wrap, options):
    plain = Loader(server.url, TABLE, shuffle=True)
    served = list(plain)
    loader = Loader(server.url, TABLE)
    batches = wrap(loader, **options)
    for done in (5, 21):
        loader.load_state_dict(plain.state_dict(after=served[done - 1]))
        if done < 21:
            next(iter(batches))
        assert ids(batches) == ids(served[done:]) and loader.epoch == 1


def test_workers_are_told_apart_when_torch_is_seeded_alike_in_each_epoch(server, wrap):
    torch = needs("torch")
    loader = Loader(server.url, TABLE, shuffle=True, limit=5)
    for workers, epoch in zip((2, 2, 3, 0, 1), epochs_of(server, 5), strict=True):
        torch.manual_seed(0)
        assert ids(wrap(loader, num_workers=workers)) == epoch[:5]


def test_a_dataset_that_wraps_the_loader_without_end(server, wrap):
    class Endless(needs("torch").utils.data.IterableDataset):
        def __iter__(self):
            while True:
                yield from loader

    loader = Loader(server.url, TABLE, shuffle=True, limit=4)
    expected = [batch for epoch in epochs_of(server, 3) for batch in epoch[:4]]
    assert ids(islice(wrap(Endless(), num_workers=2), 12)) == expected


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_local_loader_and_its_transform_reach_workers(server, data, wrap, start, tmp_path, monkeypatch):
    monkeypatch.setenv("BATCHWELL_STATE_DIR", str(tmp_path))
    loader = Loader.local(TABLE, data, shuffle=True, transform=dict)
    assert ids(wrap(loader, num_workers=1, multiprocessing_context=start)) == epochs_of(server, 1)[0]
    assert loader.epoch == 1


def test_skips_mean_the_same_under_workers(server, wrap):
    loader = Loader(server.url, FLAWED, batch_size=1, records=range(48, 57))
    assert ids(wrap(loader, num_workers=2)) == [[n] for n in range(48, 57) if n != 52]
    loader = Loader(server.url, FLAWED | {"max_skipped": 1}, batch_size=2, records=[52, 0, 52, 1])
    with pytest.raises(ServerError, match="too_many_skipped"):
        list(wrap(loader, num_workers=2))


@pytest.mark.parametrize("options", FORMS)
@pytest.mark.parametrize("done", [0, 1, 2, 5, 6, "all"])
def test_stateful_dataloader_resumes_exactly(server, stateful, options, done):
    def make():
        return stateful(Loader(server.url, TABLE, shuffle=True, batch_size=20), **options)

    epochs = epochs_of(server, 3, batch_size=20)
    first = make()
    assert ids(first) == epochs[0]
    taken = ids(first) if done == "all" else ids(islice(first, done))
    resumed = make()
    resumed.load_state_dict(first.state_dict())
    rest = [] if done == "all" else ids(resumed)
    assert [taken + rest, ids(resumed)] == epochs[1:]


def test_a_workers_state_is_refused_at_another_batch_size(server, stateful):
    first = stateful(Loader(server.url, TABLE), num_workers=2)
    next(iter(first))
    resumed = stateful(Loader(server.url, TABLE, batch_size=7), num_workers=2)
    resumed.load_state_dict(first.state_dict())
    with pytest.raises(ValueError, match="batch_size"):
        list(resumed)

"""Large batches from a server on this machine, which come through memory that the client lends."""

import gc
import mmap
import os
import sys
import time

import numpy as np
import pytest
from harness import LARGE, needs

from batchwell import Loader, _lent, _offers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="shared memory needs Linux")

# From 30 kB to 1.2 MB a batch, so that some take an offer and some outgrow theirs.
SIDES = {"resize": {"short_side": [50, 100, 200, 400]}}
VARIED = LARGE | {
    "features": LARGE["features"] | {"picture": {"image": {"dir": "pictures", "transforms": [SIDES]}}},
    "batch": {"size": 1, "mode": "padded"},
}


@pytest.fixture(autouse=True)
def no_earlier_buffers():
    gc.collect()


def is_shared(array):
    while not isinstance(array, mmap.mmap) and array is not None:
        array = array.obj if isinstance(array, memoryview) else array.base
    return array is not None


def contents(batches):
    return [(batch.cursor, batch["picture"].shape, batch["picture"].tobytes()) for batch in batches]


def over_socket(server, spec, **options):
    return contents(Loader(server.url, spec, shared_memory=False, **options))


def descriptors():
    return len(os.listdir("/proc/self/fd"))


@pytest.mark.parametrize("spec", [LARGE, VARIED])
def test_batches_equal_those_of_the_socket(server, spec):
    loader = Loader(server.url, spec, shuffle=True)
    for epoch in range(3):
        assert contents(loader) == over_socket(server, spec, shuffle=True, epoch=epoch)
    large = [is_shared(batch["picture"]) for batch in loader if batch["picture"].nbytes > _offers.LEAST_SIZE]
    assert sum(large) > len(large) / 2


def test_buffers_are_reused_from_pass_to_pass(server):
    loader = Loader(server.url, LARGE, prefetch=1)
    addresses = {batch["picture"].ctypes.data for _ in range(6) for batch in loader}
    assert len(addresses) < 6 * len(loader) / 3


def test_it_can_be_turned_off(server):
    assert not any(is_shared(batch["picture"]) for batch in Loader(server.url, LARGE, shared_memory=False))


def test_a_proxy_gets_the_whole_stream(server, proxy):
    batches = list(Loader(proxy.url, LARGE))
    assert contents(batches) == over_socket(server, LARGE)
    assert not any(is_shared(batch["picture"]) for batch in batches)


def test_a_server_of_another_user_is_offered_nothing(server, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    batches = list(Loader(server.url, LARGE))
    assert contents(batches) == over_socket(server, LARGE)
    assert not any(is_shared(batch["picture"]) for batch in batches)


@pytest.mark.parametrize("tensors", ["numpy", "torch", "jax", "tensorflow"])
def test_what_a_program_keeps_never_changes(server, tensors):
    needs(tensors)
    loader = Loader(server.url, LARGE, tensors=tensors)
    kept = [batch["picture"][1:] for _ in range(6) for batch in loader]
    wanted = [batch["picture"][1:] for batch in Loader(server.url, LARGE, shared_memory=False)]
    assert all(np.array_equal(a, b) for a, b in zip(kept, 6 * wanted, strict=True))


def test_kept_batches_take_few_descriptors_and_give_them_back(server):
    before = descriptors()
    loader = Loader(server.url, LARGE)
    kept = [batch for _ in range(6) for batch in loader]
    assert 0 < sum(is_shared(batch["picture"]) for batch in kept) <= _lent._MOST_IN_LOADER < len(kept)
    assert descriptors() <= before + 2 * _lent._MOST_IN_LOADER + 4
    del kept, loader
    for _ in range(500):  # The last pass's thread ends by itself.
        gc.collect()
        if descriptors() <= before:
            break
        time.sleep(0.01)
    assert descriptors() <= before


def test_batches_come_over_the_socket_when_no_memory_can_be_had(server, monkeypatch):
    def full(*_):
        raise OSError("no space")

    monkeypatch.setattr(os, "posix_fallocate", full)
    assert contents(Loader(server.url, LARGE)) == over_socket(server, LARGE)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_keeps_its_batch(server):
    loader = Loader(server.url, LARGE, shuffle=True)
    pictures = [batch["picture"] for batch in loader]
    assert any(map(is_shared, pictures))
    wanted = [picture.tobytes() for picture in pictures]
    waiting, go_on = os.pipe()
    child = os.fork()
    if not child:
        os.read(waiting, 1)
        os._exit([picture.tobytes() for picture in pictures] != wanted)
    try:
        del pictures
        assert len(list(loader)) == len(wanted)
    finally:
        os.write(go_on, b"x")
        os.close(go_on)
        os.close(waiting)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_writes_stay_within_each_side_of_a_fork(server):
    pictures = [batch["picture"] for batch in Loader(server.url, LARGE)]
    assert any(map(is_shared, pictures))
    for level in (1, 2):
        for picture in pictures:
            picture[0] = level
        waiting, go_on = os.pipe()
        child = os.fork()
        if not child:
            os.read(waiting, 1)
            untouched = all(
                (picture[0] == level).all() and (picture[1] != 100 + level).all() for picture in pictures
            )
            for picture in pictures:
                picture[0] = 200
            os._exit(not untouched)
        for picture in pictures:
            picture[1] = 100 + level
        os.write(go_on, b"x")
        os.close(go_on)
        os.close(waiting)
        assert os.waitpid(child, 0)[1] == 0
        assert all((picture[0] == level).all() for picture in pictures)


def test_a_loader_whose_batches_are_kept_leaves_buffers_to_the_next(server):
    first = Loader(server.url, LARGE)
    kept = [batch for _ in range(6) for batch in first]
    assert not is_shared(kept[-1]["picture"])
    assert any(is_shared(batch["picture"]) for batch in Loader(server.url, LARGE))


def test_an_unfinished_pass_does_not_spoil_the_next(server):
    loader = Loader(server.url, LARGE, shuffle=True)
    for epoch in range(8):
        loader.set_epoch(epoch)
        begun = [batch for _, batch in zip(range(3), loader, strict=False)]
        assert contents(begun) == over_socket(server, LARGE, shuffle=True, epoch=epoch, limit=3)


def test_a_killed_server_loses_no_batch(data, start_server):
    server = start_server("--data", data)
    found = []
    for batch in Loader(server.url, LARGE, prefetch=1):
        found += contents([batch])
        if batch.index == 3:
            server.kill()
            server.start()
    assert found == over_socket(server, LARGE)


def test_a_trainer_that_stalls_is_cut_off_and_resumes(data, start_server):
    server = start_server("--data", data, "--idle-timeout", "100ms")
    batches = iter(Loader(server.url, LARGE, prefetch=1))
    found = contents([next(batches), next(batches)])
    for _ in range(1000):
        if '"outcome":"stalled"' in server._log.read_text():
            break
        time.sleep(0.01)
    assert '"outcome":"stalled"' in server._log.read_text()
    assert found + contents(batches) == over_socket(server, LARGE)

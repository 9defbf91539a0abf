"""What only the client can hold fixed, since it spans streams: vocabularies, and the count of skipped records."""

import json
from itertools import islice

import pytest
from harness import FLAWED, chunked, ids, messages, needs

from batchwell import DataChangedError, Loader, ServerError

PETS = {
    "files": "pets.csv",
    "features": {"id": {"from": "kind", "dtype": "int64", "vocabulary": {"files": "kinds.csv"}}},
    "batch": {"size": 1},
}


def write(folder, pets, kinds):
    folder.mkdir(exist_ok=True)
    for name, rows in (("pets.csv", pets), ("kinds.csv", kinds)):
        (folder / name).write_text("kind,legs\n" + "".join(f"{row},4\n" for row in rows.split()))
    return folder


@pytest.fixture
def pets(tmp_path, start_server):
    return start_server("--data", write(tmp_path, "dog cat dog", "dog cat"))


def test_vocabularies_are_in_id_order(pets):
    def vocabulary(given):
        spec = PETS | {"features": {"id": PETS["features"]["id"] | {"vocabulary": given}}}
        return Loader(pets.url, spec).vocabularies["id"]

    assert vocabulary({"files": "kinds.csv"}) == ["cat", "dog"]
    assert vocabulary(["dog", "cat"]) == vocabulary({"cat": 1, "dog": 0}) == ["dog", "cat"]
    assert list(vocabulary({"cat": 7, "dog": 1}).items()) == [("dog", 1), ("cat", 7)]


def test_a_vocabulary_may_not_change_between_epochs_but_the_data_may_grow(pets, tmp_path):
    loader = Loader(pets.url, PETS)
    assert ids(loader) == [[1], [0], [1]]
    write(tmp_path, "dog cat dog cat", "dog cat cat")
    assert ids(loader) == [[1], [0], [1], [0]] and len(loader) == 4
    write(tmp_path, "dog cat dog cat", "dog cat ant")
    with pytest.raises(DataChangedError, match="vocabulary of 'id'") as caught:
        next(iter(loader))
    assert caught.value.code == "data_changed"


@pytest.mark.parametrize("served", [2, 9])
def test_a_vocabulary_may_not_change_across_a_resume(pets, tmp_path, served):
    loader = Loader(pets.url, PETS)
    list(islice(loader, served))
    resumed = Loader(pets.url, PETS)
    resumed.load_state_dict(json.loads(json.dumps(loader.state_dict())))
    write(tmp_path, "dog cat dog", "dog cat ant")
    with pytest.raises(DataChangedError):
        next(iter(resumed))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize(("rows", "kinds"), [("dog cat dog", "dog cat ant"), ("dog dog cat", "dog cat")])
def test_replicas_may_not_differ(pets, start_server, tmp_path, rows, kinds, workers):
    data = needs("torch").utils.data if workers else None
    other = start_server("--data", write(tmp_path / "other", rows, kinds))
    loader = Loader([pets.url, other.url], PETS, limit=2)
    with pytest.raises(DataChangedError):
        ids(data.DataLoader(loader, batch_size=None, num_workers=workers) if workers else loader)


@pytest.mark.parametrize("replicas", [1, 3])
@pytest.mark.parametrize("reconnect", [False, True])
def test_max_skipped_counts_over_replicas_and_connections(proxy, replicas, reconnect):
    def loader(most):
        if reconnect:
            proxy.script = [lambda body: chunked(b"".join(islice(messages(body), 2)))] * 2
        spec = FLAWED | {"max_skipped": most}
        return Loader([proxy.url] * replicas, spec, batch_size=2, records=[52, 0, 52, 1, 52, 2])

    assert ids(loader(3)) == [[0], [1], [2]]
    batches = []
    with pytest.raises(ServerError) as caught:
        batches.extend(loader(2))
    assert ids(batches) == [[0], [1]]
    assert (caught.value.status, caught.value.code, caught.value.problem["record"]) == (
        422,
        "too_many_skipped",
        52,
    )


def test_warnings_are_given_and_logged_once(start_server, data, tmp_path, caplog):
    (tmp_path / "photos" / "cat").mkdir(parents=True)
    for name in ("a.bmp", "b.bmp"):
        (tmp_path / "photos" / "cat" / name).write_bytes((data / "pictures" / "0-0.bmp").read_bytes())
    loader = Loader(start_server("--data", tmp_path).url, {"files": "photos"})
    assert len(list(loader)) == len(list(loader)) == 1
    assert loader.warnings and all(caplog.text.count(warning) == 1 for warning in loader.warnings)

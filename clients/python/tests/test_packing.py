"""Packed, mixed, budgeted and left-padded batches. Record n of the albums has the widths 2 to 2 + n % 3."""

import numpy as np
import pytest
from harness import ALBUMS, TABLE, needs

from batchwell import BatchwellError, Loader

FRAMEWORKS = ["numpy", "torch", "jax", "tensorflow"]
WIDTH = ALBUMS["features"]["width"]
PACKED = ALBUMS | {"batch": {"mode": "packed", "by": "width", "size": 2, "length": 4}}
MIXED = {
    "mix": [
        {"files": "albums.csv", "weight": 1, "split": [0, 0.3]},
        {"files": "albums.csv", "weight": 2, "split": [0.3, 1]},
    ],
    "csv": ALBUMS["csv"],
    "features": {"width": WIDTH},
    "epoch_size": 7,
    "batch": {"mode": "packed", "size": 1, "length": 2},
}
BUDGETED = ALBUMS | {
    "features": {"width": WIDTH},
    "batch": {"mode": "bucketed", "by": "width", "max_tokens": 7},
}


def first(server, spec, tensors="numpy", **options):
    needs(tensors)
    return next(iter(Loader(server.url, spec, tensors=tensors, **options)))


def plain(value):
    return np.asarray(value).tolist()


@pytest.mark.parametrize("tensors", FRAMEWORKS)
def test_what_follows_from_the_segments(server, tensors):
    batch = first(server, PACKED, tensors, records=[0, 1, 2, 3])
    assert plain(batch["width"]) == [[2, 2, 3, 2], [3, 4, 2, -1]]
    assert batch.segments.tolist() == [[1, 2, 1], [2, 1, 0]]
    assert batch.records.tolist() == [[0, 1, 2], [2, 3, -1]]
    assert (batch.count, batch.parts, batch.filler.tolist()) == (2, None, [False, False])
    assert plain(batch.segment_ids()) == [[1, 2, 2, 3], [1, 1, 2, 0]]
    assert plain(batch.positions()) == [[0, 0, 1, 0], [0, 1, 0, 0]]
    assert plain(batch.cu_seqlens()) == [0, 1, 3, 4, 6, 7, 8]
    assert np.asarray(batch.cu_seqlens()).dtype == np.int32
    assert plain(batch.mask("width")) == [[True] * 4, [True] * 3 + [False]]
    for derived in (batch.segment_ids(), batch.positions(), batch.cu_seqlens(), batch.mask("width")):
        assert type(derived) is type(batch["width"])


@pytest.mark.parametrize("tensors", FRAMEWORKS)
def test_unpad_gives_each_piece_with_its_records_other_values(server, tensors):
    batch = first(server, PACKED, tensors, records=[0, 1, 2, 3])
    pieces = batch.unpad()
    assert [plain(piece["width"]) for piece in pieces] == [[2], [2, 3], [2], [3, 4], [2]]
    for n, piece in zip([0, 1, 2, 2, 3], pieces, strict=True):
        expected = [np.full((1 + n, 2 + i, 3), n).tolist() for i in range(1 + n % 3)]
        assert [plain(picture) for picture in piece["picture"]] == expected
    # Album 0's pictures are black, like the padding.
    np.testing.assert_array_equal(batch.mask("picture")[1], np.asarray(batch["picture"])[1, ..., 0] > 0)


def test_positions_go_where_the_batch_has_moved(server):
    batch = first(server, PACKED, "torch").to("meta")
    assert batch.positions().is_meta and batch.cu_seqlens().is_meta and batch.segments[0, 0] == 1


def test_only_a_packed_batch_has_segments(server):
    batch = first(server, TABLE)
    assert batch.segments is None
    with pytest.raises(ValueError, match="not packed"):
        batch.positions()


def test_len_follows_the_epochs_of_a_packed_mix(server):
    loader = Loader(server.url, MIXED, shuffle=True)
    counts = []
    for _ in range(8):
        counts.append(len(loader))
        batches = list(loader)
        assert len(batches) == counts[-1]
        assert all(np.array_equal(batch.parts < 0, batch.records < 0) for batch in batches)
        assert {part for batch in batches for part in batch.parts.flat} == {0, 1}
    assert len(set(counts)) > 1


@pytest.mark.parametrize("spec", [PACKED, MIXED, BUDGETED], ids=["packed", "mixed", "budgeted"])
def test_a_state_resumes_exactly(server, spec):
    whole = [plain(batch["width"]) for batch in Loader(server.url, spec, shuffle=True)]
    loader = Loader(server.url, spec, shuffle=True)
    state = loader.state_dict(after=next(iter(loader)))
    loader.load_state_dict(state)
    assert [plain(batch["width"]) for batch in loader] == whole[1:]


@pytest.mark.parametrize("spec", [PACKED, MIXED, BUDGETED], ids=["packed", "mixed", "budgeted"])
def test_a_tf_dataset_has_the_same_batches(server, spec):
    needs("tensorflow")
    elements = Loader(server.url, spec).as_tf_dataset()
    for element, batch in zip(elements, Loader(server.url, spec), strict=True):
        assert plain(element["width"]) == plain(batch["width"])
        for name in ("records", "parts", "segments"):
            assert plain(element.get(f"batch/{name}")) == plain(getattr(batch, name))


def test_filler_marks_packed_rows(server):
    spec = PACKED | {"batch": PACKED["batch"] | {"remainder": "pad"}}
    batches = [batch for shard in range(3) for batch in Loader(server.url, spec, shard=shard, shards=3)]
    assert {batch["width"].shape for batch in batches} == {(2, 4)}
    assert sum(batch.segments[~batch.filler].sum() for batch in batches) == 60


def test_too_few_rows_fail_on_every_rank_at_once(server):
    spec = PACKED | {"batch": PACKED["batch"] | {"size": 1}}
    with pytest.raises(BatchwellError, match="15 rows are too few"):
        first(server, spec, shard=0, shards=2)


@pytest.mark.parametrize("shards", [1, 2, 3, 4])
def test_every_rank_has_as_many_batches_of_a_token_budget(server, shards):
    loaders = [Loader(server.url, BUDGETED, shuffle=True, shard=i, shards=shards) for i in range(shards)]
    ranks = [list(loader) for loader in loaders]
    assert {len(batches) for batches in ranks} == {len(loaders[0])}
    assert sorted(n for batches in ranks for batch in batches for n in batch.records) == list(range(30))


def test_batch_size_cannot_replace_a_token_budget(server):
    with pytest.raises(ValueError, match="leave batch_size out"):
        Loader(server.url, BUDGETED, batch_size=4)


@pytest.mark.parametrize("tensors", FRAMEWORKS)
def test_mask_and_unpad_know_the_side(server, tensors):
    batch = first(server, ALBUMS | {"features": {"width": WIDTH | {"pad_side": "left"}}}, tensors)
    assert plain(batch["width"])[:2] == [[-1, -1, 2], [-1, 2, 3]]
    np.testing.assert_array_equal(batch.mask("width"), np.asarray(batch["width"]) != -1)
    assert [plain(record["width"]) for record in batch.unpad()] == [[2], [2, 3], [2, 3, 4], [2]]

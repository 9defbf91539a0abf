import pickle

import numpy as np
import pytest
from harness import ALBUMS, TABLE, needs

from batchwell import Batch, Loader

FRAMEWORKS = ["numpy", "torch", "jax", "tensorflow"]


def first(server, spec, tensors="numpy", mode="padded"):
    needs(tensors)
    return next(iter(Loader(server.url, spec | {"batch": {"size": 4, "mode": mode}}, tensors=tensors)))


def pictures(layout):
    return {"files": "albums.csv", "features": {"picture": {"image": {"dir": "pictures", "layout": layout}}}}


@pytest.mark.parametrize("tensors", FRAMEWORKS)
@pytest.mark.parametrize("mode", ["padded", "ragged"])
def test_unpad_gives_each_records_own_values(server, tensors, mode):
    albums = first(server, ALBUMS, tensors, mode).unpad()
    assert [np.asarray(album["width"]).tolist() for album in albums] == [[2], [2, 3], [2, 3, 4], [2]]
    for n, album in enumerate(albums):
        expected = [np.full((1 + n, 2 + i, 3), n).tolist() for i in range(1 + n % 3)]
        assert [np.asarray(picture).tolist() for picture in album["picture"]] == expected
    planar = [
        np.asarray(record["picture"]) for record in first(server, pictures("chw"), tensors, mode).unpad()
    ]
    assert [picture.shape for picture in planar] == [(3, 1, 2), (3, 2, 2), (3, 2, 3), (3, 3, 2)]
    assert [np.unique(picture).tolist() for picture in planar] == [[0], [1], [1], [2]]


def test_unpad_of_features_without_padding(server):
    assert first(server, TABLE).unpad()[3] == {"id": 3, "half": 1.5, "name": "né3"}


@pytest.mark.parametrize("tensors", FRAMEWORKS)
def test_a_mask_is_true_at_the_data(server, tensors):
    batch = first(server, ALBUMS, tensors)
    assert type(batch.mask("width")) is type(batch["width"])
    np.testing.assert_array_equal(batch.mask("width"), np.asarray(batch["width"]) != -1, strict=True)
    # Album 0's pictures are black, like the padding.
    np.testing.assert_array_equal(batch.mask("picture")[1:], np.asarray(batch["picture"])[1:, ..., 0] > 0)
    planar = first(server, pictures("chw"), tensors)
    np.testing.assert_array_equal(planar.mask("picture")[1:], np.asarray(planar["picture"])[1:, 0] > 0)


def test_only_a_padded_feature_has_a_mask(server):
    for batch, name in ((first(server, TABLE), "id"), (first(server, ALBUMS, mode="ragged"), "width")):
        with pytest.raises(ValueError, match="not a padded feature"):
            batch.mask(name)


@pytest.mark.parametrize("tensors", FRAMEWORKS)
def test_a_moved_batch_has_all_its_attributes(server, tensors):
    batch = first(server, ALBUMS, tensors)
    moved = batch.to(needs("jax").devices("cpu")[0] if tensors == "jax" else "cpu")
    assert type(moved) is Batch and moved is not batch and vars(moved).keys() == vars(batch).keys()
    assert np.asarray(moved.lengths["width"]).tolist() == [1, 2, 3, 1]
    assert moved.filler.tolist() == [False] * 4


def test_lengths_go_where_torch_moves_the_features(server):
    torch = needs("torch")
    batch = first(server, ALBUMS, "torch")
    meta = torch.device("meta")
    by_ddp = torch.distributed.utils._recursive_to(batch, meta, False)[0]
    converted = torch.utils.data.default_convert(pickle.loads(pickle.dumps(first(server, ALBUMS))))
    for moved in (batch.to(meta, non_blocking=True), by_ddp, converted.to(meta)):
        assert (
            moved["width"].is_meta
            and moved.lengths["width"].is_meta
            and moved.item_lengths["picture"].is_meta
        )
        assert moved.records.tolist() == [0, 1, 2, 3] and moved.cursor == batch.cursor
    assert not batch.lengths["width"].is_meta


def test_a_rebuilt_batch_keeps_its_attributes_unless_its_shapes_differ(server):
    batch = first(server, ALBUMS)
    assert Batch({name: value + 1 for name, value in batch.items()}).lengths["width"].tolist() == [1, 2, 3, 1]
    assert not hasattr(Batch({name: value[:2] for name, value in batch.items()}), "lengths")


def test_a_compiled_model_takes_a_batch(server):
    torch = needs("torch")
    batch = first(server, ALBUMS, "torch")

    def total(batch):
        return sum(value.sum() for _, value in batch.items()) + batch.lengths["width"].sum()

    assert torch.compile(total, backend="eager", fullgraph=True)(batch) == total(batch)

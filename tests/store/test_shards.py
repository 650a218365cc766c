import h5py
import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.store import shards
from stratcal.store.shards import Shards

KEYS = [bytes([index]).ljust(16, b"\0") for index in range(3)]
RESULTS = {
    "well/thickness": np.arange(3000, dtype=np.float32).reshape(3, 10, 100),
    "failed": np.array([True, False, True]),
    "empty": np.zeros((3, 0), dtype=np.int16),
}


@pytest.fixture
def shard(tmp_path):
    store = Shards(tmp_path, "work")
    for part in [slice(0, 2), slice(2, 3)]:
        store.add(KEYS[part], {name: values[part] for name, values in RESULTS.items()})
    store.write()
    (path,) = (tmp_path / "shards").iterdir()
    return path


def load(folder, work="work", wanted=KEYS):
    return list(Shards(folder, work).load(wanted))


def test_rows_come_back_with_their_keys_names_types_and_order(shard, tmp_path):
    ((keys, results),) = load(tmp_path)
    assert keys == KEYS
    assert list(results) == list(RESULTS)
    for name, values in RESULTS.items():
        np.testing.assert_array_equal(results[name], values, strict=True)


def test_a_shard_is_plain_hdf5_with_a_format_version(shard):
    with h5py.File(shard) as file:
        assert file.attrs["format"] == 1
        assert file["results/failed"].shape == (3,)


def test_shards_of_other_work_or_other_rows_are_passed_over(shard, tmp_path):
    assert load(tmp_path, work="other") == load(tmp_path, wanted=[b"other"]) == []


def flipping(position):
    return lambda image: image[:position] + bytes([image[position] ^ 1]) + image[position + 1 :]


@pytest.mark.parametrize(
    "damage", [lambda image: b"", lambda image: image[:5000], flipping(60), flipping(-100)]
)
def test_a_damaged_shard_is_set_aside_with_a_warning(shard, tmp_path, caplog, damage):
    shard.write_bytes(damage(shard.read_bytes()))
    assert load(tmp_path) == []
    assert list(shard.parent.iterdir()) == [shard.with_suffix(".damaged")]
    assert shard.name in caplog.text


def test_a_newer_format_is_refused(shard, tmp_path):
    shard.rename(shard.with_name(shard.name.replace("v1", "v2")))
    with pytest.raises(InputError, match="upgrade stratcal"):
        load(tmp_path)


@pytest.mark.parametrize("limit", ["WRITE_AFTER_SECONDS", "WRITE_AFTER_BYTES"])
def test_rows_are_held_until_either_limit_and_written_once(tmp_path, monkeypatch, limit):
    store = Shards(tmp_path, "work")
    store.add(KEYS, RESULTS)
    store.write_if_due()
    assert load(tmp_path) == []
    monkeypatch.setattr(shards, limit, 0)
    store.write_if_due()
    store.write_if_due()
    assert len(load(tmp_path)) == 1

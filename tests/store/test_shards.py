import io
import tarfile

import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.store import pieces, shards
from stratcal.store.fingerprint import fingerprint, row_keys
from stratcal.store.index import Index
from stratcal.store.shards import Appender

WORK = fingerprint("work")
KEYS = row_keys(WORK, np.arange(6.0)[:, None])
RESULTS = {
    "well/thickness é": np.arange(6000, dtype=np.float32).reshape(6, 10, 100),
    "odd": np.arange(6) % 2 == 1,
    "empty": np.zeros((6, 0), dtype=np.int16),
}
PARTS = [slice(0, 2), slice(2, 3), slice(3, 6)]


def append(appender, part):
    return appender.append(WORK, KEYS[part], {name: x[part] for name, x in RESULTS.items()})


@pytest.fixture
def shard(tmp_path):
    appender = Appender(Index(tmp_path).folder)
    return [append(appender, part) for part in PARTS][-1].shard


def stored(campaign, work=WORK):
    """The numbers of the rows that load, each checked against what was stored."""
    found = []
    for place, within, rows in Index(campaign).find(work, KEYS[::-1], np.arange(6)[::-1]):
        if content := pieces.read(place):
            loaded = pieces.decode(place, content)[within]
            assert list(loaded.dtype.names) == list(RESULTS)
            for name, values in RESULTS.items():
                np.testing.assert_array_equal(loaded[name], values[rows], strict=True)
            found += rows.tolist()
    return sorted(found)


def test_rows_come_back_with_their_names_types_and_shapes(shard, tmp_path):
    assert stored(tmp_path) == [0, 1, 2, 3, 4, 5]
    assert stored(tmp_path, fingerprint("other")) == []


def test_a_shard_is_a_tar_of_keys_and_npy_without_pickles(shard):
    with tarfile.open(shard) as archive:
        member = io.BytesIO(archive.extractfile(archive.getmembers()[0]).read())
        assert member.read(32) == KEYS[:2].tobytes()
        assert np.load(member, allow_pickle=False)["odd"].tolist() == [False, True]


def test_the_index_finds_what_it_is_told_between_searches(tmp_path):
    index = Index(tmp_path)
    appender = Appender(index.folder)
    for part in PARTS:
        index.add(append(appender, part), KEYS[part].tobytes())
        rows = [row for hit in index.find(WORK, KEYS, np.arange(6)) for row in hit.rows]
        assert rows == list(range(part.stop))


def flipping(position):
    return lambda image: image[:position] + bytes([image[position] ^ 1]) + image[position + 1 :]


@pytest.mark.parametrize(
    ("damage", "left"),
    [
        (lambda image: b"", []),
        (lambda image: bytes(len(image)), []),
        (lambda image: image[:100], []),
        (lambda image: image[:-5000], [0, 1, 2]),
        (lambda image: image + b"half a header", [0, 1, 2, 3, 4, 5]),
        (flipping(5), [2, 3, 4, 5]),
    ],
)
def test_a_damaged_shard_is_set_aside_once_and_its_sound_pieces_kept(
    shard, tmp_path, caplog, damage, left
):
    shard.write_bytes(damage(shard.read_bytes()))
    assert stored(tmp_path) == stored(tmp_path) == left
    assert shard.with_suffix(".damaged").exists()
    assert caplog.text.count("set aside") == caplog.text.count(shard.name) == 1


def test_a_flipped_bit_in_the_results_is_never_loaded(shard, tmp_path):
    shard.write_bytes(flipping(2000)(shard.read_bytes()))
    assert stored(tmp_path) == [2, 3, 4, 5]


def test_a_newer_format_is_refused(shard, tmp_path):
    shard.rename(shard.with_name(shard.name.replace("v1", "v2")))
    with pytest.raises(InputError, match="upgrade stratcal"):
        stored(tmp_path)


def test_a_full_shard_is_followed_by_another(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "FULL_BYTES", 10_000)
    appender = Appender(Index(tmp_path).folder)
    first, second, third = (append(appender, part).shard for part in PARTS)
    assert first == second != third


def test_the_shards_of_many_jobs_are_merged_even_if_a_kill_cut_one_short(tmp_path, monkeypatch):
    folder = Index(tmp_path).folder
    places = [append(Appender(folder), slice(row, row + 1)) for row in range(6)]
    places[2].shard.write_bytes(places[2].shard.read_bytes()[:1000])
    monkeypatch.setattr(shards, "MERGE_ABOVE_FILES", 5)
    assert stored(tmp_path) == [0, 1, 3, 4, 5]
    assert len(shards.listed(folder)) == 1


def test_a_node_that_cannot_see_the_folder_says_so(tmp_path):
    with pytest.raises(InputError, match="a disk that all nodes share"):
        append(Appender(tmp_path / "elsewhere"), PARTS[0])

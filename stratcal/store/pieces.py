"""A piece: the results of one task, as a member of a tar file. See `docs/format.md`."""

import io
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.lib import format as npy

from stratcal.arrays import Arrays
from stratcal.store.fingerprint import KEY, Keys

NAME = re.compile(r"(?P<work>[0-9a-f]{32})-(?P<rows>\d+)-(?P<crc>[0-9a-f]{8})")


class Place(NamedTuple):
    """Where a piece's content lies."""

    shard: Path
    offset: int
    size: int
    work: str
    rows: int
    crc: int

    @property
    def end(self) -> int:
        return self.offset - tarfile.BLOCKSIZE + self.footprint

    @property
    def footprint(self) -> int:
        """Its bytes in the shard, with the header and the padding."""
        return tarfile.BLOCKSIZE + self.size + -self.size % tarfile.BLOCKSIZE


def encode(keys: Keys, results: Arrays) -> memoryview:
    """Results are copied once, straight to their place: a GPU makes hundreds of MB a second."""
    layout = np.dtype([(name, values.dtype, values.shape[1:]) for name, values in results.items()])
    start = io.BytesIO()
    start.write(keys.tobytes())
    header = npy.header_data_from_array_1_0(np.empty(0, layout)) | {"shape": (len(keys),)}
    npy.write_array_header_2_0(start, header)
    content = np.empty(start.tell() + len(keys) * layout.itemsize, np.uint8)
    content[: start.tell()] = start.getbuffer()
    rows = content[start.tell() :].view(layout)
    for name, values in results.items():
        rows[name] = values
    return content.data


def decode(place: Place, content: bytes) -> np.ndarray:
    """A structured array, with a field for each result."""
    stream = io.BytesIO(content)
    stream.seek(KEY.itemsize * place.rows)
    return np.load(stream, allow_pickle=False, max_header_size=len(content))


def write(file: BinaryIO, shard: Path, work: str, rows: int, content: bytes | memoryview) -> Place:
    crc = zlib.crc32(content)
    header = tarfile.TarInfo(f"{work}-{rows}-{crc:08x}")
    header.size = len(content)
    file.write(header.tobuf(tarfile.GNU_FORMAT))
    place = Place(shard, file.tell(), len(content), work, rows, crc)
    file.write(content)
    file.write(bytes(-len(content) % tarfile.BLOCKSIZE))
    return place


def read(place: Place) -> bytes | None:
    """None if the piece is damaged or gone."""
    with suppress(FileNotFoundError), place.shard.open("rb") as file:
        file.seek(place.offset)
        if zlib.crc32(content := file.read(place.size)) == place.crc:
            return content
    return None


def scan(shard: Path) -> Iterator[tuple[Place, bytes]]:
    """Each whole piece with its keys, passing over whatever else the file holds."""
    end = shard.stat().st_size
    with (
        suppress(tarfile.TarError),
        shard.open("rb") as file,
        tarfile.open(fileobj=file, mode="r:", ignore_zeros=True) as archive,
    ):
        for member in archive:
            name = NAME.fullmatch(member.name)
            if name and member.offset_data + member.size <= end:
                work, rows, crc = name["work"], int(name["rows"]), int(name["crc"], 16)
                file.seek(member.offset_data)
                keys = file.read(KEY.itemsize * rows)
                yield Place(shard, member.offset_data, member.size, work, rows, crc), keys

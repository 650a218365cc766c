"""The length that a classic netCDF file's header promises.

The netCDF library reads the missing end of such a file as zeros, and tells no offsets.
"""

import math
from pathlib import Path
from typing import BinaryIO

_BYTES_OF_TYPE = dict(enumerate((1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8), 1))
# The bytes of a count and of an offset.
_WIDTHS = {b"CDF\x01": (4, 4), b"CDF\x02": (4, 8), b"CDF\x05": (8, 8)}


def require_whole(path: Path) -> None:
    """Raise an OSError for a classic file that is cut short."""
    size = path.stat().st_size
    with path.open("rb") as file:
        widths = _WIDTHS.get(file.read(4))
        if widths and size < (promised := _Header(file, size, *widths).end_of_data()):
            raise OSError(f"it is cut to {size} of {promised} bytes")


def _padded(size: int) -> int:
    return size + -size % 4


class _Header:
    def __init__(self, file: BinaryIO, size: int, count_bytes: int, offset_bytes: int) -> None:
        self._file, self._size = file, size
        self._count_bytes, self._offset_bytes = count_bytes, offset_bytes

    def end_of_data(self) -> int:
        records = self._count()
        lengths = {}
        for dimension in self._list():
            self._skip(self._count())
            lengths[dimension] = self._count()
        self._skip_attributes()
        ends, in_records = [0], []
        for _ in self._list():
            self._skip(self._count())
            shape = [lengths[self._count()] for _ in range(self._count())]
            self._skip_attributes()
            # The record dimension has the length 0.
            size = _BYTES_OF_TYPE[self._integer(4)] * math.prod(filter(None, shape))
            self._count()  # the padded size, which overflows for a large variable
            start = self._integer(self._offset_bytes)
            if 0 in shape:
                in_records.append((start, size))
            else:
                ends.append(start + size)
        sizes = [size for _, size in in_records]
        stride = sizes[0] if len(sizes) == 1 else sum(map(_padded, sizes))
        if records:
            ends += [start + (records - 1) * stride + size for start, size in in_records]
        return max(ends)

    def _integer(self, size: int) -> int:
        if len(content := self._file.read(size)) < size:
            raise OSError("its header is cut")
        return int.from_bytes(content, "big")

    def _count(self) -> int:
        return self._integer(self._count_bytes)

    def _list(self) -> range:
        self._integer(4)  # the tag
        return range(self._count())

    def _skip(self, size: int) -> None:
        self._file.seek(min(_padded(size), self._size), 1)

    def _skip_attributes(self) -> None:
        for _ in self._list():
            self._skip(self._count())
            self._skip(_BYTES_OF_TYPE[self._integer(4)] * self._count())

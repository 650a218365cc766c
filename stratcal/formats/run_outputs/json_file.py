"""JSON, with numbers also as Fortran prints them."""

import json
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from stratcal.errors import InputError
from stratcal.formats.decimals import number_or_nan, why_not
from stratcal.formats.field_numbers import fortran_number
from stratcal.formats.run_files import written_text
from stratcal.formats.run_outputs.names import Name, kept, matching
from stratcal.formats.run_outputs.selection import Array, OutputFile

_STRING_OR_WORD = re.compile(r'"(?:[^"\\]|\\.)*+"?|(?!true\b|false\b|null\b)([-+.*#\w]+)')


def open_json(path: Path) -> AbstractContextManager[OutputFile]:
    text = written_text(path, "utf-8")
    try:
        try:
            root = json.loads(text)
        except json.JSONDecodeError:
            # 1.0D+03, .5 and ***** are not JSON until they are in quotes.
            root = json.loads(_STRING_OR_WORD.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], text))
    except (ValueError, RecursionError) as error:
        where = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f"{path.name}{where}: not complete JSON ({getattr(error, 'msg', error)}); "
            "the run may have stopped early"
        ) from None
    return nullcontext(_Json(path.name, root))


class _Json:
    def __init__(self, file: str, root: Any) -> None:
        self._file, self._root = file, root

    def numbers(self, name: Name) -> Array:
        cells = self.labels(name)
        values = [
            cell if type(cell) is float else number_or_nan(_number, cell)
            for cell in cells.values.ravel().tolist()
        ]
        return cells._replace(values=np.array(values, float).reshape(cells.values.shape))

    def labels(self, name: Name) -> Array:
        whole = np.array(self._descended(self._root, name.keys), object)
        index = name.index_for(self._file, whole.shape)
        cells = np.array(whole[(*index, ...)], object)
        if any(isinstance(cell, list | dict) for cell in cells.ravel().tolist()):
            raise InputError(
                f"{self._file}: '{name.text}' holds keys, or lists of unequal length; "
                f"go on to a key or a position, as in '{name.path}/0'"
            )

        def fault(position: int) -> str:
            cause = why_not(_number, cells.ravel()[position])
            return f"{self._file}, '{name.text}', position {position}: {cause}"

        return Array(cells, kept([""] * whole.ndim, index), fault)

    def _descended(self, node: Any, keys: Sequence[str]) -> Any:
        if not keys:
            return node
        key, *rest = keys
        if isinstance(node, dict):
            # A key may itself hold a '/', as a unit does.
            if key not in node and (whole := "/".join(keys)) in node:
                return node[whole]
            found = key if key in node else matching(self._file, "key", key, node)
            return self._descended(node[found], rest)
        if not isinstance(node, list):
            raise InputError(f"{self._file}: no key '{key}' in a single value; shorten the name")
        if not re.fullmatch("-?[0-9]{1,18}", key):
            return [self._descended(record, keys) for record in node]
        if not -len(node) <= int(key) < len(node):
            raise InputError(
                f"{self._file}: no position {key} in a list of {len(node)}; count from 0, "
                "or the run may have stopped early"
            )
        return self._descended(node[int(key)], rest)


def _number(cell: object) -> float:
    return fortran_number(cell if isinstance(cell, str) else json.dumps(cell))

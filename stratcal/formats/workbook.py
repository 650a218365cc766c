"""A sheet of an xlsx workbook as tab-separated lines, so that it reads like any other table."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stratcal.errors import InputError, abridged
from stratcal.formats.decimals import is_number
from stratcal.formats.limits import require_small


def sheet_lines(path: Path, content: bytes, sheet: str | None) -> list[str]:
    # Not through pandas, which would turn an error such as #REF! into an innocent blank.
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_small(path, sum(part.file_size for part in archive.infolist()), "unpacked ")
        with warnings.catch_warnings(action="ignore"):  # of styles and features that it drops
            book = formulas = load_workbook(io.BytesIO(content))
            if any(next(_formula_cells(one), None) for one in formulas.worksheets):
                book = load_workbook(io.BytesIO(content), data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable workbook ({error}); save it as .xlsx") from None
    chosen = _chosen(path, book.worksheets, sheet)
    for cell in _formula_cells(formulas[chosen.title]):
        result = chosen[cell.coordinate]
        if result.value is None and result.data_type == "n":
            result.value = f"={cell.coordinate} has no stored result"
    return ["\t".join(map(_text, row)) for row in chosen.iter_rows()]


def _formula_cells(sheet: Any) -> Iterator[Any]:
    return (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")


def _chosen(path: Path, sheets: list[Any], name: str | None) -> Any:
    if name is None:
        shown = [one for one in sheets if one.sheet_state == "visible"]
        found = [one for one in shown if _holds_numbers(one)] or sheets[:1]
    else:
        found = [one for one in sheets if one.title.strip().casefold() == name.casefold()]
    if len(found) != 1:
        raise InputError(
            f"{path.name}: has the sheets {abridged([one.title for one in sheets])}; choose one "
            'with sheet = "NAME", or save it as a file of its own'
        )
    return found[0]


def _holds_numbers(sheet: Any) -> bool:
    """An empty sheet, or one of notes, cannot be the data."""
    return any(is_number(str(value)) for row in sheet.values for value in row)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{100 * value:.13f}%"  # as it is shown, which holds under any heading
    if isinstance(value, float) and len(repr(value).partition(".")[2]) == 3:
        return f"{value!r}0"  # so that 1.125 cannot be taken for thousands
    text = "" if value is None else " ".join(str(value).split())
    return '"' + text.replace('"', '""') + '"' if '"' in text else text

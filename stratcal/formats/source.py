"""An input file: its bytes, or its lines if it is text or a workbook."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from stratcal.errors import InputError
from stratcal.formats.limits import require_small
from stratcal.formats.text import Lines
from stratcal.formats.workbook import sheet_lines

_ZIP = b"PK\x03\x04"
_CARRIAGE_RETURNS = re.compile(r"\r(?:\r*\n)?")


@dataclass(frozen=True)
class Source:
    path: Path
    sheet: str | None = None  # of a workbook

    @cached_property
    def content(self) -> bytes:
        try:
            require_small(self.path, self.path.stat().st_size)
            return self.path.read_bytes()
        except OSError as error:
            raise InputError(
                f"{self.path}: {error.strerror}; give the path of a readable file"
            ) from None

    @cached_property
    def lines(self) -> Lines:
        """Those that hold anything, comments included."""
        if self.content.startswith(_ZIP):
            texts = sheet_lines(self.path, self.content, self.sheet)
        else:
            text = self._decoded().rstrip("\x1a")  # DOS's end of file
            texts = _CARRIAGE_RETURNS.sub("\n", text).split("\n")
        lines = Lines(range(1, len(texts) + 1), texts).where(str.strip)
        if not lines:
            raise InputError(f"{self.path}: the file is empty; give one that holds the data")
        return lines

    def _decoded(self) -> str:
        refusal = InputError(
            f"{self.path}: not UTF-8 text; save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8' "
            "or as .xlsx)"
        )
        if b"\0" in self.content:
            raise refusal
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise refusal from None


def as_source(file: Source | Path | str) -> Source:
    return file if isinstance(file, Source) else Source(Path(file))

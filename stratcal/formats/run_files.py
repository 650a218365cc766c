"""Files that a run should have written, and the signs that it did not finish them."""

from pathlib import Path

from stratcal.errors import InputError
from stratcal.formats.source import Source


def require_written(path: Path) -> None:
    if not path.is_file():
        raise InputError(
            f"{path.name} was not written; check the file's name, and what the program printed"
        )
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty; the run may have stopped early")


def written_text(path: Path, encoding: str) -> str:
    """The text, with '\\n' for each kind of line end."""
    require_written(path)
    text = Source(path).content.removeprefix(b"\xef\xbb\xbf").decode(encoding, errors="replace")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.rstrip("\x1a")  # DOS's end of file


OPEN_END = (
    "the last value touches the end of the file, so it may be cut short; "
    "have the program end its last line, or set model.open_end = true"
)

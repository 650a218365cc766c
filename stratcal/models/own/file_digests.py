"""Names files and folders by their content."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from stratcal.errors import InputError

NOT_CONTENT = {"__pycache__", ".git", ".ipynb_checkpoints", ".DS_Store"}


def digest_of_files(paths: Sequence[Path]) -> str:
    """By content and by name below each path's parent, so that moving them changes nothing."""
    named = [
        (file.relative_to(path.parent).as_posix(), digest_of_file(file))
        for path in paths
        for file in files_in(path)
    ]
    return digest_of_text(ascii(named))


def files_in(path: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """The file itself, or all below the folder, also through links."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        if above:  # a broken link or a pipe
            return []
        raise InputError(f"{path} is no file or folder; correct the path")
    if (real := path.resolve()) in above:
        return []
    entries = sorted(entry for entry in path.iterdir() if entry.name not in NOT_CONTENT)
    return [file for entry in entries for file in files_in(entry, (*above, real))]


def digest_of_file(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; make it readable") from None


def digest_of_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()

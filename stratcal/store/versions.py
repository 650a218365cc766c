"""Keeps a job from writing over what a later release has stored."""

from contextlib import suppress
from pathlib import Path

from stratcal.errors import InputError, NewerFormat
from stratcal.store import shards
from stratcal.store.progress import read_progress


def refuse_newer_formats(folder: Path) -> None:
    shards.listed(folder / shards.FOLDER_NAME)
    try:
        read_progress(folder)
    except NewerFormat:
        raise
    except InputError:  # missing or damaged, and about to be written anew
        pass
    for path in folder.glob("*.nc"):
        import netCDF4

        from stratcal.store.results import FORMAT

        with suppress(OSError), netCDF4.Dataset(path) as file:
            if (found := getattr(file, "stratcal_format", FORMAT)) > FORMAT:
                raise NewerFormat(path, found, FORMAT)

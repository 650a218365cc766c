"""Ways in which a command ends early that are no bug."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The message names the file, the place and the remedy; the exit status is 2."""


class JobFault(InputError):
    """Met during a run, but no fault of that member, so it ends the job."""


class NewerFormat(InputError):
    def __init__(self, path: object, found: int, known: int) -> None:
        super().__init__(
            f"{path} has format {found}, and this stratcal reads up to {known}; upgrade stratcal"
        )


class Stopped(BaseException):
    """The job was told to end early, and can be resumed; the exit status is 75.

    Like KeyboardInterrupt, it passes through handlers of ordinary faults.
    """


class Awaiting(Stopped):
    """The campaign needs runs that are made elsewhere; the exit status is 4."""


def is_the_machines(error: BaseException) -> bool:
    """A sick machine fails quickly, so it would draw task after task and fail them all."""
    return isinstance(error, MemoryError) or "cuda" in type(error).__module__


def suggestion(word: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    names = list(known)
    if close := get_close_matches(word.lower(), names, n=1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {abridged(names)}"


def abridged(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")

"""`progress.json`: how far the latest job on a campaign folder has come."""

import json
import time
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Literal

from stratcal.errors import InputError, NewerFormat
from stratcal.files import replacing

FORMAT = 1
FILE_NAME = "progress.json"
HEARTBEAT_SECONDS = 3.0
# Generous, since clocks differ between machines and a shared disk shows changes late.
SILENT_SECONDS = 90.0


@dataclass
class Stage:
    """Counts are rows. `done` includes `failed`, and `reused`: those stored before, or twice."""

    name: str
    state: Literal["waiting", "started", "finished"] = "waiting"
    total: int = 0
    done: int = 0
    reused: int = 0
    failed: int = 0
    wall_seconds: float = 0.0
    task_seconds: float = 0.0
    note: str = ""  # stands in for the counts where nobody knows the total beforehand

    @property
    def complete(self) -> bool:
        return bool(self.note) or self.done == self.total

    @property
    def seconds_left(self) -> float | None:
        """At the pace so far; None until a row has been computed."""
        computed = self.done - self.reused
        return self.wall_seconds * (self.total - self.done) / computed if computed else None


@dataclass
class Progress:
    """`reason` says why a job stopped or failed. Times are seconds since 1970."""

    ranks: int
    state: Literal["running", "finished", "stopped", "failed"] = "running"
    reason: str = ""
    started: float = field(default_factory=time.time)
    written: float = field(default_factory=time.time)
    stages: list[Stage] = field(default_factory=list)

    @property
    def killed(self) -> bool:
        """Whether the job fell silent without saying how it ended."""
        return self.state == "running" and time.time() - self.written > SILENT_SECONDS


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def write_progress(folder: Path, progress: Progress) -> None:
    progress.written = time.time()
    with replacing(folder / FILE_NAME) as partial:
        partial.write_text(json.dumps({"format": FORMAT, **asdict(progress)}, indent=1))


def read_progress(folder: Path) -> Progress:
    path = folder / FILE_NAME
    try:
        fields = json.loads(path.read_text())
        if (version := fields.pop("format")) > FORMAT:
            raise NewerFormat(path, version, FORMAT)
        return Progress(**fields | {"stages": [Stage(**stage) for stage in fields["stages"]]})
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder} has no {FILE_NAME}; name the folder that `stratcal run` writes to"
        ) from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read {path} ({error}); `stratcal run` writes it anew") from error

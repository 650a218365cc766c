"""Keeps `progress.json` fresh while a job lives, and records how it ends."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stratcal.errors import InputError, Stopped
from stratcal.store.progress import HEARTBEAT_SECONDS, Progress, write_progress


@contextmanager
def recording(folder: Path, progress: Progress) -> Iterator[None]:
    """Writes from a thread, so that the job also looks alive between stages."""
    ended = threading.Event()

    def write_if_possible() -> None:
        # A full disk is reported by the writing of results, and must not hide another fault.
        with suppress(InputError):
            write_progress(folder, progress)

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            write_if_possible()

    write_progress(folder, progress)  # refuses an unwritable folder before any work
    heartbeat = threading.Thread(target=beat, daemon=True)
    heartbeat.start()
    try:
        yield
        progress.state = "finished"
    except (KeyboardInterrupt, Stopped) as stop:
        progress.state, progress.reason = "stopped", str(stop) or "interrupted"
        raise
    except BaseException as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        progress.state, progress.reason = "failed", f"{kind}{error}"
        raise
    finally:
        ended.set()
        heartbeat.join()
        write_if_possible()

"""Counts a stage's rows and seconds, and shows them as they change."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from stratcal.parallel.display import Refresh, showing
from stratcal.store.progress import Stage


class Tally:
    def __init__(self, stage: Stage, refresh: Refresh) -> None:
        self._stage = stage
        self._refresh = refresh
        self._started = time.monotonic() - stage.wall_seconds

    def reused(self, sound: int, failed: int = 0) -> None:
        self._stage.reused += sound + failed
        self.computed(sound, failed, 0.0)

    def computed(self, sound: int, failed: int, seconds: float) -> None:
        self._stage.done += sound + failed
        self._stage.failed += failed
        self._stage.task_seconds += seconds
        self.tick()

    def tick(self) -> None:
        self._stage.wall_seconds = time.monotonic() - self._started
        self._refresh()


@contextmanager
def tallying(stage: Stage, rows: int) -> Iterator[Tally]:
    """Adds to the stage, which may be mapped any number of times."""
    stage.state = "started"
    stage.total += rows
    with showing(stage) as refresh:
        tally = Tally(stage, refresh)
        yield tally
        tally.tick()
    stage.state = "finished" if stage.complete else "started"

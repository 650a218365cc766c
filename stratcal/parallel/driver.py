"""Maps work over rows on all ranks, and skips what is stored. This is all there is to restart."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.parallel.crew import Crew, Round
from stratcal.parallel.display import showing
from stratcal.parallel.gathering import Gathering, Read
from stratcal.parallel.tasks import Work
from stratcal.store.fingerprint import row_keys
from stratcal.store.progress import Progress, Stage
from stratcal.store.shards import Shards

__all__ = ["Driver", "Work"]

TICK_SECONDS = 0.5


class Driver:
    """Get one from `Job.driver`. Without a folder, nothing is stored."""

    def __init__(self, crew: Crew, folder: Path | None) -> None:
        self._crew = crew
        self._folder = folder
        self.progress = Progress(crew.ranks)

    def plan(self, stages: Sequence[str]) -> None:
        """Declares stages in their order, so that status can show those still waiting."""
        for name in stages:
            self._stage(name)

    def map(
        self, stage: str, work: Work, rows: Floats, batch: int, read: Read | None = None
    ) -> Arrays:
        """The work's results in row order. All of them are on disk when this returns.

        A task has at most `batch` rows. `read` turns each piece of the results, as it arrives or
        is loaded, into what is returned; like the work, it must treat each row on its own.
        """
        if batch < 1:
            raise ValueError(f"a batch needs at least one row, not {batch}")
        rows = np.asarray(rows, dtype=np.float64)
        gathering = Gathering(row_keys(work.fingerprint, rows), read)
        shards = Shards(self._folder, work.fingerprint) if self._folder else None
        tally = self._stage(stage)
        tally.state = "started"
        tally.total += len(rows)
        started, done_before = time.monotonic() - tally.wall_seconds, tally.done

        with showing(tally) as refresh:

            def count(task_seconds: float | None) -> None:
                """None for rows that needed no task."""
                newly_done = done_before + len(rows) - len(gathering.missing) - tally.done
                tally.reused += newly_done if task_seconds is None else 0
                tally.done += newly_done
                tally.task_seconds += task_seconds or 0.0
                tally.wall_seconds = time.monotonic() - started
                refresh()

            for piece in shards.load(gathering.missing) if shards else ():
                gathering.add(*piece)
                count(None)
            count(None)
            self._compute(work, rows, batch, gathering, shards, count)
            count(0.0)
        tally.state = "finished"
        return gathering.results()

    def _compute(
        self,
        work: Work,
        rows: Floats,
        batch: int,
        gathering: Gathering,
        shards: Shards | None,
        count: Callable[[float], None],
    ) -> None:
        keys = list(gathering.missing)
        tasks = Round(self._crew, work, rows[list(gathering.missing.values())], batch)
        try:
            tasks.start()
            while tasks.unfinished:
                if reply := tasks.next_reply(TICK_SECONDS):
                    if shards:
                        shards.add(keys[reply.span], reply.results)
                    gathering.add(keys[reply.span], reply.results)
                count(reply.seconds if reply else 0.0)
                if shards:
                    shards.write_if_due()
        finally:
            late_replies = tasks.abandon()
            if shards:
                for reply in late_replies:
                    shards.add(keys[reply.span], reply.results)
                shards.write()

    def _stage(self, name: str) -> Stage:
        stages = self.progress.stages
        if all(stage.name != name for stage in stages):
            stages.append(Stage(name))
        return next(stage for stage in stages if stage.name == name)

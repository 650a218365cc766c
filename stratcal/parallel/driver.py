"""Maps work over rows on all ranks, and skips what is stored. This is all there is to restart."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.parallel.crew import Crew, Round
from stratcal.parallel.gathering import Gathering, Read
from stratcal.parallel.tally import Tally, tallying
from stratcal.parallel.tasks import Work
from stratcal.store.fingerprint import row_keys
from stratcal.store.progress import Progress, Stage
from stratcal.store.shards import NoShards, Shards

__all__ = ["Driver", "Work"]

TICK_SECONDS = 0.5


class Driver:
    """Get one from `Job.driver`. Without a folder, nothing is stored."""

    def __init__(self, crew: Crew, folder: Path | None) -> None:
        self._crew = crew
        self._folder = folder
        self.progress = Progress(crew.ranks)
        self._open: dict[str, Tally] = {}

    def plan(self, stages: Sequence[str]) -> None:
        """Declares stages in their order, so that status can show those still waiting."""
        for name in stages:
            self._stage(name)

    @contextmanager
    def open_ended(self, name: str) -> Iterator[Stage]:
        """Makes one stage of all its maps in the block. Keep its `note` up to date."""
        stage = self._stage(name)
        stage.note = "starting"
        with tallying(stage, 0) as self._open[name]:
            yield stage
        del self._open[name]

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
        shards = Shards(self._folder, work.fingerprint) if self._folder else NoShards()
        counting = nullcontext(self._open[stage]) if stage in self._open else None
        with counting or tallying(self._stage(stage), len(rows)) as tally:
            tally.reused(len(rows) - len(gathering.missing))  # the duplicates
            for keys, results in shards.load(gathering.missing):
                tally.reused(gathering.add(keys, results))
            tasks = Round(self._crew, work, rows[list(gathering.missing.values())], batch)
            _compute(tasks, gathering, shards, tally)
        return gathering.results()

    def _stage(self, name: str) -> Stage:
        stages = self.progress.stages
        if all(stage.name != name for stage in stages):
            stages.append(Stage(name))
        return next(stage for stage in stages if stage.name == name)


def _compute(tasks: Round, gathering: Gathering, shards: Shards | NoShards, tally: Tally) -> None:
    keys = list(gathering.missing)
    try:
        tasks.start()
        while tasks.unfinished:
            if reply := tasks.next_reply(TICK_SECONDS):
                rows = gathering.add(keys[reply.span], reply.results)
                shards.add(keys[reply.span], reply.results)
                tally.computed(rows, reply.seconds)
            else:
                tally.tick()
            shards.write_if_due()
    finally:
        for reply in tasks.abandon():
            shards.add(keys[reply.span], reply.results)
        shards.write()

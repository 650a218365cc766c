"""Maps work over rows on all ranks, and skips what is stored. This is all there is to restart."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.parallel.crew import Crew, Round
from stratcal.parallel.gathering import Gathering
from stratcal.parallel.portions import Pace, bundles, spans
from stratcal.parallel.tally import Tally, tallying
from stratcal.parallel.tasks import Compute, Load, Order, Read, Work
from stratcal.store.fingerprint import row_keys
from stratcal.store.index import Index
from stratcal.store.progress import Progress, Stage

ROOT_LOADS_ALONE = 4  # tasks; fewer are not worth waking every rank for


@dataclass(frozen=True)
class Tolerance:
    """How a map treats rows that fail."""

    most: float = math.inf  # with more than so many, it gives up on the rest
    conditions: str = ""  # failures that were stored under other conditions are tried again
    retry: bool = False  # and so are all the others
    afresh: bool = False  # nothing that is stored counts


class Driver:
    """Get one from `Job.driver`. Without a folder, nothing is stored."""

    def __init__(self, crew: Crew, folder: Path | None, progress: Progress) -> None:
        self._crew = crew
        self._index = Index(folder) if folder else None
        self._paces: dict[str, Pace] = defaultdict(Pace)
        self._open: dict[str, Tally] = {}
        self.progress = progress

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

    def map(self, stage: str, work: Work, rows: Floats, read: Read | None = None) -> Arrays:
        """The work's results in row order. All of them are on disk when this returns.

        `read` turns each piece of the results, on the rank that computes or loads it, into what is
        returned. Like the work, it must be picklable and treat each row on its own.
        """
        return self.attempt(stage, work, rows, read, Tolerance()).results

    def attempt(
        self,
        stage: str,
        work: Work,
        rows: Floats,
        read: Read | None,
        tolerance: Tolerance,
        least: int = 1,
        unit: int = 1,
    ) -> Gathering:
        """`map`, for work whose rows may fail. Tasks have `least` rows or more, if enough wait.

        They are whole multiples of `unit`, for work that computes so many rows at once.
        """
        rows, index = np.asarray(rows, dtype=np.float64), self._index
        store = (index.folder, index.job) if index else (None, "")
        order = Order(work, read, tolerance.conditions, *store)
        gathering = Gathering(row_keys(work.fingerprint, rows))
        counting = nullcontext(self._open[stage]) if stage in self._open else None
        with counting or tallying(self._stage(stage), len(rows)) as tally:
            tally.reused(len(rows) - len(gathering.missing))  # the duplicates
            if not tolerance.afresh:
                self._load(order, order.results_name, gathering, tally)
            if not (tolerance.afresh or tolerance.retry):
                self._load(order, order.failures_name, gathering, tally)
            if len(gathering.failures) <= tolerance.most:
                pace, count = self._paces[work.fingerprint], len(gathering.missing)
                cuts = spans(count, pace, least, self._crew.ranks, unit)
                self._compute(order, rows, gathering, tally, pace, cuts, tolerance.most)
        gathering.complete()
        return gathering

    def _load(self, order: Order, name: str, gathering: Gathering, tally: Tally) -> None:
        if not self._index:
            return
        missing, damaged = gathering.missing, set()
        hits = self._index.find(name, gathering.keys[missing], missing)
        tasks = [Load(bundle) for bundle in bundles(hits)]
        for reply in Round(self._crew, order, len(tasks) <= ROOT_LOADS_ALONE).run(
            tasks, tally.tick
        ):
            gathering.add(reply)
            tally.reused(reply.rows.size, len(reply.failures))
            damaged |= reply.damaged
        if damaged:
            self._index.rebuild(sorted(damaged))

    def _compute(
        self,
        order: Order,
        rows: Floats,
        gathering: Gathering,
        tally: Tally,
        pace: Pace,
        cuts: Iterator[slice],
        most_failures: float,
    ) -> None:
        missing = gathering.missing
        portions = (missing[span] for span in cuts)
        tasks = (Compute(numbers, rows[numbers], gathering.keys[numbers]) for numbers in portions)
        with closing(Round(self._crew, order, len(missing) < 2).run(tasks, tally.tick)) as replies:
            for reply in replies:
                gathering.add(reply)
                tally.computed(reply.rows.size, len(reply.failures), reply.seconds)
                if reply.rows.size:  # failures are often quick, and would make tasks too long
                    pace.learn(reply.rows.size, reply.seconds, reply.size)
                for place, keys in reply.stored:
                    assert self._index
                    self._index.add(place, keys)
                if len(gathering.failures) > most_failures:
                    return

    def _stage(self, name: str) -> Stage:
        stages = self.progress.stages
        if all(stage.name != name for stage in stages):
            stages.append(Stage(name))
        return next(stage for stage in stages if stage.name == name)

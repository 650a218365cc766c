"""A stage's progress: a bar on a terminal, plain lines in a batch log."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from rich import progress
from rich.console import Console
from rich.table import Column

from stratcal.store.progress import Stage, clock

LINE_SECONDS = 15.0

Refresh = Callable[[], None]


def showing(stage: Stage) -> AbstractContextManager[Refresh]:
    """Shows the stage while the block lasts; call what it gives when the stage has changed.

    Under a launcher stdout is a pipe, so bars need FORCE_COLOR=1 or TTY_COMPATIBLE=1 there.
    """
    console = Console()
    return _bar(stage, console) if console.is_interactive else _lines(stage)


@contextmanager
def _bar(stage: Stage, console: Console) -> Iterator[Refresh]:
    bar = progress.Progress(
        progress.TextColumn("{task.description:<14}", markup=False),
        progress.BarColumn(bar_width=8 if stage.note else 24),
        progress.TextColumn("{task.fields[summary]}", table_column=Column(no_wrap=False)),
        console=console,
        refresh_per_second=2,
    )
    task = bar.add_task(
        stage.name, total=None if stage.note else stage.total, summary=_summary(stage)
    )

    def refresh() -> None:
        bar.update(task, completed=stage.done, summary=_summary(stage))

    with bar:
        yield refresh
        refresh()


@contextmanager
def _lines(stage: Stage) -> Iterator[Refresh]:
    last_line = 0.0

    def say(text: str) -> None:
        nonlocal last_line
        last_line = time.monotonic()
        print(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {stage.name}: {text}", flush=True)

    def refresh() -> None:
        if time.monotonic() - last_line >= LINE_SECONDS:
            say(_summary(stage))

    say("started" if stage.note else f"started, {stage.done}/{stage.total}")
    yield refresh
    say(f"{'finished' if stage.complete else 'given up'}, {_summary(stage)}")


def _summary(stage: Stage) -> str:
    if stage.note:
        return f"{stage.note}; {clock(stage.wall_seconds)}"
    text = f"{stage.done}/{stage.total} in {clock(stage.wall_seconds)}"
    if stage.reused:
        text += f", {stage.reused} reused"
    if stage.failed:
        text += f", {stage.failed} failed"
    if left := stage.seconds_left:
        text += f", {clock(left)} left"
    return text

"""Commands: they parse and print, nothing else. Each imports what it needs, so help is quick."""

import re
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

from stratcal.errors import Awaiting, InputError, Stopped
from stratcal.parallel.deadline import note_warnings

if TYPE_CHECKING:
    from stratcal.campaign.commands.options import Options
    from stratcal.campaign.study import Study
    from stratcal.parallel.job import Job

app = typer.Typer(
    help="Fit geological forward models to data, and say how far the predictions can be trusted.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Config = Annotated[Path, typer.Argument(metavar="CONFIG", help="A TOML file.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A campaign's folder.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The default is runs/ and the config's name.")
]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the config.")
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"],
    typer.Option(help="auto takes a GPU if its results match the CPU's."),
]
TimeLimit = Annotated[
    str | None, typer.Option(metavar="HH:MM:SS", help="Then stop in good order, and exit with 75.")
]
Retry = Annotated[bool, typer.Option("--retry-failed", help="Run the members that failed again.")]
Draw = Annotated[bool, typer.Option("--report/--no-report", help="Draw the page.")]


@app.command()
def init(
    example: Annotated[
        str,
        typer.Argument(
            metavar="EXAMPLE", help="showcase (a basin), aquifer, function, modflow or tracer."
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path(),
) -> None:
    """Write a commented example to run, and to make your own."""
    from stratcal.campaign.commands.examples import write_example

    config = write_example(example, folder)
    print(f"Wrote {config} and its input files. Next: stratcal run {shlex.quote(str(config))}")


@app.command()
def run(
    config: Config,
    out: Out = None,
    overrides: Overrides = None,
    device: Device = "auto",
    time_limit: TimeLimit = None,
    retry_failed: Retry = False,
    draw: Draw = True,
) -> None:
    """Calibrate and predict. Give it again to resume; put mpiexec or srun before it to scale."""

    def act(job: "Job", study: "Study", folder: Path, options: "Options") -> int:
        from stratcal.campaign.commands.resumable import run_campaign

        unconverged = run_campaign(job, study, folder, options)
        if unconverged:
            remedy = "Raise stopping.budget"
            remedy += ", remove stopping.variance" if study.config.stopping.variance else ""
            print(
                f"Not converged: {', '.join(unconverged)}. {remedy} and give the "
                "command again; a sampler then continues its chains."
            )
        print(f"Report: {folder / 'report.html'}" if draw else f"Results: {folder / 'results.nc'}")
        return 3 if unconverged else 0

    _resumable(act, config, out, overrides, device, time_limit, retry_failed, draw)


@app.command()
def validate(
    config: Config,
    out: Out = None,
    overrides: Overrides = None,
    synthetic: Annotated[
        bool, typer.Option("--synthetic", help="Use synthetic truths, though the data are real.")
    ] = False,
    device: Device = "auto",
    time_limit: TimeLimit = None,
    retry_failed: Retry = False,
    draw: Draw = True,
) -> None:
    """Test the bands on truths drawn from the prior, or on each real well left out in turn."""

    def act(job: "Job", study: "Study", folder: Path, options: "Options") -> int:
        from stratcal.campaign.commands.resumable import validate_campaign

        print(*validate_campaign(job, study, folder, options, synthetic), sep="\n")
        return 0

    _resumable(act, config, out, overrides, device, time_limit, retry_failed, draw)


@app.command()
def simulate(
    config: Config,
    members: Annotated[
        Path | None,
        typer.Option(
            metavar="IN.csv",
            help="A column for each parameter and a row for each member. "
            "The default is the config's truth, or else the priors' medians.",
        ),
    ] = None,
    table: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write the outputs here.")
    ] = None,
    out: Out = None,
    overrides: Overrides = None,
    device: Device = "auto",
    draw: Draw = True,
) -> None:
    """Run the model alone. Writes DIR/simulation.nc and a page, unless given only --table."""
    from stratcal.campaign.commands.options import Options
    from stratcal.campaign.commands.simulating import simulate_members
    from stratcal.campaign.study import load_study
    from stratcal.parallel.job import run_job

    folder = _folder(config, out)
    netcdf = folder / "simulation.nc" if out or not table else None
    members, table = (path and path.absolute() for path in (members, table))

    def lead(job: "Job") -> int:
        study, options = load_study(config, overrides or ()), Options(device, draw=draw)
        written = simulate_members(job, study, members, table, netcdf, folder, options)
        print("Wrote", " and ".join(map(str, written)))
        return 0

    raise typer.Exit(run_job(lead, use_gpu=device != "cpu"))


@app.command()
def check(config: Config, out: Out = None, overrides: Overrides = None, draw: Draw = True) -> None:
    """Validate a config, draw a basin's inputs, try the model, and estimate the cost."""
    from stratcal.campaign.commands.checking import draw_inputs, findings
    from stratcal.campaign.study import load_study

    folder, study = _folder(config, out), load_study(config, overrides or ())
    # First, since the page may explain why the trial runs fail.
    if draw and (page := draw_inputs(study, folder)):
        print(f"Inputs: {page}", flush=True)
    for finding in findings(study, folder):
        print(finding, flush=True)


@app.command("import")
def import_runs(
    config: Config,
    tables: Annotated[
        list[Path], typer.Argument(metavar="RESULTS.csv...", help="Designs with their outputs.")
    ],
    out: Out = None,
    overrides: Overrides = None,
) -> None:
    """Take in the results of runs that were made elsewhere."""
    from stratcal.campaign.commands.importing import import_results
    from stratcal.campaign.study import load_study

    study = load_study(config, overrides or ())
    for line in import_results(study, _folder(config, out), tables):
        print(line, flush=True)


@app.command()
def export(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="A folder with results.nc or simulation.nc, or the file."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The default is DIR/export/ and that file's name."),
    ] = None,
    maps: Annotated[Literal["zmap", "irap"], typer.Option(help="The maps' format.")] = "zmap",
    step: Annotated[float, typer.Option(metavar="M", help="Between a log's samples.")] = 0.5,
) -> None:
    """Write a basin's strata as netCDF and for ParaView, its maps, and its wells as LAS."""
    from stratcal.campaign.export.command import export

    print(export(folder, out, maps, step))


@app.command()
def status(folder: Folder) -> None:
    """Show a campaign's progress, also while it runs."""
    from stratcal.store.progress import clock, read_progress

    progress = read_progress(folder)
    state = "killed" if progress.killed else progress.state
    print(f"{folder}: {state}, on {progress.ranks} rank{'s' * (progress.ranks > 1)}")
    if progress.reason:
        print(progress.reason)
    width = max((len(stage.name) for stage in progress.stages), default=0)
    for stage in progress.stages:
        line = "waiting"
        if stage.note:
            line = f"{stage.note}; {clock(stage.wall_seconds)}"
        elif stage.state != "waiting":
            line = f"{stage.done:>7,} of {stage.total:<7,} {clock(stage.wall_seconds)}"
            line += f", {stage.reused:,} reused" if stage.reused else ""
            line += f", {stage.failed:,} failed" if stage.failed else ""
        if (
            stage.state == "started"
            and state == "running"
            and stage.seconds_left
            and not stage.note
        ):
            line += f", about {clock(stage.seconds_left)} left"
        print(f"  {stage.name:<{width}}  {line}")
    if (failures := folder / "failures.csv").exists():
        print(f"Failed runs are listed in {failures}.")
    if state not in ("running", "finished"):
        print(f"{'Once that is mended, give' if state == 'failed' else 'Give'} the command again.")


@app.command()
def report(folder: Folder) -> None:
    """Draw the pages again, from results.nc, validation.nc and simulation.nc."""
    from stratcal.report.page import (
        has_simulation,
        write_report,
        write_simulation,
        write_validation,
    )
    from stratcal.store import results
    from stratcal.store.progress import FILE_NAME, read_progress

    pages = {results.FILE_NAME: write_report, results.VALIDATION_NAME: write_validation}
    found = [write for name, write in pages.items() if (folder / name).exists()]
    found += [write_simulation] * has_simulation(folder)
    for write in found or [write_report]:  # which then says what is missing
        print(f"Report: {write(folder)}")
    if (folder / FILE_NAME).exists() and read_progress(folder).state != "finished":
        print("The latest job has not finished, so these are the results of an earlier one.")


def _resumable(
    act: Callable[["Job", "Study", Path, "Options"], int],
    config: Path,
    out: Out,
    overrides: Overrides,
    device: Device,
    time_limit: TimeLimit,
    retry_failed: bool,
    draw: bool,
) -> NoReturn:
    """Starts a job that stops in good order, and exits with the status of `act` on the root."""
    started = time.monotonic()
    note_warnings()
    from stratcal.campaign.commands.options import Options
    from stratcal.campaign.study import load_study
    from stratcal.parallel.job import run_job

    def lead(job: "Job") -> int:
        deadline = None if time_limit is None else started + _seconds(time_limit)
        folder, study = _folder(config, out), load_study(config, overrides or ())
        return act(job, study, folder, Options(device, deadline, retry_failed, draw))

    raise typer.Exit(run_job(lead, use_gpu=device != "cpu"))


def _folder(config: Path, out: Path | None) -> Path:
    """Absolute, since a user's function may change the working folder."""
    return (out or Path("runs") / config.stem).absolute()


def _seconds(limit: str) -> int:
    # Schedulers differ on what 10:30 means, so all three parts are asked for.
    if not (parts := re.fullmatch(r"(\d{1,5}):([0-5]\d):([0-5]\d)", limit)):
        raise InputError(f"--time-limit {limit}: write it as HH:MM:SS, such as 47:30:00")
    hours, minutes, seconds = map(int, parts.groups())
    return 3600 * hours + 60 * minutes + seconds


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        sys.exit(2)
    except Awaiting as design:
        print(design, flush=True)
        sys.exit(4)
    except Stopped as stop:
        print(f"Stopped, since {stop}. Give the same command again to resume.", flush=True)
        sys.exit(75)

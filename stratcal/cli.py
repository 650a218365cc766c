"""Commands: they parse and print, nothing else. Each imports what it needs, so help is quick."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from stratcal.errors import InputError

if TYPE_CHECKING:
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


@app.command()
def run(
    config: Config, out: Out = None, overrides: Overrides = None, device: Device = "auto"
) -> None:
    """Calibrate and predict. Give it again to resume; put mpiexec or srun before it to scale."""
    from stratcal.campaign.commands import run_campaign
    from stratcal.campaign.study import load_study
    from stratcal.parallel.job import run_job

    def lead(job: "Job") -> int:
        study = load_study(config, overrides or ())
        print(f"Report: {run_campaign(job, study, out or _default_folder(config), device)}")
        return 0

    raise typer.Exit(run_job(lead, use_gpu=device != "cpu"))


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
) -> None:
    """Run the model alone. Writes DIR/simulation.nc, unless only a table is asked for."""
    from stratcal.campaign.commands import simulate_members
    from stratcal.campaign.study import load_study
    from stratcal.parallel.job import run_job

    netcdf = (out or _default_folder(config)) / "simulation.nc" if out or not table else None

    def lead(job: "Job") -> int:
        simulate_members(job, load_study(config, overrides or ()), members, table, netcdf, device)
        print("Wrote", " and ".join(str(path) for path in (table, netcdf) if path))
        return 0

    raise typer.Exit(run_job(lead, use_gpu=device != "cpu"))


@app.command()
def check(config: Config, overrides: Overrides = None) -> None:
    """Validate a config and its files, run one member, and estimate the campaign's cost."""
    from stratcal.campaign.commands import FINER, estimate
    from stratcal.campaign.study import load_study

    study = load_study(config, overrides or ())
    problem, cost = study.problem, estimate(study)
    print(
        f"{config} is valid: {len(problem.model.parameters)} parameters, "
        f"{problem.observations.output.size} data, {problem.predicted.size} predictions.\n"
        f"One run takes {cost.seconds_each:.3g} s on one core. A step {FINER} times shorter moves "
        f"its thickness map by {cost.step_error:.2g} m (RMS)."
    )
    if not (problem.model.parameters and problem.observations.output.size):
        print("It can be simulated. A campaign needs both priors and observations.")
        return
    stages = study.planned_runs()
    runs = sum(stages.values())
    print(
        f"The campaign needs {runs:,} runs ({', '.join(f'{n} {c:,}' for n, c in stages.items())}): "
        f"{_clock(runs * cost.seconds_each)} on one core, which ranks share, "
        f"and {runs * cost.bytes_each / 1e6:,.0f} MB of disk."
    )


@app.command()
def status(folder: Folder) -> None:
    """Show a campaign's progress, also while it runs."""
    from stratcal.store.progress import read_progress

    progress = read_progress(folder)
    state = "killed" if progress.killed else progress.state
    print(f"{folder}: {state}, on {progress.ranks} rank{'s' * (progress.ranks > 1)}")
    if progress.reason:
        print(progress.reason)
    for stage in progress.stages:
        line = "waiting"
        if stage.state != "waiting":
            line = f"{stage.done:>7,} of {stage.total:<7,} {_clock(stage.wall_seconds)}"
            line += f", {stage.reused:,} reused" if stage.reused else ""
        if stage.state == "started" and state == "running" and stage.seconds_left:
            line += f", about {_clock(stage.seconds_left)} left"
        print(f"  {stage.name:<12}{line}")
    if state not in ("running", "finished"):
        print("Give the same run command again to resume.")


@app.command()
def report(folder: Folder) -> None:
    """Draw report.html again from results.nc."""
    from stratcal.report.page import write_report

    print(f"Report: {write_report(folder)}")


def _default_folder(config: Path) -> Path:
    return Path("runs") / config.stem


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        sys.exit(2)

"""Two stiff variants of the showcase, and how far a shorter step moves their maps."""

from harness.processes import timed
from harness.routes import SHOWCASE, basin_grid, study_of
from harness.rows import duration, rms

KW_LAND = {
    "sand": 25,
    "shale": 50,
    "compact_carbonate": 20,
    "porous_carbonate": 15,
    "evaporite": 10,
}


def timed_map(model, step_scale):
    model, values = model.with_step_scale(step_scale), model.parameters.median()
    model.simulate(values[:0], "cpu")  # compiles
    seconds, found = timed(model.simulate, values, "cpu")
    return seconds, found["thickness"][0].sum(axis=(0, 1))


def compare(name, changes, shorter):
    model = study_of(SHOWCASE, changes | {"observations": {}, "decisions": {}}).problem.model
    (seconds, usual), (_, finer) = timed_map(model, 1), timed_map(model, shorter)
    moved = f"{rms(usual - finer):.1f} m of {finer.mean():,.0f}, at {shorter:g} of the step"
    return {"Case": name, "Time": duration(seconds), "The thickness map moves by (RMS)": moved}


def rows(bench):
    strong = {f"model.lithologies.{name}.kw_land": 20 * kw for name, kw in KW_LAND.items()}
    yield compare("The showcase with land `Kw` 20 times larger", strong, bench.pick(0.02, 0.5))
    cells = bench.pick(100, 8)
    yield compare(f"The showcase on {cells} x {cells} cells", basin_grid(cells), 0.5)

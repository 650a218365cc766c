"""The groups of `validation.nc`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stratcal.campaign.results.problem import output_variables, root_group
from stratcal.campaign.stages.plan import groundwork_stages
from stratcal.campaign.validation import Trial, Validation
from stratcal.methods import interpolation, scores
from stratcal.models.own.model import OwnModel
from stratcal.problem.germs import stream
from stratcal.problem.outputs import Output
from stratcal.problem.variables import OWN, variable

VALUES = {
    "trial": ("position along trial", "1"),
    "output_index": ("position along output", "1"),
    "label": ("row of the summary", OWN),
    "truth": ("value that the calibration did not see", OWN),
    "p05": ("5th percentile", OWN),
    "p50": ("50th percentile", OWN),
    "p95": ("95th percentile", OWN),
    "rank": ("share of the members that lie below the truth", "1"),
    "crps": ("continuous ranked probability score", OWN),
    "prior_crps": ("the same before calibration", OWN),
    "spread": ("standard deviation before calibration", OWN),
    "others_mean": ("mean of the other wells", OWN),
    "spline": ("thin-plate spline through the other wells", OWN),
    "kriging_p05": ("5th percentile by ordinary kriging of the other wells", OWN),
    "kriging_p50": ("50th percentile by kriging", OWN),
    "kriging_p95": ("95th percentile by kriging", OWN),
}
SUMMARY = {
    "label": ("what the row is about", OWN),
    "unit": ("unit of its errors; empty if they are mixed", OWN),
    "count": ("values tested", "1"),
    "inside": ("values inside their 90% bands", "1"),
    "coverage_error": ("standard error of their share, over trials", "1"),
    "crps": ("mean CRPS over the prior's spread", "1"),
    "prior_crps": ("the same before calibration", "1"),
    "rmse": ("root-mean-square error of the median", OWN),
    "interval_score": ("mean width of the band, plus 20 times any miss", OWN),
    "others_mean_rmse": ("error of the other wells' mean", OWN),
    "spline_rmse": ("error of a thin-plate spline", OWN),
    "kriging_rmse": ("error of kriging", OWN),
    "kriging_inside": ("values inside kriging's 90% bands", "1"),
    "kriging_interval_score": ("kriging's interval score", OWN),
}


def validation_groups(validation: Validation, trials: list[Trial]) -> dict[str, xr.Dataset]:
    study, problem = validation.study, validation.study.problem
    rng = stream(study.config.seed, "ranks")
    values = pd.concat(
        [_scored(n, trial, rng) for n, trial in enumerate(trials)], ignore_index=True
    )
    outputs = [problem.outputs[index] for index in values.output_index]
    whole = values.output_index.isin(problem.totals) & bool(validation.wells)
    is_datum = values.output_index.isin(problem.observations.likelihood.output)
    values["unit"] = [one.unit for one in outputs]
    values["label"] = [
        one.quantity if isinstance(problem.model, OwnModel) else _label(one, is_whole)
        for one, is_whole in zip(outputs, whole, strict=True)
    ]
    for _, wells in values[whole].groupby("label"):
        if len(wells) >= interpolation.FEWEST_WELLS:
            baselines = pd.DataFrame(_baselines(wells, outputs), wells.index)
            values.loc[wells.index, list(baselines)] = baselines
    summary = pd.DataFrame(
        [
            {"label": name} | _summary(rows)
            for name, rows in _summary_rows(values, ~whole | is_datum)
        ]
    )

    shared = sum(runs for _, runs in groundwork_stages(study.config, len(problem.model.parameters)))
    # The smoother's first round is the shared one.
    own = [sum(r.runs for r in t.history.rounds[not study.config.has_surrogate :]) for t in trials]
    converged = [int(trial.history.latest.details.get("converged", 1)) for trial in trials]
    root = root_group(study).assign_attrs(
        kind="wells" if validation.wells else "synthetic",
        shared_runs=shared,
        failed_truths=validation.count - len(trials),
        members=validation.members,
    )
    return {
        "/": root,
        "outputs": xr.Dataset(output_variables(problem)),
        "trials": xr.Dataset(
            {
                "name": variable("trial", [trial.name for trial in trials], "truth or well", OWN),
                "runs": variable("trial", own, "its own full-model runs"),
                "converged": variable("trial", converged, "0 if its chains did not converge"),
            }
        ),
        "values": _dataset(values, "value", VALUES),
        "summary": _dataset(summary, "row", SUMMARY),
    }


def _scored(number: int, trial: Trial, rng: np.random.Generator) -> pd.DataFrame:
    columns = {
        "output_index": trial.outputs,
        "truth": trial.truth,
        **dict(zip(("p05", "p50", "p95"), scores.bands(trial.members), strict=True)),
        "rank": scores.rank(trial.members, trial.truth, rng),
        "crps": scores.crps(trial.members, trial.truth),
        "prior_crps": scores.crps(trial.prior_members, trial.truth),
        "spread": trial.prior_members.std(axis=0),
    }
    return pd.DataFrame(columns).assign(trial=number)


def _label(output: Output, is_whole: bool) -> str:
    is_fraction = output.unit == "1" and output.quantity not in ("fractional_flow", "head")
    name = f"{output.quantity} fraction" if is_fraction else output.quantity.replace("_", " ")
    return f"{name}, whole column" if is_whole else name


def _summary_rows(values: pd.DataFrame, pooled: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    yield from values.groupby("label", sort=False)
    parts = values[pooled]
    if (fractions := parts[parts.label.str.contains(" fraction")]).label.nunique() > 1:
        yield "all fractions", fractions
    if parts.label.nunique() > 1:
        yield "all", parts


def _baselines(wells: pd.DataFrame, outputs: list[Output]) -> Iterator[dict[str, float]]:
    places = np.array([(outputs[row].x, outputs[row].y) for row in wells.index])
    for left_out, at in enumerate(places):
        others = np.delete(places, left_out, 0), np.delete(wells.truth.to_numpy(), left_out)
        names = "kriging_p05", "kriging_p50", "kriging_p95"
        yield {
            "others_mean": others[1].mean(),
            "spline": interpolation.thin_plate_spline(*others, at),
            **dict(zip(names, interpolation.kriging(*others, at), strict=True)),
        }


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    def rmse(column: str) -> float:
        return np.sqrt(np.mean((rows[column].to_numpy() - rows.truth.to_numpy()) ** 2))

    inside, is_mixed = rows.truth.between(rows.p05, rows.p95), rows.unit.nunique() > 1
    found = {
        "unit": "" if is_mixed else rows.unit.iloc[0],
        "count": len(rows),
        "inside": inside.sum(),
        # One trial's values miss together, so only trials count as independent.
        "coverage_error": inside.groupby(rows.trial).mean().sem(),
        "crps": (rows.crps / rows.spread).mean(),
        "prior_crps": (rows.prior_crps / rows.spread).mean(),
    }
    if not is_mixed:
        found["rmse"] = rmse("p50")
        found["interval_score"] = scores.interval_score(rows.p05, rows.p95, rows.truth).mean()
    if "others_mean" in rows and rows.others_mean.notna().all():
        band = rows.kriging_p05, rows.kriging_p95
        found |= {
            "others_mean_rmse": rmse("others_mean"),
            "spline_rmse": rmse("spline"),
            "kriging_rmse": rmse("kriging_p50"),
            "kriging_inside": rows.truth.between(*band).sum(),
            "kriging_interval_score": scores.interval_score(*band, rows.truth).mean(),
        }
    return found


def _dataset(
    table: pd.DataFrame, dimension: str, columns: dict[str, tuple[str, str | None]]
) -> xr.Dataset:
    return xr.Dataset(
        {
            name: variable(dimension, table[name].tolist(), *about)
            for name, about in columns.items()
            if name in table
        }
    )

"""Runs that failed, and why."""

import pandas as pd

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.view.stored import Stored
from stratcal.report.wording import capped, shortened

MOST_REASONS, LONGEST_REASON = 8, 400
FOLDER = r"(?s)\. The run's folder is .*"
NUMBER = r"[-+]?\d[\d.]*(?:[eE][-+]?\d+)?"


def failed_runs(results: Stored) -> Blocks:
    if "failures" not in results.tree.children:
        return
    yield Paragraph(results.tree["failures"].attrs["remark"], "warning")
    listed = pd.DataFrame({name: results[f"failures/{name}"] for name in ("stage", "reason")})
    # Each run has its own folder, and its own numbers in a log; neither makes another reason.
    listed["reason"] = listed.reason.str.replace(FOLDER, "", regex=True)
    kinds = listed.groupby(["stage", listed.reason.str.replace(NUMBER, "0", regex=True)])
    counts = kinds.agg(stage=("stage", "first"), reason=("reason", "first"), runs=("stage", "size"))
    commonest = counts.nlargest(MOST_REASONS, "runs").itertuples(index=False)
    yield Table(
        "Failed runs",
        "No stage uses them: they count as parameters that the data rule out. Reasons that "
        "differ only in their numbers share a row."
        + capped(MOST_REASONS, len(counts), "reasons", "failures.csv"),
        ["Stage", "Reason", "Runs"],
        [(stage, shortened(why, LONGEST_REASON), f"{runs:,}") for stage, why, runs in commonest],
        text_columns=2,
    )

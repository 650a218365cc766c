"""Runs that failed, and why."""

import pandas as pd

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.stored import Stored
from stratcal.report.wording import capped

MOST_REASONS = 8


def failed_runs(results: Stored) -> Blocks:
    if "failures" not in results.tree.children:
        return
    yield Paragraph(results.tree["failures"].attrs["remark"], "warning")
    listed = pd.DataFrame({name: results[f"failures/{name}"] for name in ("stage", "reason")})
    counts = listed.groupby(["stage", "reason"]).size().sort_values(ascending=False, kind="stable")
    yield Table(
        "Failed runs",
        "No stage uses them: they count as parameters that the data rule out."
        + capped(MOST_REASONS, len(counts), "reasons"),
        ["Stage", "Reason", "Runs"],
        [(*labels, f"{runs:,}") for labels, runs in counts.head(MOST_REASONS).items()],
        text_columns=2,
    )

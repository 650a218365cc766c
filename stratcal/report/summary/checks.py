"""The checks on the fit: the warnings, or one line if there are none, and then the notes."""

from stratcal.report.content import Blocks, Paragraph
from stratcal.report.summary import data_checks, parameter_checks
from stratcal.report.view.results import Results

PASSED = (
    "The fit passes its checks: the prior reaches the data, the errors explain the misfit and no "
    "parameter is pressed against a bound."
)
WARNINGS = data_checks.reach, data_checks.misfit, parameter_checks.bounds
# Sound campaigns have these too, so they are no cause for alarm.
NOTES = (
    data_checks.error_sizes,
    data_checks.outliers,
    parameter_checks.uninformed,
    parameter_checks.screened_out,
)


def alarms(results: Results) -> Blocks:
    warnings = [block for check in WARNINGS for block in check(results)]
    yield from warnings or [Paragraph(PASSED, "good")]


def notes(results: Results) -> Blocks:
    for note in NOTES:
        yield from note(results)

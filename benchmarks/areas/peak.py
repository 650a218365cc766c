"""How near the kernels come to the core's arithmetic peak."""

from harness.processes import apart
from harness.rows import duration, figure


def rows(bench):
    for name, operations, seconds, peak in apart("peak:measure").value:
        yield {
            "Kernel": name,
            "Operations a member": f"{figure(operations / 1e6)} million",
            "Time a member": duration(seconds),
            "Billions a second": figure(operations / seconds / 1e9),
            "The core's peak": figure(peak / 1e9),
            "Share of it": f"{operations / seconds / peak:.0%}",
        }

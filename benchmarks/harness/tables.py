"""Rows as Markdown, and their place in the docs. A row is a `Row`, or a dict of cells."""

import os
import platform
import re
from datetime import date
from importlib.metadata import version
from pathlib import Path

from harness.rows import Row, cells
from llvmlite.binding import get_host_cpu_name

DOCS = Path(__file__).parents[2] / "docs"


def lines(rows):
    table = [cells(row, rows[:i]) if isinstance(row, Row) else row for i, row in enumerate(rows)]
    head, *body = (
        f"| {' | '.join(map(str, each))} |" for each in [table[0], *(row.values() for row in table)]
    )
    return [head, "|---" * len(table[0]) + "|", *body]


def rewrite(name, rows, seed):
    marked = re.compile(rf"(<!-- table {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    pages = [page for page in DOCS.glob("*.md") if marked.search(page.read_text("utf-8"))]
    if not pages:
        raise LookupError(f"no page in docs/ has <!-- table {name} --> and then <!-- end -->")
    text = "\n".join(["", *lines(rows), "", f"<sub>{_setting()}; seed {seed}.</sub>", "", ""])
    for page in pages:
        page.write_text(marked.sub(lambda m: m[1] + text + m[2], page.read_text("utf-8")), "utf-8")


def _setting():
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    processor = named[1] if named else platform.machine()
    processor += f" ({get_host_cpu_name()})"  # a virtual machine's name may hide the generation
    software = f"Python {platform.python_version()}, numba {version('numba')}"
    return f"{date.today()}: {processor}, {os.cpu_count()} cores; {software}"

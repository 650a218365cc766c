"""The tables of runs that are made elsewhere, as DataFrames."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from stratcal.api.results import Place
from stratcal.campaign.commands.importing import exchange_of, import_results
from stratcal.campaign.members import RUN
from stratcal.campaign.study import Study
from stratcal.errors import InputError


def latest_design(study: Study, folder: Path) -> pd.DataFrame:
    exchange = exchange_of(study, folder)
    if not (design := exchange.latest_design()):
        raise InputError(f"there is no design in {folder}; `run` writes one when it needs runs")
    names = [name for name in (*exchange.model.names, *exchange.outputs) if name in design]
    columns = {name: design.numbers(name, blanks=True) for name in names}
    return pd.DataFrame(columns, pd.Index(design.text(RUN), name=RUN))


def import_table(study: Study, folder: Path, table: pd.DataFrame | Place) -> str:
    with TemporaryDirectory() as scratch:
        if isinstance(table, pd.DataFrame):  # through the one reader, and so its checks
            path = Path(scratch) / "table.csv"
            table.to_csv(path, index=table.index.name == RUN and RUN not in table)
        else:
            path = Path(table).expanduser()
        [line] = import_results(study, folder, [path])
    return line.removeprefix(f"{path}: ")

"""What the root does for `import`."""

from collections.abc import Iterator
from pathlib import Path

from stratcal.campaign.running.exchange import Exchange
from stratcal.campaign.study import Study
from stratcal.errors import InputError
from stratcal.models.own.elsewhere import Elsewhere
from stratcal.store.lock import locked


def import_results(study: Study, folder: Path, tables: list[Path]) -> Iterator[str]:
    """Yields what to tell the user of each table."""
    exchange = exchange_of(study, folder)
    if not folder.is_dir():
        raise InputError(f"there is no campaign in {folder}; give its folder with --out")
    with locked(folder):
        for table in tables:
            yield f"{table}: {exchange.take(table)}"


def exchange_of(study: Study, folder: Path) -> Exchange:
    if not isinstance(model := study.problem.model, Elsewhere):
        raise InputError(f'{study.path}: model.kind: runs are imported only for "elsewhere"')
    return Exchange(folder, model, [one.name for one in study.problem.outputs])

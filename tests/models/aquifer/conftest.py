import tomllib

import pytest
from pydantic import TypeAdapter

from stratcal.models.aquifer.data_schema import DataSet
from stratcal.models.aquifer.problem import aquifer_problem
from stratcal.models.aquifer.schema import AquiferSettings


@pytest.fixture(scope="session")
def pose(configs):
    """The shipped aquifer with some of its model's keys replaced, and any data sets."""
    model = tomllib.loads((configs / "aquifer.toml").read_text())["model"]

    def problem(data=None, **changes):
        datasets = TypeAdapter(dict[str, DataSet]).validate_python(data or {})
        return aquifer_problem(AquiferSettings.model_validate(model | changes), datasets)

    return problem


@pytest.fixture(scope="session")
def shipped(pose, configs):
    file = configs / "aquifer" / "observed.csv"
    return pose({"tracer": {"kind": "fractional_flow", "file": file, "error": 0.03}})


@pytest.fixture
def write(tmp_path):
    def written(header, rows):
        file = tmp_path / f"table{len(list(tmp_path.iterdir()))}.csv"
        file.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return file

    return written

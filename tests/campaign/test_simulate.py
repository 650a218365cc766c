import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

KNOWN = Path(__file__).parents[1] / "models" / "basin"


def test_the_table_has_the_layout_and_values_of_the_known_answers(stratcal, configs, tmp_path):
    table = tmp_path / "out.csv"
    members = "--members", KNOWN / "members.csv"
    stratcal(
        "simulate", configs / "showcase.toml", *members, "--table", table, ranks=2, cwd=tmp_path
    )
    found, known = (path.read_text().splitlines() for path in (table, KNOWN / "answers.csv"))
    assert found[0] == known[0]
    difference = np.loadtxt(found[1:], delimiter=",") - np.loadtxt(known[1:], delimiter=",")
    assert np.sqrt(np.mean(difference**2, axis=1)).mean() < 2
    assert list(tmp_path.iterdir()) == [table]


def test_without_options_it_writes_the_truths_strata(stratcal, configs, tmp_path):
    stratcal("simulate", configs / "showcase.toml", "--no-report", cwd=tmp_path)
    strata = xr.load_dataset(tmp_path / "runs" / "showcase" / "simulation.nc")
    known = np.loadtxt(KNOWN / "answers.csv", delimiter=",", skiprows=1)[0]
    assert strata.thickness.units == "m"
    total = strata.thickness.sum(["member", "interval", "lithology"])
    assert total.sel(x=22.5, y=7.5) == pytest.approx(known[1], abs=5)


def test_check_counts_the_runs(stratcal, configs):
    printed = stratcal("check", configs / "patani2021.toml", "--no-report").stdout
    assert "94 parameters, 306 data" in printed
    assert "14,061 runs" in printed
    assert "Warning" not in printed


def test_check_warns_of_an_open_edge_that_drains_the_basin(stratcal, configs):
    draining = ["model.grid.open_edges=['east', 'south']", "model.transport.max_erosion=100"]
    draining += ["model.lithologies.sand.kw_sea=5", "model.lithologies.shale.kw_sea=10"]
    assert (
        "Warning: an open edge cuts"
        in stratcal(
            "check", configs / "showcase.toml", "--no-report", sets=draining, status=2
        ).stdout
    )


@pytest.mark.parametrize("table", ["members.csv", "inputs/grid.csv", "inputs"])
def test_a_table_never_replaces_an_input(stratcal, configs, tmp_path, table):
    shutil.copytree(configs / "showcase", tmp_path / "inputs")
    shutil.copy(configs / "showcase" / "truth.csv", tmp_path / "members.csv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.csv")}
    arguments = configs / "showcase.toml", "--members", "members.csv", "--table", table
    assert (
        table
        in stratcal("simulate", *arguments, sets=["data=inputs"], cwd=tmp_path, status=2).stderr
    )
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.csv")} == before

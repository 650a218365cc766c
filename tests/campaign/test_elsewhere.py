import numpy as np
import pandas as pd
import pytest

from stratcal.campaign.commands.examples import write_example
from stratcal.campaign.commands.importing import exchange_of
from stratcal.campaign.study import load_study
from stratcal.cli import app
from stratcal.errors import InputError

CONFIG = """
[model]
kind = "elsewhere"
parameters = { transmissivity = { uniform = [1, 2] }, storativity = { uniform = [1, 2] } }
outputs.head.sites = ["A", "B"]
"""
VALUES = np.array([[4 / 3, 1.5], [1.25, 1.75], [1.1, 1.2]])


@pytest.fixture
def exchange(tmp_path):
    def exchange(*sets):
        (tmp_path / "away.toml").write_text(CONFIG)
        return exchange_of(load_study(tmp_path / "away.toml", sets), tmp_path)

    return exchange


@pytest.fixture
def design(exchange):
    return pd.read_csv(exchange().write_design(VALUES)).assign(head_A=[1, 2, 3], head_B=7.5)


def take(exchange, table, **form):
    table.to_csv(path := exchange().folder / "back.csv", index=False, **form)
    return exchange().take(path)


def test_results_are_found_however_a_spreadsheet_saved_them(exchange, design):
    shuffled = design[::-1].rename(columns=str.upper)
    take(exchange, shuffled, sep=";", decimal=",", float_format="%.8f")
    found = [exchange().imported[run].tolist() for run in exchange().run_names(VALUES)]
    assert found == [[1, 7.5], [2, 7.5], [3, 7.5]]


def test_an_empty_row_waits_a_missing_value_fails_and_a_later_import_wins(exchange, design):
    said = take(exchange, design.assign(head_A=[1, "NA", ""], head_B=[2, 2, ""]))
    assert said.startswith("Imported 2 runs, of which 1 lack a value")
    assert np.isnan(exchange().imported[design.run[1]][0])
    assert design.run[2] not in exchange().imported
    take(exchange, design[1:2])
    assert exchange().imported[design.run[1]].tolist() == [2, 7.5]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop(columns="run"), "no column for run"),
        (lambda table: table.drop(columns="head_B"), "no column for head_B"),
        (lambda table: table.assign(run=["r1", "r2", "r3"]), "line 2: no design in"),
        (lambda table: table.iloc[[0, 1, 1]], "line 4: run .* is there twice"),
        (lambda table: table.round(2), "line 2: transmissivity is 1.33, but the design has"),
    ],
)
def test_a_table_that_is_not_the_designs_is_refused_whole(exchange, design, spoil, message):
    with pytest.raises(InputError, match=message):
        take(exchange, spoil(design))
    assert not exchange().imported


def test_no_design_is_written_over_and_an_edit_sets_its_runs_aside(exchange, design):
    assert exchange().write_design(VALUES).name == "design-1.csv"
    assert exchange().write_design(VALUES[1:]).name == "design-2.csv"
    take(exchange, design)
    edited = exchange("model.parameters.rate=3")
    assert not edited.imported.keys() & edited.run_names(VALUES)


def test_simulate_fills_in_a_design_with_the_values_that_it_ran(exchange, tmp_path):
    config, back = write_example("function", tmp_path), tmp_path / "back.csv"
    design = tmp_path / "design.csv"
    design.write_text("run,transmissivity,storativity\nr7,400.123456789012,3e-4\n")
    words = ["simulate", config, "--members", design, "--table", back]
    assert app([str(word) for word in words], standalone_mode=False) == 0
    header, row = (line.split(",") for line in back.read_text().splitlines())
    assert header[:4] == ["run", "transmissivity", "storativity", "drawdown_P30_0.002"]
    assert row[:3] == ["r7", "400.123456789012", "0.0003"]

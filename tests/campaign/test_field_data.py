"""The north-west shelf config, on a small invented data folder."""

import numpy as np
import pytest
import xarray as xr

from stratcal.campaign.study import load_study
from stratcal.errors import InputError

WELLS = """well,lon,lat,top_age_ma,base_age_ma,top_depth_m,base_depth_m,sand,shale,carbonate
centre,124.3,-12.7,0,24,0,700,0.1,0.1,0.8
centre,124.3,-12.7,24,34,700,701,0.1,0.1,0.8
centre,124.3,-12.7,34,65,701,1500,0.5,0.2,0.3
centre,124.3,-12.7,65,100,1500,1900,0.5,0.2,0.3
north,124.3,-11.7,0,12.3,0,400,,0.2,0.7
north,124.3,-11.7,12.3,58,400,1300,0.3,0.1,0.6
north,124.3,-11.7,58,62,1300,1350,0.7,0.1,0.2
"""


def save_wells(data, text):
    """With blank water depths, which the config asks for."""
    header, *rows = text.splitlines()
    lines = [f"{header},min_water_depth_m,max_water_depth_m", *(f"{row},," for row in rows)]
    (data / "northwest_shelf" / "wells.csv").write_text("\n".join(lines))


@pytest.fixture
def data(tmp_path):
    shelf = tmp_path / "northwest_shelf"
    for folder in shelf, tmp_path / "sea_level":
        folder.mkdir()
    save_wells(tmp_path, WELLS)
    (shelf / "prospects.csv").write_text("site,lon,lat\nP1,125.3,-12.7\n")
    # The floor deepens by 100 m for each degree north and 10 m for each degree west.
    floor = np.add.outer(-100 * np.arange(5)[::-1], -10 * np.arange(5)[::-1])
    header = "ncols 5\nnrows 5\nxllcenter 122\nyllcenter -15\ncellsize 1"
    np.savetxt(shelf / "etopo1_elevation_m.asc", floor, "%d", header=header, comments="")
    (tmp_path / "sea_level" / "Haq2024_Hybrid_SealevelCurve_Longterm.dat").write_text(
        "0 0\n70 200\n"
    )
    return tmp_path


@pytest.fixture
def load(configs, data):
    return lambda *sets: (
        load_study(configs / "northwest_shelf.toml", [f"data={data}", *sets]).problem
    )


def observed(problem):
    data = problem.observations.likelihood
    return {problem.outputs[i]: value for i, value in zip(data.output, data.observed, strict=True)}


def test_only_dated_intervals_within_the_ages_are_data_and_a_hiatus_has_no_fractions(load):
    found = {output.name: value for output, value in observed(load()).items() if output.site}
    assert found == {
        "centre_65_to_34Ma_thickness": 799,
        "centre_65_to_34Ma_sand": 0.5,
        "centre_65_to_34Ma_carbonate": 0.3,
        "centre_34_to_24Ma_thickness": 1,
        "centre_24_to_0Ma_thickness": 700,
        "centre_24_to_0Ma_sand": 0.1,
        "centre_24_to_0Ma_carbonate": 0.8,
        "north_58_to_12.3Ma_thickness": 900,
        "north_58_to_12.3Ma_sand": 0.3,
        "north_58_to_12.3Ma_carbonate": 0.6,
        "north_12.3_to_0Ma_thickness": 400,
        "north_12.3_to_0Ma_carbonate": 0.7,
    }


def test_degrees_become_kilometres_for_wells_and_maps_alike(load):
    problem = load()
    places = {output.site: (output.x, output.y) for output in problem.outputs}
    # A degree here is 110.6 km north and 108.6 km east.
    assert places["centre"] == pytest.approx((150, 150))
    assert places["north"] == pytest.approx((150, 260.6), abs=0.1)
    assert places["P1"] == pytest.approx((258.6, 149.8), abs=0.1)
    floor = {output: value for output, value in observed(problem).items() if not output.site}
    assert len(floor) == 100
    for output, value in floor.items():
        expected = -247 - 100 * (output.y - 150) / 110.6 + 10 * (output.x - 150) / 108.6
        assert value == pytest.approx(expected, abs=0.6)


def test_a_wells_own_interval_is_read_between_its_picks_and_between_cells(load):
    problem = load()
    values = problem.model.parameters.median()
    values[0, problem.model.parameters.names.index("subsidence_age4_mode2")] = 1
    outputs = problem.observe(problem.model.simulate(values, "cpu"))[0]
    found = dict(zip((output.name for output in problem.outputs), outputs, strict=True))
    younger = problem.model.timeline.layers[:-1] <= 24
    around = problem.model.strata(values[0])[0][younger][..., 9:11, 9:11].sum(axis=0).mean((1, 2))
    assert found["centre_24_to_0Ma_thickness"] == pytest.approx(around.sum(), rel=1e-5)
    assert found["centre_24_to_0Ma_carbonate"] == pytest.approx(around[2] / around.sum(), rel=1e-5)
    assert 12.3 in problem.model.timeline.layers


def test_a_well_off_the_grid_is_refused_with_its_line(load, data):
    save_wells(data, WELLS.replace("-11.7", "11.7"))
    with pytest.raises(InputError, match=r"wells\.csv, line 6: 'north' lies off the grid"):
        load()


def test_rows_that_are_left_out_are_named(load, data):
    rows = "old,124.0,-12.0,0,70,0,900,,,\nold,124.0,-12.0,70,80,900,990,,,\n"
    save_wells(data, WELLS + rows)
    [remark] = load().remarks
    assert remark.startswith("5 of the 9 rows of wells.csv")
    assert "past them: old 70 to 0 Ma. Wells with no row fitted: old." in remark


def test_a_site_cannot_take_a_wells_name_to_another_place(load):
    with pytest.raises(InputError, match=r"line 6: 'north' is somewhere else at sites\.at\.north"):
        load("sites.at.north={x_km=10, y_km=10}")
    assert load("sites.at.north={lon=124.3, lat=-11.7}").predicted.size == 40


def test_too_many_data_are_refused_before_any_run(configs, data):
    finer = "model.grid.nx=60", "model.grid.ny=60", "model.grid.cell_km=5"
    settings = [f"data={data}", *finer, "observations.sea_floor.every=1"]
    with pytest.raises(InputError, match="3,612 data are more than the limit"):
        load_study(configs / "northwest_shelf.toml", settings).planned_runs()


def test_what_a_file_leaves_open_is_asked_for(load):
    wells = "{kind='wells', file='northwest_shelf/wells.csv', thickness_error=1, fraction_error=1}"
    with pytest.raises(InputError, match=r"line 8: the deepest row of 'north'.*deepest_row"):
        load(f"observations.wells={wells}")
    with pytest.raises(InputError, match=r'add coordinates = .*"degrees"'):
        load("model.elevation={file='northwest_shelf/etopo1_elevation_m.asc'}")


def test_a_site_may_be_given_in_metres(load):
    outputs = load("sites.at.Q={x_m=12500, y_m=40000}").outputs
    assert {(one.x, one.y) for one in outputs if one.site == "Q"} == {(12.5, 40)}


def test_tops_and_a_log_become_data(load, data):
    (data / "tops.csv").write_text(
        "well,lon,lat,age_ma,md_m\nA,124,-12,0,0\nA,124,-12,24,40\nA,124,-12,34,90\n"
    )
    (data / "A.las").write_text(
        "~V\nVERS. 2.0:\nWRAP. NO:\n~C\nDEPT.M :\nVSH.V/V :\n~A\n5 0\n15 0\n25 0\n35 1\n"
    )
    logs = "logs={file='A.las', shale_curve='VSH', shale='shale', clean='sand'}"
    settings = ("file=['tops.csv']", "deepest_row=dated", logs)
    wells = "observations.wells={kind='wells', thickness_error=1, fraction_error=1}"
    problem = load(wells, *(f"observations.wells.{one}" for one in settings))
    assert {one.name: value for one, value in observed(problem).items() if one.site} == {
        "A_34_to_24Ma_thickness": 50,
        "A_24_to_0Ma_thickness": 40,
        "A_24_to_0Ma_sand": 0.75,
        "A_24_to_0Ma_shale": 0.25,
    }
    assert "too little of A 34 to 24 Ma" in problem.remarks[0]


def test_without_the_data_folder_the_message_says_how_to_give_it(configs):
    with pytest.raises(InputError, match="--set data=PATH"):
        load_study(configs / "northwest_shelf.toml")


@pytest.mark.slow
def test_the_campaign_runs_and_predicts_the_prospects(stratcal, configs, data, small):
    stratcal(
        "run",
        configs / "northwest_shelf.toml",
        sets=[*small, "data=."],
        ranks=2,
        cwd=data,
        report=True,
    )
    folder = data / "runs" / "northwest_shelf"
    assert "P1,thickness,65.0,0.0," in (folder / "predictions.csv").read_text()
    assert "truth" not in xr.load_datatree(folder / "results.nc")
    assert "P1" in (folder / "report.html").read_text()


def test_a_pick_at_the_oldest_age_is_dated_and_all_intervals_go_by_their_ages(load, data):
    (data / "tops.csv").write_text("well,lon,lat,age_ma,md_m\nA,124,-12,0,0\nA,124,-12,65,90\n")
    wells = "{kind='wells', file='tops.csv', thickness_error=1, fraction_error=1}"
    problem = load(f"observations.wells={wells}", "sites.at.Q={x_km=12, y_km=40}")
    assert [value for one, value in observed(problem).items() if one.site] == [90]
    names = [one.name for one in problem.outputs if one.site == "Q" and "total" not in one.name]
    assert names and all("Ma_" in name for name in names)

"""Published files, against plain readings of their text. STRATCAL_FIELD_DATA names their folder."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from stratcal.formats.maps import read_map
from stratcal.formats.wells import Interval, Site, Well, read_sites
from stratcal.formats.wells.las import read_log
from stratcal.formats.wells.log_fractions import ByCode, with_log
from stratcal.models.basin.file_schema import CurveFile, WellFile
from stratcal.models.basin.files import curve_in_ma
from stratcal.models.basin.well_files import wells_in_files

FOLDER = Path(os.environ.get("STRATCAL_FIELD_DATA", ""))
pytestmark = pytest.mark.skipif(not FOLDER.name, reason="STRATCAL_FIELD_DATA is not set")
LITHOLOGIES = ["sand", "shale", "carbonate"]


def numbers_after(name, mark):
    return np.array((FOLDER / name).read_text().split(mark)[1].split("\n", 1)[1].split(), float)


@pytest.mark.parametrize("name", ["wells", "wells.csv"])
def test_the_wells_are_the_rows_of_their_table(name):
    rocks = dict.fromkeys(["Limestone", "Dolostone", "Reef"], "carbonate")
    given = WellFile(file=FOLDER / "northwest_shelf" / name, lithology_map=rocks)
    wells = {well.site.name: well for well in wells_in_files(given, LITHOLOGIES, True, "wells")}
    table = pd.read_csv(FOLDER / "northwest_shelf/wells.csv", index_col="well")
    assert wells.keys() == set(table.index)
    for name, well in wells.items():
        rows, found = table.loc[name].values, well.intervals[::-1]
        assert {(well.site.x, well.site.y)} == set(map(tuple, rows[:, :2]))
        assert_array_equal([(one.top_age, one.base_age) for one in found], rows[:, 2:4])
        assert_allclose([one.top_depth for one in found], rows[:, 4])
        assert_allclose([one.thickness for one in found], rows[:, 5] - rows[:, 4])
        assert_array_equal([one.water_depth for one in found], rows[:, 6:8])
        assert_allclose([list(one.fractions.values()) for one in found], rows[:, 8:], atol=1e-9)


def test_the_prospects():
    path = FOLDER / "northwest_shelf/prospects.csv"
    assert [[one.name, one.x, one.y] for one in read_sites(path)] == pd.read_csv(
        path
    ).values.tolist()


@pytest.mark.parametrize(
    "name", ["87_SealevelCurve", "2024_Hybrid_SealevelCurve", "2024_Hybrid_SealevelCurve_Longterm"]
)
def test_haqs_curves(name):
    path = FOLDER / f"sea_level/Haq{name}.dat"
    found = curve_in_ma(CurveFile(file=path, age_unit="Ma", level_unit="m"))
    assert_array_equal(found, np.loadtxt(path, comments=">").T)


def test_millers_curve_states_its_units():
    path = FOLDER / "sea_level/Miller2020_Cenozoic.tab"
    given = CurveFile(file=path, age_column="Age [ka BP]", level_column="Sea lev rel [m]")
    table = pd.read_csv(path, sep="\t")
    assert_allclose(curve_in_ma(given), [table.iloc[:, 3] / 1000, table.iloc[:, 6]])


@pytest.mark.parametrize(
    ("name", "curve", "column", "width"),
    [
        ("F03-02", "GR", 10, 13),
        ("Pechelbronn", "RES", 1, 2),
        ("force2020_32_2-1", "FORCE_2020_LITHOFACIES_LITHOLOGY", 2, 21),
    ],
)
def test_the_logs(name, curve, column, width):
    rows = numbers_after(f"logs/{name}.las", "~A").reshape(-1, width)
    rows = rows[rows[:, 0].argsort()]
    log = read_log(FOLDER / f"logs/{name}.las", curve)
    assert_array_equal(log.depths, rows[:, 0])
    assert_array_equal(log.values, np.where(rows[:, column] < -900, np.nan, rows[:, column]))


def test_lithology_codes_give_the_share_of_their_samples():
    log = read_log(FOLDER / "logs/force2020_32_2-1.las", "FORCE_2020_LITHOFACIES_LITHOLOGY")
    codes = {30000: {"sand": 1}, 65000: {"shale": 1}, 65030: {"sand": 0.5, "shale": 0.5}}
    well = Well(Site("A", 0, 0, False, ""), [Interval(1, 0, 500, {}, "", None, 800)])
    well, _ = with_log(well, log, ByCode(codes | {70000: {"carbonate": 1}}), LITHOLOGIES, 0.5)
    counts = np.array([1036 + 339 / 2, 1659 + 339 / 2, 15])
    assert_allclose(list(well.intervals[0].fractions.values()), counts / counts.sum(), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "west", "south", "step"),
    [
        ("maps/globsed_new_jersey_margin.asc", -74, 36.5, 1 / 12),
        ("northwest_shelf/etopo1_elevation_m.asc", 122.5, -14.5, 0.1),
    ],
)
def test_the_esri_grids(name, west, south, step):
    values = np.loadtxt(FOLDER / name, skiprows=6)[::-1]
    y, x = np.indices(values.shape) * step
    assert_allclose(read_map(FOLDER / name).sample(west + x, south + y), values, atol=1e-3)


def test_one_horizon_is_the_same_as_zmap_and_as_rotated_irap():
    level, turned = (
        read_map(FOLDER / f"maps/topreek_{end}") for end in ("nonrota.zmap", "rota.fgr")
    )
    raw = numbers_after("maps/topreek_nonrota.zmap", "+ Grid")
    assert_array_equal(level.values[::-1].T.ravel(), np.where(raw == -99999, np.nan, raw))
    difference = turned.sample(*np.meshgrid(level.x, level.y)) - level.values
    assert np.isfinite(difference).sum() > 0.95 * np.isfinite(level.values).sum()
    assert np.nanmedian(abs(difference)) < 0.2


def test_the_ijxyz_points():
    path = FOLDER / "maps/ijxyz1.dat"
    _, _, x, y, z = np.loadtxt(path, comments=["@", "#", "EOB"]).T
    found = read_map(path)
    assert (found.coordinates, found.unit) == ("m", "m")
    assert np.isfinite(found.values).sum() == z.size
    assert_allclose(found.sample(x / 1000, y / 1000), z, atol=0.01)

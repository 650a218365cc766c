"""One run of a tiny basin with an outline: its pages, and its exports as they are read back."""

import json
import re
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import lasio
import numpy as np
import pytest
import xarray as xr
from typer.testing import CliRunner

from stratcal.campaign.commands.checking import draw_inputs
from stratcal.campaign.export.command import export
from stratcal.campaign.results.decisions import decision_groups
from stratcal.campaign.study import load_study
from stratcal.cli import app
from stratcal.errors import InputError
from stratcal.formats.maps import read_map
from stratcal.formats.maps.writers import MAP_WRITERS, Nodes
from stratcal.formats.safe_names import identifiers
from stratcal.formats.wells.las import read_log
from stratcal.report.basin.cube import Cube
from stratcal.report.basin.facies import Facies
from stratcal.report.basin.slices import section_lines
from stratcal.report.view.results import Results
from stratcal.store.results import read_results
from tests.report.campaigns import HOSTILE, measured
from tests.report.conftest import Page

CLIMBER = "../../up: one\n~A"
OUTLINED = f"""
extends = "config.toml"
sites.at.{json.dumps(CLIMBER)} = {{ x_km = 22, y_km = 11 }}
figures.sections."line {HOSTILE}" = ["{HOSTILE}", [5, 15], "A", [35, 15]]
facies."sandy {HOSTILE}" = {{ fractions.sand.min = 0.5, water_depth_m.max = 60 }}
facies.shallow = {{ water_depth_m.max = 60, colour = "#123456" }}
model.grid.outline_km = [[0, 0], [40, 0], [40, 10], [30, 10], [30, 20], [40, 20], [40, 30], [0, 30]]
"""
OUTSIDE = np.arange(12).reshape(3, 4) == 7


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    for name, text in (measured() | {"outlined.toml": OUTLINED}).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "outlined.toml"


@pytest.fixture(scope="module")
def results(stratcal, config):
    assert not stratcal("simulate", config, "--out", config.parent).stderr
    return Results(read_results(config.parent, "simulation.nc"))


@pytest.fixture(scope="module")
def exported(results, config):
    assert CliRunner().invoke(app, ["export", str(config.parent)]).exit_code == 0
    return config.parent / "export" / "simulation"


def total(results):
    """From the run's record, which does not pass through the cube."""
    return results["thickness"][0].sum(axis=(0, 1))


def test_the_netcdf_cube_adds_up_to_the_record(results, exported):
    cube = xr.load_dataset(exported / "strata.nc")
    assert cube.x.values.tolist() == [5000, 15000, 25000, 35000]
    assert cube.age_bounds.values[[0, -1]].tolist() == [[4, 3.5], [0.5, 0]]
    np.testing.assert_allclose(cube.surface_elevation[-1], results["elevation"][0], atol=1e-3)
    np.testing.assert_allclose(cube.surface_elevation.diff("surface"), cube.thickness, atol=1e-3)
    sand = (cube.thickness * cube.fraction[0].fillna(0)).values
    np.testing.assert_allclose(sand[:3].sum(axis=0), results["thickness"][0, 0, 0], atol=1e-3)
    water = cube.water_depth.values[3:].mean(axis=0)
    np.testing.assert_allclose(water, results["water_depth"][0, 1], atol=1e-3)
    for array in cube.data_vars.values():
        assert "x" not in array.dims or np.isnan(array.values[..., OUTSIDE]).all()


def test_the_paraview_grid_holds_the_layers_and_hides_the_outside(results, exported):
    head, _, data = (exported / "strata.vts").read_bytes().partition(b'encoding="raw">_')
    root, arrays = ElementTree.fromstring(head + b"/></VTKFile>"), {}
    for tag in root.iter("DataArray"):
        start = int(tag.get("offset")) + 8
        size = int.from_bytes(data[start - 8 : start], "little")
        arrays[tag.get("Name")] = np.frombuffer(data[start : start + size], tag.get("type").lower())
    assert root.find("StructuredGrid").get("WholeExtent") == "0 4 0 3 0 8"
    np.testing.assert_allclose(arrays["thickness_m"].reshape(8, 3, 4).sum(0), total(results), 1e-5)
    assert (arrays["vtkGhostType"].reshape(8, 3, 4) == 32 * OUTSIDE).all()
    points = arrays["Points"].reshape(9, 4, 5, 3)
    assert points[-1, -1, -1] == pytest.approx([40e3, 30e3, results["elevation"][0, -1, -1]])
    assert (np.diff(points[..., 2], axis=0) >= 0).all()


@pytest.mark.parametrize("kind", MAP_WRITERS)
def test_maps_come_back_in_metres_with_their_holes(results, config, tmp_path, kind):
    export(config.parent, tmp_path, kind, 0.5)
    x, y = np.meshgrid(1000 * results.grid.x, 1000 * results.grid.y)
    for name, expected in (
        ("thickness_4_to_0Ma", total(results)),
        ("net_sand_2.5_to_0Ma", results["thickness"][0, 1, 0]),
        ("surface_4Ma", results["elevation"][0] - total(results)),
    ):
        found = read_map(tmp_path / "maps" / f"{name}.{kind}").sample(x, y)
        np.testing.assert_allclose(found, expected, atol=1e-3)
        assert (np.isnan(found) == OUTSIDE).all()


@pytest.mark.parametrize("kind", MAP_WRITERS)
def test_a_single_row_far_from_the_origin_keeps_its_place_and_width(tmp_path, kind):
    nodes = Nodes.of_cells(455_123.25 + np.arange(3) * 100, np.array([6_200_050.75]), 100)
    MAP_WRITERS[kind](tmp_path / "strip", nodes, np.array([[-1234.5, 0, 7]]), "")
    found = read_map(tmp_path / "strip")
    assert found.sample(nodes.x, 6_200_100.5) == pytest.approx([-1234.5, 0, 7], abs=1e-3)
    assert np.isnan(found.sample(nodes.x, 6_200_101)).all()


def test_a_campaign_exports_its_percentiles(synthetic, tmp_path):
    export(synthetic.folder, tmp_path, "zmap", 0.5)
    found = read_map(tmp_path / "maps" / "net_sand_p95_4_to_2.5Ma.zmap").values
    np.testing.assert_allclose(found, synthetic.results["maps/net_sand_p95"][0], atol=1e-3)


def test_a_log_gives_the_fraction_that_the_model_predicts(results, exported):
    path = exported / "wells" / "well_up_one_A.las"
    whole = results.outputs.query("whole and site == @CLIMBER").set_index("quantity").modelled
    log, las = read_log(path, "V_SAND"), lasio.read(path, encoding="utf-8")
    lengths = log.lengths_within(0, whole.thickness)
    assert las.params["TOP3"].value == pytest.approx(whole.thickness, abs=1e-3)
    assert np.nansum(lengths * log.values) / lengths.sum() == pytest.approx(whole["sand"], abs=1e-3)
    assert las["AGE"][[0, -1]] == pytest.approx([0, 4], abs=0.05)
    assert (las.well["XCOORD"].value, las.well["STEP"].value) == (22_000, 0.5)
    assert las.well["WELL"].value == CLIMBER.replace("\n", " ")


def test_a_logs_depths_count_from_the_top_of_a_later_cover(results, exported, tmp_path):
    tree = results.tree.copy(deep=True)
    tree["basin/later_burial"].values += 700
    tree.to_netcdf(tmp_path / "simulation.nc")
    export(tmp_path, tmp_path, "zmap", 0.5)
    bare, buried = (read_log(at / "wells" / "well_A.las", "AGE") for at in (exported, tmp_path))
    np.testing.assert_allclose([buried.depths - 700, buried.values], [bare.depths, bare.values])


def test_names_stay_text_and_cannot_steer_a_file(results, exported):
    assert len(list(exported.glob("wells/well_*.las"))) == len(results.sites) == 10
    assert HOSTILE in read_log(exported / "wells" / "well_b_1_1_x.las", "AGE").well_names
    names = "Né 1", "ne/1", "ne_1_2", "井", ".."
    assert identifiers(names) == ["Ne_1", "ne_1_2", "ne_1_2_2", "unnamed", "unnamed_2"]


def test_an_export_that_would_replace_an_input_writes_nothing(results, config, tmp_path):
    (tmp_path / "strata.vts").symlink_to(config.parent / "wells.csv")
    with pytest.raises(InputError, match="is one of the inputs"):
        export(config.parent, tmp_path, "zmap", 0.5)
    assert [path.name for path in tmp_path.iterdir()] == ["strata.vts"]


def test_what_cannot_be_exported_is_refused(config, tmp_path):
    for source, step, words in (
        (tmp_path, 1, "has no results.nc"),
        (config.parent, 0, "--step 0"),
    ):
        with pytest.raises(InputError, match=words):
            export(source, tmp_path, "zmap", step)


def test_the_first_rule_that_fits_wins(results):
    sand, mud, water = np.transpose(
        [(6, 4, 10), (4, 6, 10), (6, 4, 61), (0.01, 0, 10), (np.nan, np.nan, np.nan)]
    )
    cube = replace(
        Cube.of(results),
        edges=np.array([1, 0]),
        parts=np.array([[sand, mud]]),
        water_depth=water[None],
    )
    facies = Facies(results)
    assert facies.codes(cube).tolist() == [[1, 2, 3, 0, -1]]
    assert facies.names == ["hiatus", f"sandy {HOSTILE}", "shallow", "unclassified"]
    layers, thickness = np.array([[1, 0], [2, 0], [1, 0]]), np.array([[2, 0], [5, 0], [2, 0]])
    assert facies.thickest(layers, thickness).tolist() == [2, 0]


def test_a_section_bends_through_its_sites(results):
    (line,) = section_lines(results)
    assert line.distances.tolist() == [0, 10, 20, 40]
    assert np.ravel(line.places(np.array([5, 25]))).tolist() == [5, 20, 10, 15]
    assert line.wells.set_index("site").distance[[HOSTILE, "A"]].tolist() == [0, 20]


def test_a_simulation_has_its_figures_and_its_misfit(results, config):
    page = Page(config.parent, "simulation.html")
    assert "b" not in {tag for tag, _ in page.tags}
    assert {"Facies, 4 to 2.5 Ma", f"Wheeler diagram: line {HOSTILE}"} <= page.images.keys()
    assert {"observed", "modelled", f"Well {HOSTILE}"} <= set(page.images[f"Well {HOSTILE}"])
    data = results.data.query("quantity == 'thickness'")
    rms = np.sqrt(np.mean((data.modelled - data.value) ** 2))
    assert float(page.row("wells", "thickness")[4].split()[0]) == pytest.approx(rms, rel=0.05)


def test_check_draws_the_inputs_though_the_runs_are_refused(stratcal, config, tmp_path):
    sets = ["model.most_minutes=1e-12", "model.uplift=[0, 5]"]
    refusal = stratcal("check", config, "--out", tmp_path, sets=sets, status=2).stderr
    assert "most_minutes" in refusal
    page = Page(tmp_path, "check.html")
    maps = {"Subsidence, 4 to 0 Ma", "Uplift, 2.5 to 0 Ma", "Sources, 4 to 0 Ma", "Sea level"}
    assert maps <= page.images.keys()
    assert HOSTILE in page.images["Elevation at 4 Ma"]
    assert page.row(HOSTILE)[1:] == ["5.00", "5.00", "6"]


def test_check_draws_rain_cover_and_observed_maps(config, exported, tmp_path):
    sets = ["model.rain=100", "model.later_burial=500"]
    sets.append("model.lithologies.mud={porosity=0.6, decay_m=2000}")
    sets.append('observations.seismic={kind="map", quantity="thickness", error=5}')
    sets.append(f"observations.seismic.file={exported / 'maps' / 'thickness_4_to_0Ma.zmap'}")
    sets += ["observations.seismic.coordinates=m", "observations.seismic.unit=m"]
    draw_inputs(load_study(config, sets), tmp_path)
    images = Page(tmp_path, "check.html").images
    assert {"Rain, 4 to 0 Ma", "Later burial", "seismic"} <= images.keys()


def test_decisions_use_only_the_cells_inside(config):
    study = load_study(config)
    model = study.problem.model
    values = model.parameters.values(np.random.default_rng(0).uniform(-1, 1, (30, 3)))
    records = model.simulate(values, "cpu")
    runner = SimpleNamespace(read=lambda stage, values, read: read(records))
    groups = decision_groups(study, runner, values)
    means = records["thickness"].sum(axis=(1, 2))[:, ~OUTSIDE].mean(axis=1)
    assert groups["decisions"].prediction_sd.item() == pytest.approx(means.std(), rel=1e-4)
    for maps in (groups["decisions"].well_worth, groups["maps"].thickness_p50):
        assert (np.isnan(maps.values) == OUTSIDE).all()


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('figures.sections.s=["A", "W5-6"]', "sections.s: there is no site or well 'W5-6'; "),
        ('figures.sections.s=["A"]', "sections.s: give two or more"),
        ('figures.sections.s=["A", [15, 15]]', "sections.s: all its points are in one place"),
        ('figures.sections.s=["A", [35000, 15]]', "sections.s: '[35000, 15]' lies off the grid"),
        ('figures.sections.s=["A", 3]', "sections.s[1]: should be a pair"),
        ("figures.section={}", "did you mean 'sections'"),
        ("facies.f.fractions.snad.min=0.5", "facies.f.fractions: the model has no 'snad'; did"),
        ("facies.f.fractions.sand.min=50", "sand.min: should be less than or equal to 1"),
        ("facies.f.water_depth_m=[0, 5]", "facies.f.water_depth_m: give min, max or both"),
        ("facies.f.water_depth_m={min=5, max=0}", "swap them"),
        ("facies.f.colour=red", "facies.f.colour: write it as"),
        ("facies={a={}, b={}}", "facies.a: has no conditions"),
    ],
)
def test_faulty_keys_are_refused_with_the_place_and_the_remedy(config, setting, words):
    with pytest.raises(InputError, match=re.escape(words)):
        load_study(config, [setting])

"""Maps and decisions of a tiny basin, against its members' own records."""

from types import SimpleNamespace

import numpy as np
import pytest
import xarray as xr

from stratcal.campaign.results import decisions
from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from stratcal.methods.scores import bands
from stratcal.models.basin.columns import USUAL_WELL, NewWell
from stratcal.report.basin.decisions import PARTS
from stratcal.report.content import Paragraph, Plate
from stratcal.report.drawing.panels import page_style
from stratcal.report.view.results import Results
from stratcal.store.progress import read_progress
from stratcal.store.results import read_results
from tests.report.campaigns import HOSTILE, SYNTHETIC

DECISIONS = f"""
[decisions."{HOSTILE}"]
quantity = "net_sand"
ages = [2.5, 0]
threshold_m = 40
site = "{HOSTILE}"
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decisions")
    (folder / "truth.csv").write_text(SYNTHETIC["truth.csv"], encoding="utf-8")
    (folder / "config.toml").write_text(SYNTHETIC["config.toml"] + DECISIONS, encoding="utf-8")
    return folder / "config.toml"


@pytest.fixture(scope="module")
def tree(stratcal, config):
    stratcal("run", config, "--out", config.parent / "out")
    return read_results(config.parent / "out")


def groups_of(study, values):
    """Also gives what each reading brought to the root."""
    brought = []

    def read(stage, values, read):
        brought.append(read(study.problem.model.simulate(values, "cpu")))
        return brought[-1]

    return decisions.decision_groups(study, SimpleNamespace(read=read), values), brought


def prior_members(study, count):
    parameters = study.problem.model.parameters
    return parameters.values(np.random.default_rng(0).uniform(-1, 1, (count, len(parameters))))


def blocks_of(tree):
    with page_style():
        return [block for part in PARTS for block in part(Results(tree))]


def test_maps_are_those_of_the_members_records_and_cost_no_runs(config, tree):
    model = load_study(config).problem.model
    thickness = model.simulate(tree["calibration/parameters"].values, "cpu")["thickness"]
    maps, found = tree["maps"], tree["decisions"].isel(decision=1)
    assert (maps["from"].values.tolist(), maps["to"].values.tolist()) == ([4, 2.5, 4], [2.5, 0, 0])
    for name, members in (("thickness", thickness.sum(axis=2)), ("net_sand", thickness[:, :, 0])):
        expected = bands(np.concatenate([members, members.sum(axis=1, keepdims=True)], axis=1))
        written = [maps[f"{name}_{level}"] for level in ("p05", "p50", "p95")]
        np.testing.assert_allclose(written, expected, rtol=1e-5)
    sand = thickness[:, 1, 0]
    np.testing.assert_allclose(found["exceedance"], np.mean(sand > 40, axis=0))
    assert np.ptp(found["exceedance"].values) > 0
    at_site = 0.3 * sand[:, 0, 2] + 0.7 * sand[:, 1, 2]
    assert found["prediction_p50"].item() == pytest.approx(np.median(at_site), rel=1e-5)
    stage = read_progress(config.parent / "out").stages[-1]
    assert (stage.name, stage.done, stage.reused) == ("decisions", 20, 20)


def test_the_picks_of_wells_do_not_shift_the_intervals(config):
    (config.parent / "wells.csv").write_text(
        "well,x_km,y_km,top_age_ma,base_age_ma,thickness_m,sand\nB,5,5,0,1,30,1\nB,5,5,1,3.5,70,\n"
    )
    wells = 'kind="wells",file="wells.csv",thickness_error=5,fraction_error=0.1,deepest_row="dated"'
    sets = [f"observations.well={{{wells}}}", "model.intervals=[3,2.5,0]", "decisions.b.site=B"]
    study = load_study(config, sets)
    values = prior_members(study, 6)
    pieces = study.problem.model.simulate(values, "cpu")["thickness"].sum(axis=2)
    spans = [pieces[:, part].sum(axis=1) for part in (slice(2, 3), slice(3, 5), slice(0, 5))]
    maps = groups_of(study, values)[0]["maps"]
    np.testing.assert_allclose(maps.thickness_p50, np.median(spans, axis=1), rtol=1e-5)


def test_a_precise_well_at_the_site_settles_it_and_a_vague_one_does_not(config):
    def worth(thickness, fraction):
        errors = {"thickness_error": thickness, "fraction_error": fraction}
        sets = [f"observations.well.{key}={error}" for key, error in errors.items()]
        study = load_study(config, [*sets, "decisions.a.site=A"])
        return groups_of(study, prior_members(study, 40))[0]["decisions"].well_worth[-1]

    assert worth(0.01, 0.001).sel(x=15, y=15) > 0.98
    assert worth(1e4, 100).max() < 0.01


def test_members_are_thinned_evenly_and_cells_read_in_turns_to_bound_memory(config, monkeypatch):
    study = load_study(config)
    values = prior_members(study, 30)
    whole, _ = groups_of(study, values[::3])
    for name, limit in (("MOST_BYTES", 800), ("THINNED_MEMBERS", 10), ("CHUNK_BYTES", 320)):
        monkeypatch.setattr(decisions, name, limit)
    thinned, brought = groups_of(study, values)
    assert [one["columns"].nbytes for one in brought] == [800, 800, 320]
    for name, group in whole.items():
        xr.testing.assert_allclose(thinned[name], group)


def test_repeated_draws_add_no_worth(config):
    study = load_study(config)
    values = prior_members(study, 8)
    once, repeated = (groups_of(study, v)[0]["decisions"] for v in (values, values.repeat(5, 0)))
    xr.testing.assert_allclose(once.well_worth, repeated.well_worth)


def test_a_hiatus_tells_nothing_by_its_fractions():
    columns = np.array([[10, 30], [30, 10], [0.5, 0]]).reshape(3, 1, 2, 1)
    data = NewWell(USUAL_WELL, [(1, 0)], [0])(columns)
    np.testing.assert_allclose(data[0], [[4, 5], [4, 15], [0.05, 10]])


def test_without_sand_there_are_only_thickness_maps(config):
    study = load_study(config, ["decisions={}", "maps.net_sand=[]"])
    maps = groups_of(study, prior_members(study, 3))[0]["maps"]
    assert list(maps) == ["thickness_p05", "thickness_p50", "thickness_p95"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("decisions.a.treshold_m=1", "decisions.a: unknown key 'treshold_m'; did you mean"),
        ("decisions.a.quantity=sand", "decisions.a.quantity: should be 'thickness' or 'net_sand'"),
        ("decisions.a.threshold_m=-1", "decisions.a.threshold_m: should be greater"),
        ("decisions.a.ages=[3,0]", "decisions.a.ages: .* at 3 Ma; .* choose from 4, 2.5, 0"),
        ("decisions.a.ages=[0,4]", "decisions.a.ages: give two different ages, the older first"),
        ("decisions.a.site=Z", "decisions.a.site: there is no site or well 'Z'; choose from A"),
        ("maps.net_sand=['snad']", "maps.net_sand: the model has no 'snad'; did you mean 'sand'"),
        ("maps.net_sand=[]", "quantity: no lithology counts as net sand; list those that do"),
    ],
)
def test_bad_settings_are_refused_on_loading(config, setting, message):
    with pytest.raises(InputError, match=f"config.toml: .*{message}"):
        load_study(config, [setting])


def test_the_chapter_opens_with_where_to_drill_unless_no_gain_is_clear(tree):
    tree = tree.copy(deep=True)
    group = tree["decisions"]
    group["well_worth"].values[:], group["well_worth_error"].values[:] = 0.02, 0.05
    group["well_worth"].values[1, 2, 0], group["prediction_sd"].values[:] = 0.4, 20
    named, default, *others = blocks_of(tree)
    assert isinstance(named, Paragraph)
    assert named.text.startswith(f"“{HOSTILE}”: A well at 5 km east, 25 km north")
    assert "by 40%, from 20 to 12 m" in named.text
    assert default.text.startswith("No place for a well would clearly cut")
    assert [len(block.panels) for block in others if isinstance(block, Plate)] == [2, 1, 3, 3, 3]


@pytest.mark.parametrize(
    ("here", "elsewhere", "words"),
    [
        (0.3, 0.4, "itself would cut it by 30%, to 14 m."),
        (0.02, 0.4, "itself would not clearly cut it."),
        (0.4, 0.3, "That is the cell of"),
    ],
)
def test_advice_for_a_site_gives_the_worth_of_a_well_there(tree, here, elsewhere, words):
    tree = tree.copy(deep=True)
    group, sites = tree["decisions"], Results(tree).sites.set_index("site")
    group["well_worth"].values[:], group["well_worth_error"].values[:] = elsewhere, 0.05
    group["prediction_sd"].values[:] = 20
    site = sites.loc[group["site"].values[1]]
    group["well_worth"].values[1, *Results(tree).cell_at(site.x, site.y)] = here
    assert words in blocks_of(tree)[0].text


def test_results_without_decisions_have_no_chapter(tree):
    assert blocks_of(tree.drop_nodes(["maps", "decisions"])) == []

"""Bad input is refused before any work, with the key or line and the remedy."""

import pytest

from stratcal.campaign.config.loading import load_config
from stratcal.campaign.members import read_members
from stratcal.campaign.study import load_study
from stratcal.errors import InputError

SAND = "model.lithologies.sand"
RIVER = "model.sources.source1"
REEF = "model.lithologies.evaporite.production"


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("surogate.runs=100", "unknown key 'surogate'; did you mean 'surrogate'"),
        (f"{SAND}.kw_lnd=3", f"{SAND}: unknown key 'kw_lnd'; did you mean 'kw_land'"),
        (f"{SAND}.kw_land={{unifrom=[1,2]}}", f"{SAND}.kw_land: unknown key 'unifrom'; did you"),
        ("model.elevation={unifrom=[1,2]}", "did you mean 'uniform'"),
        ("observations.well.fraction_eror=1", "observations.well: unknown key 'fraction_eror'"),
        ("observations.well.kind=well", "well: 'kind' must be one of 'map', 'wells'"),
        ("model.sea_level.file=sea.csv", "model.sea_level.file: there is no file"),
        ("model.elevation.column=elevation", "did you mean 'elevation_m'"),
        (f"{RIVER}.supply[1]={{uniform=[5,5]}}", f"{RIVER}.supply[1]: the range 5 to 5 is empty"),
        (f"{SAND}.ks_sea={{log_uniform=[0,1]}}", "ks_sea.log_uniform[0]: should be greater than 0"),
        (f"{SAND}.ks_sea={{normal={{mean=1,sd=1}}}}", "ks_sea: must be at least 0, but its prior"),
        (f"{SAND}.ks_sea=-1", f"{SAND}.ks_sea: must be at least 0, not -1"),
        (f"{SAND}.ks_sea=nan", f"{SAND}.ks_sea: should be a finite number"),
        (f"{SAND}={{}}", f"{SAND}: kw_land is missing"),
        ("sites.at.W3.x_km=241", "sites.at.W3: 'W3' lies off the grid"),
        ("sites.at.W3={lon=10,lat=50}", "add centre = { lon"),
        ("observations.well.sites=['W9']", "observations.well.sites: [sites] has no 'W9'"),
        (
            "model.ages=[167,156,164,120,94]",
            "model.ages: 164 Ma follows 156 Ma; list ages from old",
        ),
        ("model.ages=[180,164,156,120,94]", "model.sea_level: sea_level.csv runs from 167 to 94"),
        ("model.intervals=[170,94]", "model.intervals: 170 to 94 Ma reaches outside"),
        (f"{RIVER}.water=[1,2]", f"{RIVER}.water: 2 values for the 4 ages"),
        (f"{RIVER}={{cells=[[16,0]], supply=1, mix.sand=1}}", "cells: [16, 0] lies off the grid"),
        (f"{RIVER}.mix={{sand=0.5}}", "add up to only 0.5"),
        (f"{RIVER}.mix.shale=0.6", "can add up to 1.23"),
        (f"{RIVER}.mix={{snad=1}}", "no lithology 'snad'; did you mean 'sand'"),
        (f"{REEF}.efficiency[0]=1", "with 0 at the first and the last"),
        (f"{SAND}.ks_sea=true", f"{SAND}.ks_sea: should be a valid number"),
        ("model.lithologies.thickness={}", "'thickness' names an output"),
        ("model.grid.nx=17", "has no value at x = 247.5 km"),
        ("model.grid.nx=1000000", "more than the limit"),
        ("model.layer_my=1e-9", "more than the limit"),
        ("screening.levels=3", "screening.levels: should be a multiple of 2"),
        ("model.ages[9]=1", "no such table or list entry"),
        ("seed", "write it as KEY=VALUE"),
    ],
)
def test_a_fault_is_named_with_its_remedy(configs, setting, words):
    with pytest.raises(InputError) as refusal:
        load_study(configs / "showcase.toml", [setting])
    assert words in str(refusal.value)


def test_a_refusal_exits_2_once_and_writes_nothing(stratcal, configs, tmp_path):
    done = stratcal(
        "run", configs / "showcase.toml", sets=["sed=1"], ranks=2, status=2, cwd=tmp_path
    )
    assert done.stderr.count("showcase.toml: unknown key 'sed'; did you mean 'seed'") == 1
    assert not list(tmp_path.iterdir())


def test_broken_toml_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.toml").write_text("seed = 1\ntitle = no quotes\n")
    with pytest.raises(InputError, match=r"a\.toml: .*line 2"):
        load_config(tmp_path / "a.toml")


def test_a_config_extends_another_from_anywhere_and_replaces_priors_whole(configs, tmp_path):
    text = (
        f"extends = '{configs / 'showcase.toml'}'\r\n"
        "model.transport.ks_land = { log_uniform = [1, 2] }\r\n"
    )
    (tmp_path / "a.toml").write_bytes(text.encode("utf-8-sig"))
    transport = load_config(tmp_path / "a.toml").model.transport
    assert (transport.ks_land.log_uniform, transport.k_failure.uniform) == ((1, 2), (1, 3))


def test_configs_that_extend_each_other_are_refused(tmp_path):
    (tmp_path / "a.toml").write_text("extends = 'b.toml'")
    (tmp_path / "b.toml").write_text("extends = 'a.toml'")
    with pytest.raises(InputError, match="leads back"):
        load_config(tmp_path / "a.toml")


def test_a_parameter_can_be_fixed_without_a_new_truth(configs):
    study = load_study(configs / "showcase.toml", ["model.transport.max_erosion=30"])
    assert study.truth.shape == (1, 93)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("ks_land", "ks_lnd", "column 'ks_lnd' is no parameter; did you mean 'ks_land'"),
        ("\n285,", "\n-285,", "line 2: source1_supply_age1 is -285; make it at least 0"),
    ],
)
def test_a_bad_member_is_refused(configs, showcase, tmp_path, old, new, words):
    text = (configs / "showcase" / "truth.csv").read_text()
    (tmp_path / "members.csv").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=words):
        read_members(tmp_path / "members.csv", showcase.problem.model.parameters)

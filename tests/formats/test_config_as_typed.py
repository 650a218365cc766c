import pytest

from stratcal.campaign.config.loading import load_config
from stratcal.errors import InputError

CONFIG = """title = "Basin"
[model]
kind = "basin"
ages = [10, 0]
elevation = -50.5
subsidence = { uniform = [10, 50] }
basement = { Sand = 1 }
grid = { nx = 4, ny = 4, cell_km = 2.5, open_edges = ["north"] }
transport = { ks_land = 1, kw_land = 1, kw_sea = 0, max_erosion = 10 }
lithologies.Sand.ks_sea = 0.5
[observations.Seismic]
kind = "map"
quantity = "thickness"
error = 5
"""


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ("title", "Title"),
        ("[model]", "[Model]"),
        ("kind", "KIND"),
        ('"basin"', '"Basin"'),
        ('"map"', '"Map"'),
        ("ks_", "Ks_"),
        ("uniform", "Uniform"),
        ('"north"', '"North"'),
        ('"thickness"', '"Thickness"'),
        (" = ", "\u00a0= "),
        ("\n", "\r\n"),
    ],
)
def test_a_config_reads_the_same_as_people_type_it(saved, plain, typed):
    config = load_config(saved("\ufeff" + CONFIG.replace(plain, typed), "typed.toml"))
    assert config == load_config(saved(CONFIG, "plain.toml"))
    assert [*config.model.lithologies, *config.observations] == ["Sand", "Seismic"]


@pytest.mark.parametrize(
    ("plain", "typed", "message"),
    [
        ("-50.5", "-50,5", "line 5.*decimal point"),
        ('"Basin"', "\u201cBasin\u201d", "line 1.*straight quotes"),
        ('title = "Basin"', r'data = "C:\Users\me"', "line 1.*/ between its folders"),
        ("nx = 4", "nx = 4, NX = 5", "unknown key 'NX'"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(saved, plain, typed, message):
    with pytest.raises(InputError, match=message):
        load_config(saved(CONFIG.replace(plain, typed), "typed.toml"))

"""Tiny campaigns, as the files that a user would write."""

HOSTILE = "<b>=1+1 $x^$ 井"

SIZES = """
[screening]
trajectories = 2
keep = 2
[surrogate]
runs = 40
control_runs = 30
degree = 2
[calibration]
members = 20
particles = 8
iterations = 10
"""
TRANSPORT = """
[model.transport]
max_erosion = 10
kw_land = 1
kw_sea = 0.1
ks_land = 0.1
ks_sea = 0.05
critical_slope = 10
"""

SYNTHETIC = {
    "config.toml": f"""
title = "title {HOSTILE}"
truth.file = "truth.csv"
observations."map {HOSTILE}" = {{ kind = "map", quantity = "thickness", error = 5 }}
observations.well = {{ kind = "wells", sites = ["A"], thickness_error = 5, fraction_error = 0.05 }}
sites.at.A = {{ x_km = 15, y_km = 15 }}
sites.at."{HOSTILE}" = {{ x_km = 25, y_km = 12 }}
[model]
kind = "basin"
grid = {{ nx = 4, ny = 3, cell_km = 10, open_edges = ["east"] }}
ages = [4, 2.5, 0]
elevation.ramp = {{ start = 10, end = -200, azimuth = 90 }}
subsidence = {{ normal = {{ mean = 30, sd = 5 }}, name = "sink {HOSTILE}" }}
basement = {{ sand = 1 }}
lithologies = {{ sand = {{}}, "mud {HOSTILE}" = {{}} }}
[model.sources.river]
edge = "west"
water = 10
supply = {{ log_uniform = [20, 80], name = "supply" }}
mix = {{ sand = {{ uniform = [0.3, 0.7], name = "sandiness" }}, "mud {HOSTILE}" = "rest" }}
{TRANSPORT}{SIZES}""",
    "truth.csv": f"sink {HOSTILE},supply,sandiness\n32,50,0.4\n",
}


def strip(tables, nx=1, ny=6):
    """One lithology, one age and one parameter, on a grid one cell wide."""
    return f"""
title = "Strip"
{tables}
[model]
kind = "basin"
grid = {{ nx = {nx}, ny = {ny}, cell_km = 10 }}
ages = [4, 0]
elevation = -300
subsidence = 20
basement = {{ sand = 1 }}
lithologies.sand = {{}}
[model.sources.river]
edge = "south"
supply = {{ uniform = [10, 30], name = "supply" }}
mix.sand = 1
{TRANSPORT}{SIZES}"""


MAP_ONLY = {
    "config.toml": strip("""
truth.file = "truth.csv"
observations.floor = { kind = "map", quantity = "elevation", error = 5, every = 3 }
"""),
    "truth.csv": "supply\n20\n",
}
ONE_CELL = MAP_ONLY | {"config.toml": MAP_ONLY["config.toml"].replace("ny = 6", "ny = 1")}

# Every well has its own intervals, and far more sediment than the source can give.
CROWDED = {
    "config.toml": strip(
        """
sites.file = "sites.csv"
[observations.wells]
kind = "wells"
file = "wells.csv"
deepest_row = "dated"
thickness_error = 10
fraction_error = 0.1
""",
        nx=6,
        ny=1,
    ),
    "sites.csv": "name,x_km,y_km\n" + "".join(f"P{n},{1 + n / 4},5\n" for n in range(200)),
    "wells.csv": "well,x_km,y_km,top_age_ma,base_age_ma,thickness_m,sand\n"
    + "".join(
        f"W{n},{2 + 2 * n},4,0,{1 + n % 3},900,{'1' * (n % 2)}\n"
        f"W{n},{2 + 2 * n},4,{1 + n % 3},4,700,\n"
        for n in range(26)
    ),
}


# Thicknesses (m) of the two intervals along the grid, at the priors' medians.
BEDS = {5: (79, 58), 15: (89, 55), 25: (84, 32), 35: (82, 55)}


def measured(errors="", first_bed=None):
    """Eight measured wells that the priors' medians explain, with wide ranges of water depth."""
    rows = [
        [f"W{x}-{y}", x, y, *ages, bed + (-3 if y == 5 else 3), 0.5, 0, 400]
        for y in (5, 25)
        for x, beds in BEDS.items()
        for ages, bed in zip([(0, 2.5), (2.5, 4)], beds, strict=True)
    ]
    rows[0][0] = rows[1][0] = HOSTILE
    rows[0][5] = first_bed or rows[0][5]
    header = "well,x_km,y_km,top_age_ma,base_age_ma,thickness_m,sand"
    return {
        "wells.csv": f"{header},min_water_depth_m,max_water_depth_m\n"
        + "".join(",".join(map(str, row)) + "\n" for row in rows),
        "config.toml": f"""
title = "Measured"
sites.at.A = {{ x_km = 15, y_km = 15 }}
[observations.wells]
kind = "wells"
file = "wells.csv"
deepest_row = "dated"
thickness_error = 8
fraction_error = 0.05
water_depth_error = 10
{errors}
[model]
kind = "basin"
grid = {{ nx = 4, ny = 3, cell_km = 10 }}
ages = [4, 2.5, 0]
elevation.ramp = {{ start = 10, end = -200, azimuth = 90 }}
subsidence = {{ normal = {{ mean = 30, sd = 5 }}, name = "sinking" }}
basement = {{ sand = 1 }}
lithologies = {{ sand = {{}}, mud = {{}} }}
transport = {{ max_erosion = 10, kw_land = 1, kw_sea = 0.1, ks_land = 0.1, ks_sea = 0.05 }}
[model.sources.river]
edge = "west"
water = 10
supply = {{ log_uniform = [20, 80], name = "supply" }}
mix = {{ sand = {{ uniform = [0.3, 0.7], name = "sandiness" }}, mud = "rest" }}
{SIZES}""",
    }

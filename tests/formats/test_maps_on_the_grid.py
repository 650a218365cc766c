"""Each format's file of one sloping plane, written here from the format's description."""

import struct

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from stratcal.errors import InputError
from stratcal.formats.maps import read_map
from stratcal.models.basin.file_schema import CurveFile, MapFile
from stratcal.models.basin.files import curve_in_ma, sample_map
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.grid_schema import GridSettings

EAST, NORTH = 455_000, 6_200_000  # of the first node, in m
NX, NY, DX, DY = 12, 9, 400, 500
ROWS, COLUMNS = np.indices((NY, NX))
DEPTH_IN_M = {"coordinates": "m", "unit": "m", "positive": "down"}


def plane(x, y):
    return 2000 + 0.03 * (x - EAST) - 0.07 * (y - NORTH)


def nodes(angle):
    """x, y and depth, with a hole at the node in column 2 of row 1."""
    at = (DX * COLUMNS + 1j * DY * ROWS) * np.exp(1j * np.radians(angle)) + EAST + 1j * NORTH
    depth = plane(at.real, at.imag)
    depth[1, 2] = np.nan
    return at.real, at.imag, depth


def lines(values, across):
    rows = (values[start : start + across] for start in range(0, len(values), across))
    return "".join("".join(f"{value:15.4f}" for value in row) + "\n" for row in rows)


def zmap(x, y, z, angle, null="-99999.0, "):
    header = f"! made up\n@top HEADER, GRID, 4\n15, {null}, 4, 1\n{NY}, {NX}, "
    header += f"{x.min()}, {x.max()}, {y.min()}, {y.max()}\n0.0, 0.0, 0.0\n@\n"
    return header + "".join(lines(one, 4) for one in np.nan_to_num(z, nan=-99999)[::-1].T)


def irap(x, y, z, angle):
    header = f"-996 {NY} {DX} {DY}\n{EAST} {EAST + 11 * DX} {NORTH} {NORTH + 8 * DY}\n"
    header += f"{NX} {angle} {EAST} {NORTH}\n0 0 0 0 0 0 0\n"
    return header + lines(np.nan_to_num(z, nan=9999900).ravel(), 6)


def irap_binary(x, y, z, angle):
    records = [
        struct.pack(">2i6f", -996, NY, EAST, EAST + 11 * DX, NORTH, NORTH + 8 * DY, DX, DY),
        struct.pack(">i3f", NX, angle, EAST, NORTH),
        bytes(28),
        *(row.astype(">f4").tobytes() for row in np.nan_to_num(z, nan=1e30)),
    ]
    return b"".join(len(one).to_bytes(4) + one + len(one).to_bytes(4) for one in records)


def points(*columns):
    rows = np.random.default_rng(0).permutation(np.array(columns).reshape(len(columns), -1).T)
    return lines(rows[~np.isnan(rows[:, -1])].round(2).ravel(), len(columns))


def xyz(x, y, z, angle):
    return points(x, y, z)


def ijxyz(x, y, z, angle):
    return "@File_Version: 4\n# made up\n" + points(900 - 2 * ROWS, 40 + COLUMNS, x, y, z) + "EOB"


def netcdf(x, y, z, angle):
    if angle:
        found = xr.Dataset(
            {name: (("j", "i"), one) for name, one in zip("xyz", (x, y, z), strict=True)}
        )
    else:
        found = xr.Dataset({"z": (("x", "y"), z[::-1].T)}, {"x": x[0], "y": y[::-1, 0]})
    return bytes(found.to_netcdf(engine="scipy"))


def grid(nx=3, ny=2, cell_km=0.5, corner_km=(456, 6202)):
    settings = GridSettings(nx=nx, ny=ny, cell_km=cell_km, corner_km=corner_km)
    return Grid(settings, np.ones(nx * ny, dtype=bool))


@pytest.fixture
def written(tmp_path):
    def write(content):
        (tmp_path / "map").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "map"

    return write


@pytest.mark.parametrize(
    ("writer", "angle"),
    [(zmap, 0), (lambda *all: zmap(*all, null=" , -99999"), 0), (irap, 140), (xyz, 45)]
    + [(one, angle) for one in (irap, irap_binary, xyz, ijxyz, netcdf) for angle in (0, 25)],
)
def test_every_format_puts_each_node_and_hole_in_its_place(written, writer, angle):
    x, y, z = nodes(angle)
    path = written(writer(x, y, z, angle))
    assert_allclose(read_map(path).sample(x, y), z, atol=0.01)
    if angle < 30:
        on_grid = sample_map(grid(), MapFile(file=path, **DEPTH_IN_M), "model.elevation")
        assert_allclose(on_grid, -plane(*np.multiply(grid().centres(), 1000)), atol=0.01)


@pytest.mark.parametrize("writer", [zmap, irap, irap_binary, netcdf])
def test_a_file_cut_short_is_refused(written, writer):
    with pytest.raises(InputError, match=r"export (it|the grid) again"):
        read_map(written(writer(*nodes(0), 0)[:-40]))


def test_a_stray_point_of_a_rotated_grid_is_named(written):
    x, y, z = nodes(25)
    x[3, 3] += 150
    with pytest.raises(InputError, match=r"line \d+: the point .* off the regular spacing"):
        read_map(written(ijxyz(x, y, z, 25)))


def test_columns_under_unknown_names_are_not_taken_for_xyz(written):
    with pytest.raises(InputError, match="not a map of a known kind"):
        read_map(written("Nord Ost Tiefe\n" + xyz(*nodes(0), 0)))


@pytest.mark.parametrize("key", DEPTH_IN_M)
def test_what_a_grid_does_not_say_is_asked_for(written, key):
    source = MapFile(file=written(zmap(*nodes(0), 0)), **DEPTH_IN_M | {key: None})
    with pytest.raises(InputError, match=f"model.elevation: map.*add {key} = "):
        sample_map(grid(), source, "model.elevation")


def one_value(written, heading, value, key, **keys):
    rows = "".join(f"{x},{y},{value}\n" for x in (0, 1000) for y in (0, 1000))
    source = MapFile(file=written(f"Easting (m),Northing (m),{heading}\n{rows}"), **keys)
    return sample_map(grid(1, 1, 1, (0, 0)), source, key)[0]


@pytest.mark.parametrize(
    ("heading", "value", "key", "keys", "expected"),
    [
        ("Depth (ft)", 100, "model.elevation", {}, -30.48),
        ("Elevation (m) at 65 Ma", -5, "model.elevation", {}, -5),
        ("depth_m", -100, "model.elevation", {"positive": "up"}, -100),
        ("z", 2, "model.elevation", {"unit": "Feet", "positive": "up"}, 0.6096),
        ("Rate (mm/yr)", 0.02, "model.subsidence[1]", {}, 20),
        ("rate_ft_per_my", 100, "model.subsidence", {"positive": "up"}, -30.48),
        ("rain_m_per_yr", 0.5, "model.rain", {}, 500),
        ("zone", 0.5, "model.lithologies.reef.production.zone", {}, 0.5),
    ],
)
def test_values_come_in_the_models_unit_and_sign(written, heading, value, key, keys, expected):
    assert one_value(written, heading, value, key, **keys) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("heading", "value", "key", "keys", "message"),
    [
        ("depth_m", -100, "elevation", {}, "add positive"),
        ("bathymetry_m", 100, "elevation", {}, "add positive"),
        ("thickness_m", -100, "thickness", {}, "add positive"),
        ("depth_ms", 100, "elevation", {}, "is in ms"),
        ("depth_ft", 100, "elevation", {"unit": "m"}, 'in ft, but the config has unit = "m"'),
        ("depth_m", 100, "subsidence", {}, "give it in m/My"),
        ("depth_m", 100, "elevation", {"coordinates": "km"}, "is in m, but"),
        ("elevation_m", -999.25, "elevation", {}, "add null = -999.25"),
        ("elevation_m", -999.25, "elevation", {"null": -999.25}, "no value anywhere"),
    ],
)
def test_doubtful_values_are_refused(written, heading, value, key, keys, message):
    with pytest.raises(InputError, match=message):
        one_value(written, heading, value, key, **keys)


def test_netcdf_attributes_settle_units_and_sign(tmp_path):
    coordinates = {"a": ("a", [0, 1000], {"axis": "Y", "units": "metres"})}
    coordinates["b"] = "b", [0, 1000], {"standard_name": "projection_x_coordinate", "units": "m"}
    top = ("time", "a", "b"), np.full((1, 2, 2), 100), {"units": "feet", "positive": "down"}
    path = tmp_path / "map.nc"
    xr.Dataset({"top": top, "base": top}, coordinates).to_netcdf(path)
    found = sample_map(grid(1, 1, 1, (0, 0)), MapFile(file=path, column="top"), "model.elevation")
    assert found == pytest.approx([-30.48])
    with pytest.raises(InputError, match='add column = "NAME", one of top, base'):
        read_map(path)


def esri(values, cell_km):
    header = "ncols {1}\nnrows {0}\nxllcorner 0\nyllcorner 0\n".format(*values.shape)
    return f"{header}cellsize {cell_km}\n" + lines(values[::-1].ravel(), values.shape[1])


def test_a_fine_map_is_averaged_over_each_cell_that_it_half_covers(written):
    values = np.random.default_rng(0).random((10, 30)).round(4)
    values[:, 10:14] = values[:, 24:] = np.nan
    source = MapFile(file=written(esri(values, 0.1)), coordinates="km")
    expected = [values[:, :10].mean(), values[:, 14:20].mean(), np.nan]
    assert_allclose(sample_map(grid(3, 1, 1, (0, 0)), source, "zone"), expected)


def test_a_coarse_map_is_interpolated_and_covers_a_finer_grid_of_its_extent(written):
    centres = np.tile(7.5 + 15 * np.arange(16), (16, 1))
    source, fine = (
        MapFile(file=written(esri(centres, 15)), coordinates="km"),
        grid(100, 100, 2.4, (0, 0)),
    )
    assert_allclose(sample_map(fine, source, "zone"), fine.centres()[0].clip(7.5, 232.5))


def test_a_map_off_the_grid_is_refused_with_its_extent(written):
    source = MapFile(file=written(zmap(*nodes(0), 0)), **DEPTH_IN_M)
    with pytest.raises(InputError, match=r"x = 455 to 459\.4 .* corner_km"):
        sample_map(grid(corner_km=(0, 0)), source, "model.elevation")


def test_a_curves_units_come_from_its_header_or_the_config(saved):
    stated, bare = saved("Age (ka),Level (ft)\n0,0\n12300,100\n"), saved("0 0\n12300 100", "bare")
    for given in CurveFile(file=stated), CurveFile(file=bare, age_unit="ka", level_unit="ft"):
        assert_allclose(curve_in_ma(given), [[0, 12.3], [0, 30.48]])
    with pytest.raises(InputError, match="add age_unit"):
        curve_in_ma(CurveFile(file=bare))
    with pytest.raises(InputError, match="add level_unit"):
        curve_in_ma(CurveFile(file=bare, age_unit="Ma"))

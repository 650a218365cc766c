import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from stratcal.errors import InputError
from stratcal.formats.maps import read_map

ESRI = "ncols 3\nnrows 2\nxllcenter 11\nyllcenter -3\ncellsize 2\nNODATA_value -99\n"
ROWS = "4 5.5 -99\n1 2 3\n"
POINTS = "x_km,y_km,z\n13,-1,5.5\n11,-3,1\n15,-3,3\n11,-1,4\n13,-3,2\n"


def points(x, y, surface, header="x_km,y_km,z"):
    return "\n".join([header, *(f"{i},{j},{surface(i, j)}" for i in x for j in y)])


@pytest.mark.parametrize(
    "text",
    [
        ESRI + ROWS,
        ESRI.replace("center 11", "corner 10").replace("center -3", "corner -4").upper() + ROWS,
        "Sea floor\n" + ESRI.replace("cellsize 2", "dx 2\ndy 2") + "4 5,5\n-99\n1 2 3\n",
        ESRI.replace("-99", "-3.40282e+38") + ROWS.replace("-99", "-3.4028234663852886e+38"),
        (ESRI + ROWS).replace("-99", "nan"),
        POINTS,
        POINTS + "15.000000001,-1,\n",
    ],
)
def test_every_layout_gives_the_same_map_with_y_ascending(saved, text):
    grid = read_map(saved(text))
    assert_allclose(grid.x, [11, 13, 15])
    assert_allclose(grid.y, [-3, -1])
    assert_array_equal(grid.values, [[1, 2, 3], [4, 5.5, np.nan]])


def test_only_a_table_says_whether_it_is_geographic(saved):
    texts = [ESRI + ROWS, POINTS, POINTS.replace("x_km,y_km", "Lon,Lat")]
    assert [read_map(saved(text)).geographic for text in texts] == [None, False, True]


def test_a_column_is_chosen_among_several(saved):
    path = saved("x_km,y_km,a,b\n0,0,1,2\n1,0,3,4\n")
    assert read_map(path, "b").values.tolist() == [[2, 4]]
    with pytest.raises(InputError, match="name one of a, b"):
        read_map(path)


def test_rounded_coordinates_and_a_missing_column_still_make_a_grid(saved):
    x = np.delete(np.arange(600) / 60, 7).round(4)
    grid = read_map(saved(points(x, [0, 1], max)))
    assert np.flatnonzero(np.isnan(grid.values[0])).tolist() == [7]
    assert grid.x.size == 600


def test_sampling_reproduces_a_bilinear_surface(saved):
    def surface(x, y):
        return 1 + 2 * x - 3 * y + x * y

    grid = read_map(saved(points([0, 0.1, 0.2, 0.3], [0, 0.5, 1], surface)))
    x, y = np.random.default_rng(0).uniform(0, [0.3, 1], (50, 2)).T
    assert_allclose(grid.sample(x, y), surface(x, y))
    assert_array_equal(grid.sample(grid.x, grid.y[:, None]), grid.values)


def test_a_node_covers_its_own_cell_at_edges_and_holes(saved):
    grid = read_map(saved(ESRI + ROWS))
    assert_allclose(grid.sample([10, 12, 13, 13.9], [-4, 0, -1, -1]), [1, 4.75, 5.5, 5.5])
    assert np.isnan(grid.sample([9.9, 11, 15, 14.1, np.nan], [-3, 0.1, -1, -1.9, -3])).all()


def test_a_single_row_or_column_is_one_cell_wide(saved):
    along, across, expected = [1, 3, 1], [5, 6, 6.1], [1, 2, np.nan]
    row = read_map(saved(points([0, 2], [5], min)))
    assert_allclose(row.sample(along, across), expected)
    column = read_map(saved(points([5], [0, 2], min)))
    assert_allclose(column.sample(across, along), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ESRI + "1 2 3\n4 5\n", "5 values for 2 rows of 3"),
        (ESRI + "1 2\n3 4\n5 6\n", "swap nrows and ncols"),
        (ESRI + "1 2 3\n4 x 6\n", "line 8: 'x' is not a number"),
        (ESRI.replace("cellsize 2\n", "") + ROWS, "no number for 'cellsize'"),
        (ESRI.replace("cellsize 2", "cellsize 0") + ROWS, "above 0"),
        (POINTS + "11,-3,7\n", r"line 7: the point \(11, -3\) is there twice"),
        (POINTS + "13.5,-1,7\n", r"line 7: 13\.5 is off the regular spacing"),
        (POINTS + "1501,-1,7\n", "stray coordinate"),
        ("lon,lat,z\n-12,124,0\n", "line 2: .* swapped"),
        ("lon,lat,x_km,y_km,z\n1,1,1,1,1\n", "exactly one of the two pairs"),
    ],
)
def test_a_faulty_map_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_map(saved(text))

import pytest

from stratcal.errors import InputError
from stratcal.formats.run_outputs import Selection, check_name, read_outputs

HALFWAY = Selection("h", axis="t", at=(0.5,))
LONG = Selection("h", ("b", "7"), "well", "t", (0.5, 1))


@pytest.fixture
def read(tmp_path):
    def values(text, selection, name="out.csv", open_end=False):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode("latin-1"))
        return read_outputs(tmp_path / name, [selection], open_end)[0].tolist()

    return values


@pytest.mark.parametrize(
    "text",
    [
        "t,h\n0,1\n1,3\n",
        "T,H\r\n1,3\r\n\r\n0,1\r\n",
        "Run at 20 \xb0C\n\n   t   h\n  (d) (m)\n ---- ----\n 0.  1.0d0\n 1.  .3D+01\n",
        "# t h\n0 1\n1 3\n# done",
        "x,t,h\n9,0,1\n# 9,0.5,9\n9,1,3\n",
        '"t";"h"\n0;0,5\n1;3,5\n',
        "t\th\n0\t1.0-103\n1\t4\n",
        "Simulated h and t\nt,h\n0,1\n1,3\n",
        "t,h,\n0,1,\n1,3,\n",
        "t,h,x\n0,1,****\n1,3,NaN\n2,****,0\n",
        "t,h\n0,1\n0,1\n1,3\n2,4\n2,5\n",
        "t,h\n0,1\n0.499999,2\n",
    ],
)
def test_tables_are_read_as_programs_print_them(read, text):
    assert read(text, HALFWAY) == [[2]]


def test_each_site_can_have_a_column(read):
    text = "time,W1,W2,HEAD_W1\n0,1,2,5\n1,3,4,6\n"
    assert read(text, Selection("head", ("w2", "w1"), axis="time", at=(1, 0))) == [[4, 2], [3, 1]]
    assert read(text, Selection("head_{site}[-1]", ("w1",))) == [[6]]


@pytest.mark.parametrize("four", ["4", "4q0"])
def test_sites_can_label_rows(read, four):
    text = f'well,t,h\n7,0,1\n"B",0,2\n7,1,3\n B ,1,{four}\n'
    assert read(text, LONG) == [[3, 4], [2, 3]]


def test_values_without_an_axis_are_counted(read):
    assert read("h\n1\n2\n3\n", Selection("h", at=(7, 8, 9))) == [[1, 2, 3]]
    assert read("h\n1\n2\n3\n", Selection("h[:0:-1]", at=(7, 8))) == [[3, 2]]
    assert read("h\n1.5", Selection("h"), open_end=True) == [[1.5]]


@pytest.mark.parametrize(
    ("text", "selection", "message"),
    [
        (None, HALFWAY, "out.csv was not written"),
        ("", HALFWAY, "is empty"),
        ("t,h\n", HALFWAY, "no rows"),
        ("t,h\n0,1\n1,3", HALFWAY, r"line 3: .* model\.open_end = true"),
        ("t,h,x\n0,1,9\n1,3\n", HALFWAY, "line 3: expected 3 cells, found 2"),
        ("t h\n0 1\n1 3 4\n", HALFWAY, "line 3: expected 2 cells, found 3"),
        ("t,h\n0,1\n\n1,NaN\n", HALFWAY, "line 4, column 'h': .*NaN"),
        ("t,h\n0,1\n1,***\n", Selection("h[-1]"), "line 3, column 'h': .*overflowed"),
        ("t,h\n0,1\n1,\n", HALFWAY, "blank"),
        ("t,h\n0,1\nnan,3\n", HALFWAY, "column 't'"),
        ("t,h\n0,1\n0.499,3\n", HALFWAY, "stopped early"),
        ("t,h\n2451545,1\n2451546,3\n", Selection("h", axis="t", at=(2451547,)), "stopped early"),
        ("t,h\n0,1\n2,3\n1,3\n", HALFWAY, "out of order"),
        ("t,h\n0,1\n0,2\n1,3\n", HALFWAY, "repeated with different values"),
        ("Final h\nh flux\n1 2\n", Selection("h[-1]"), "could both be the header"),
        ("t,x\n0,1\n", HALFWAY, "no column 'h'"),
        ("t,h,h\n0,1,2\n", HALFWAY, "more than one column"),
        ("h\n1\n2\n", Selection("h"), "expected 1 of its values, found 2"),
        ("h\n1\n2\n", Selection("h", at=(1, 2, 3)), "expected 3 of its values, found 2"),
        ("h\n1\n2\n", Selection("h[2]"), "does not fit the shape"),
        ("h\n1\n2\n", Selection("h[1:5]"), "does not fit the shape"),
        ("well,t,h\nb,0,1\nb,1,1\n", LONG, "no site '7'"),
        ("t,h\0\n", HALFWAY, "not UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(read, text, selection, message):
    with pytest.raises(InputError, match=message):
        read(text, selection)


@pytest.mark.parametrize(
    ("text", "selection", "values"),
    [
        ('{"a": {"b": [1, {"c": 2}]}}', Selection("a/b/-1/c"), [[2]]),
        ('{"t": [0, 1., 2], "h": ["1d0", .3D+01, ***], "x": "1d0 \\""}', HALFWAY, [[2]]),
        ('[{"t": 0, "h": 1}, {"t": 1, "h": 3}]', HALFWAY, [[2]]),
        ('{"z": [[1, 2, 3], [4, 5, 6]]}', Selection("z[..., 1:]", at=(1, 2, 3, 4)), [[2, 3, 5, 6]]),
        ('{"z": [[1, 2, 3], [4, 5, 6]]}', Selection("z[-1, {site}]", ("2", "0")), [[6], [4]]),
        ('{"well": [7, "B"], "t": [0, 1, 2], "h": [[1, 3, 0], [2, 4, 0]]}', LONG, [[3, 4], [2, 3]]),
        ('{"q m3/d": 5}', Selection("q m3/d"), [[5]]),
    ],
)
def test_json_is_read_by_keys_positions_and_indices(read, text, selection, values):
    assert read(text, selection, "out.JSON") == values


@pytest.mark.parametrize(
    ("text", "selection", "message"),
    [
        ('{"t": [0, 1],\n"h": [1, 3', HALFWAY, "line 2: not complete JSON"),
        ('{"t": [0, 1], "h": [1, NaN]}', HALFWAY, "position 1: .*NaN"),
        ('{"t": [0, 1], "h": [1, null]}', HALFWAY, "'null' is not a number"),
        ('{"h": true}', Selection("h"), "'true' is not a number"),
        ('{"t": [0, 1, 2], "h": [1, 3]}', HALFWAY, "runs along no dimension"),
        ('{"t": [0, 1], "h": [[1, 3], [1]]}', HALFWAY, "unequal length"),
        ('{"t": [0, 1], "h": [[1, 2, 3], [1, 2, 3]]}', HALFWAY, "more than one series"),
        ('{"well": [7, "B"], "t": [0, 1], "h": [[1, 3], [2, 4]]}', LONG, "more than one dimension"),
        ('{"t": [], "h": []}', HALFWAY, "holds no values"),
        ('{"head": 1}', Selection("heat"), "did you mean 'head'"),
        ('{"h": [1]}', Selection("h/1"), "no position 1"),
    ],
)
def test_faulty_json_is_refused_with_its_cause(read, text, selection, message):
    with pytest.raises(InputError, match=message):
        read(text, selection, "out.json")


@pytest.mark.parametrize(
    "name", ["", "h[", "h[]", "h[1][2]", "h[1.5]", "h[::0]", "h[1,,2]", "h[1+1]", "h[..., ...]"]
)
def test_a_malformed_name_is_refused_before_any_run(name):
    check_name("g/h_{site}[-1, {site}, 2::3]")
    with pytest.raises(ValueError, match="not a name"):
        check_name(name)

import csv
import subprocess
import sys

import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.formats.limits import MAX_MEGABYTES
from stratcal.formats.table import read_table, write_table

WANTED = ["site", "depth_m"]
AS_PEOPLE_SAVE_IT = {
    "clean": "site,depth_m\nRé 1,1200.5\n#2,-3.125\n",
    "semicolons and decimal commas": "site;depth_m\nRé 1;1200,5\n#2;-3,125\n",
    "quoted decimal commas": 'site,depth_m\n"Ré 1" ,"1200,5"\n#2,"-3,125"\n',
    "tabs": "site\tdepth_m\nRé 1\t1200.5\n#2\t-3.125",
    "aligned with spaces": '  site    depth_m\n"Ré 1"  1200.5\n  #2 \t -3.125\n',
    "spaces after commas": "site, depth_m\nRé 1, 1200.5\n#2, -3.125\n",
    "header typed freely": " SITE , Depth (m) \nRé 1,1200.5\n#2,-3.125\n",
    "windows": "\ufeffsite,depth_m\r\nRé 1,1200.5\r\n#2,-3.125\r\n",
    "empty rows and columns": ",site,depth_m,,\n\n,Ré 1,1200.5,,\n,,,,\n,#2,-3.125\n",
    "title and comments": 'Site depth_m list\nsite,depth_m\n# 5" core\nRé 1,1200.5\n#2,-3.125\n',
    "header as a comment": "# site,depth_m\nRé 1,1200.5\n#2,-3.125\n",
    "thousands": 'site,depth_m\nRé 1,"1,200.5"\n#2,-3.125\n',
    "typeset": "site;depth_m\nRé\u00a01;1\u202f200,50\n#2;\u22123,1250\n",
    "note on two lines": 'depth_m,note,site\n1200.5,"a,\nb",Ré 1\n-3.125,,#2\n',
}


@pytest.mark.parametrize("text", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_every_way_of_saving_gives_the_same_table(saved, text):
    table = read_table(saved(text), WANTED)
    assert table.text("site") == ["Ré 1", "#2"]
    assert table.numbers("depth_m").tolist() == [1200.5, -3.125]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "no header with any of the columns site, depth_m"),
        ("site,depht_m\nA,1\n", "no column 'depth_m'.*depht_m"),
        ("site,depth_m\n", "no rows"),
        ("site,depth_m,Depth_M\nA,1,2\n", "more than one column 'depth_m'"),
        ("site,depth_m\nA,1,5\n", "line 2: expected 2 cells, found 3"),
        ("site,other,depth_m\nA,1\n", "line 2: expected 3 cells, found 2"),
        ('depth_m,site\n1,"A\n2,B\n', "line 2: cannot be split"),
        ("site,depth_m\n\nA,\n", "line 3, column 'depth_m': the cell is blank"),
        ("site,depth_m\n,[m]\nA,1\n", "line 2: a row of units"),
        ("site,depth_m\nA,inf\n", "'inf' is not a number"),
        ("site,depth_m\nA,1e999\n", "too large"),
        ("depth_m,site\n1,A\n#DIV/0!,B\n", "line 3.*not a number"),
        ("site\tdepth_m\nA\t1,250\n", "thousands separator"),
        ("site;depth_m\nA;1.250\n", "thousands separator"),
        ("site\tdepth_m\nA\t0,5\nB\t1.250\n", "line 3.*thousands separator"),
        ("site,depth_m\nA,1\nB,2\nTotal,3\n", "line 4.*row of totals"),
    ],
)
def test_a_faulty_or_ambiguous_table_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(InputError, match=rf"input\.csv.*{message}"):
        read_table(saved(text), WANTED).numbers("depth_m")


def test_blanks_are_nan_on_request(saved):
    table = read_table(saved("site,depth_m\nA,\nB,n/a\nC,2\n"), WANTED)
    np.testing.assert_array_equal(table.numbers("depth_m", blanks=True), [np.nan, np.nan, 2])


def test_any_wanted_name_finds_the_header_and_is_spelt_as_wanted(saved):
    table = read_table(
        saved("Members\nKW.Sand,Typo\n1,2\n"), ["kw.sand", "rate"], require_all=False
    )
    assert table.columns == ["kw.sand", "Typo"]
    assert "typo" in table and "rate" not in table
    assert table.place(0) == "input.csv, line 3"


def test_unreadable_files_are_refused_with_the_remedy(tmp_path):
    path = tmp_path / "input.csv"
    with pytest.raises(InputError, match="path of a readable file"):
        read_table(path, WANTED)
    path.write_bytes("site,depth_m\nRé,1\n".encode("cp1252"))
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_table(path, WANTED)
    with path.open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(InputError, match=f"limit of {MAX_MEGABYTES} MB.*GB of memory"):
        read_table(path, WANTED)


def test_written_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    path = tmp_path / "out.csv"
    write_table(path, ["@a", "b"], [["=1+1", np.float64(-0.1)], ["-2+3", "-1.5"], ["x, y", -2]])
    rows = list(csv.reader(path.read_text().splitlines()))
    assert rows == [["'@a", "b"], ["'=1+1", "-0.1"], ["'-2+3", "-1.5"], ["x, y", "-2"]]


def test_a_failed_write_leaves_only_the_old_file(saved):
    path = saved("old")
    with pytest.raises(ZeroDivisionError):
        write_table(path, ["a"], ([1 / n] for n in (1, 0)))
    with pytest.raises(InputError, match="you can write to"):
        write_table(path / "below_a_file.csv", ["a"], [[1]])
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_long_table_keeps_each_rows_line(saved):
    rows = "".join(f"W{n},{n}\n\n" for n in range(1200))
    table = read_table(saved(f"site,depth_m\n{rows}last,x\n"), WANTED)
    assert table.text("site")[:-1] == [f"W{n}" for n in range(1200)]
    with pytest.raises(InputError, match="line 2402, column 'depth_m': 'x'"):
        table.numbers("depth_m")


def test_a_text_file_loads_no_heavy_library(saved):
    path = saved("x,y,z\n" + "".join(f"{n % 3},{n // 3},1\n" for n in range(9)))
    script = (
        "import sys; from stratcal.formats import curves, maps, run_outputs;"
        "from stratcal.formats.maps import writers; from stratcal.formats.wells import las;"
        "maps.read_map(sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    heavy = {"pandas", "xarray", "scipy", "pyproj", "lasio", "openpyxl", "netCDF4", "h5py"}
    assert not heavy & set(loaded)


def test_plain_numbers_keep_their_lines_and_spelling_and_are_not_split_to_be_read(saved):
    table = read_table(saved("title\nsite,depth_m\n\n007,1.250\n\n1e1,-3\n"), WANTED)
    assert table.numbers("depth_m").tolist() == [1.25, -3]
    assert table.place(1).endswith("line 6")
    assert "_rows" not in vars(table)
    assert table.text("site") == ["007", "1e1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("site depth_m\n1\u00a0250\n", "line 2: expected 2 cells, found 1"),
        ("site,depth_m\n1,2,3\n", "line 2: expected 2 cells, found 3"),
        ("site;depth_m\n1;1.250\n", "line 2.*thousands separator"),
        ("site,depth_m\n1,1e999\n", "line 2.*too large"),
    ],
)
def test_doubtful_rows_that_numpy_would_read_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text), WANTED).numbers("depth_m")

import pytest
from pydantic import ValidationError

from stratcal.errors import InputError
from stratcal.models.basin.file_schema import WellFile
from stratcal.models.basin.well_files import wells_in_files, with_logs

LITHOLOGIES = ["sand", "shale", "carbonate"]
TOPS = "well,x_km,y_km,age_ma,depth_m\nA/1,0,0,0,100\nA/1,0,0,5,140\nA/1,0,0,9,180\n"
HEADER = """~Version
VERS. 2.0 :
WRAP. NO :
~Well
STRT.{unit} 0 :
STEP.{unit} 0 :
NULL. -1 :
WELL. a/1 : WELL
~Curve
DEPT.{unit} :
LITH. :
VSH .% :
~A
"""
# One null is the header's, and one a usual flag that the header does not name.
ROWS = [(105, 1, 0), (115, 1, 20), (125, 2, 100), (135, 3, 104), (145, 2, 50), (155, -1, -1)]
ROWS += [(165, -9999, -9999), (175, 1, 30)]
CODES = {"1": "sand", "2": "shale", "3": {"sand": 0.5, "shale": 0.5}}
BY_CODE = {"lithology_curve": "lith", "codes": CODES}
BY_VOLUME = {"shale_curve": "VSH", "shale": "shale", "clean": "sand"}


def las(rows=ROWS, unit="M", metres=1):
    return HEADER.format(unit=unit) + "".join(f"{d / metres} {a} {b}\n" for d, a, b in rows)


@pytest.fixture
def sand(saved, tmp_path):
    """The fraction of sand in each interval, youngest first, from a folder with one log."""

    def read(text, **logs):
        saved(text, "log.LAS")
        table = {"file": saved(TOPS), "logs": {"file": "."} | logs}
        given = WellFile.model_validate(table, context={"data": tmp_path})
        wells = wells_in_files(given, LITHOLOGIES, False, "wells")
        (well,), _ = with_logs(wells, given.logs, LITHOLOGIES, "logs")
        assert all("carbonate" not in one.fractions for one in well.intervals)
        return [one.fractions.get("sand") for one in well.intervals[::-1]]

    return read


@pytest.mark.parametrize(
    "text",
    [
        las(),
        las(ROWS[::-1]),
        las(unit="F", metres=0.3048),
        "\ufeff" + las().replace("\n", "\r\n\r\n"),
        las().replace("5.0 ", "5,0 "),
    ],
    ids=["plain", "depth decreases", "feet", "windows", "decimal commas"],
)
def test_every_way_of_saving_gives_the_same_fractions(sand, text):
    assert sand(text, **BY_CODE) == pytest.approx([0.625, 0.5])
    assert sand(text, **BY_VOLUME) == pytest.approx([0.45, 0.6])


def test_samples_count_by_the_length_they_stand_for(sand):
    rows = [(100, 1, 0), (101, 1, 0), (102, 1, 0), (106, 1, 0), (114, 2, 0), (140, 2, 0)]
    assert sand(las(rows), **BY_CODE) == [pytest.approx(0.25), None]


def test_a_gap_in_the_depths_is_not_filled(sand):
    rows = [(depth + 0.5, 1, 0) for depth in (*range(100, 145), 179)]
    assert sand(las(rows), **BY_CODE) == [1, None]


def test_a_code_can_be_left_out_and_then_does_not_count_as_coverage(sand):
    found = sand(las(), lithology_curve="LITH", codes=CODES | {"2": {}})
    assert found == [pytest.approx(2.5 / 3), None]


def test_a_range_scales_any_curve_to_a_shale_volume(sand):
    assert sand(las(), **BY_VOLUME, shale_range=[20, 60]) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("text", "logs", "message"),
    [
        (las(unit=""), BY_CODE, "add logs.depth_unit"),
        (las().replace("STRT.M", "STRT.F"), BY_CODE, "add logs.depth_unit"),
        (las(unit="MS"), BY_CODE, "is in ms"),
        (las().replace("LITH.", "FACIES."), BY_CODE, "no curve 'lith'; choose from DEPT, FACIES"),
        (las().replace("125.0 2", "125.0 7"), BY_CODE, "at 125 m.*no meaning: 7; add each"),
        (las().replace("125.0", "95.0"), BY_CODE, "depth 95 after 115 is out of order"),
        (las().replace("125.0 2", "125.0"), BY_CODE, "log.LAS"),
        (las().replace(".%", "."), BY_VOLUME, "at 145 m.*add logs.shale_range"),
        (las().replace("a/1", "b"), BY_CODE, "the log of no listed well"),
        (las(metres=0.1), BY_CODE, "cover no interval"),
        (las(), BY_VOLUME | {"clean": "snad"}, "did you mean 'sand'"),
        ("depth,code\n1,2\n", BY_CODE, "not a readable LAS file"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_faulty_or_ambiguous_log_is_refused(sand, text, logs, message):
    with pytest.raises(InputError, match=message):
        sand(text, **logs)


def test_a_log_is_read_one_way_and_a_mix_is_whole(sand):
    with pytest.raises(ValidationError, match="or else shale_curve"):
        sand(las(), **BY_CODE, **BY_VOLUME)
    with pytest.raises(ValidationError, match="sum to 1"):
        sand(las(), **BY_VOLUME | {"clean": {"sand": 0.5}})


def test_wells_come_from_a_folder_or_a_list_but_each_from_one_file(saved, tmp_path):
    first, second = saved(TOPS, "a.csv"), saved(TOPS.replace("A/1", "B"), "b.txt")
    saved("", "~$lock.xlsx")
    for files in tmp_path, [first, second]:
        wells = wells_in_files(WellFile(file=files), LITHOLOGIES, False, "wells")
        assert [well.site.name for well in wells] == ["A/1", "B"]
    with pytest.raises(InputError, match="keep each well in one file"):
        wells_in_files(WellFile(file=[first, first]), LITHOLOGIES, False, "wells")

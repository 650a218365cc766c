import openpyxl
import pytest

from stratcal.errors import InputError
from stratcal.formats.curves import read_curve
from stratcal.formats.maps import read_map
from stratcal.formats.source import Source
from stratcal.formats.wells import read_sites, read_wells

SITES = [["Our sites"], [], [None, "Site", "X (km)", "Y (km)"], [None, 'Ré "1", east', 1.125, 2]]


@pytest.fixture
def workbook(tmp_path):
    def save(percent=None, **sheets):
        book = openpyxl.Workbook()  # with an empty first sheet, as people leave them
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            if percent:
                sheet[percent].number_format = "0%"
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_the_only_sheet_with_numbers_reads_like_a_table(workbook):
    (site,) = read_sites(workbook(notes=[["Read me"]], sites=SITES))
    assert (site.name, site.x, site.place) == ('Ré "1", east', 1.125, "book.xlsx, row 4")


def test_one_of_several_sheets_is_chosen_by_name(workbook):
    path = workbook(sea=[[0, 1.5], [2, 3]], floor=[["x_km", "y_km", "z"], [0, 0, 7], [1, 0, 8]])
    assert read_curve(Source(path, "Sea")).values.tolist() == [1.5, 3]
    assert read_map(Source(path, "floor")).values.tolist() == [[7, 8]]
    with pytest.raises(InputError, match="sea, floor; choose one with sheet"):
        read_curve(path)


@pytest.mark.parametrize("heading", ["sand", "sand (%)"])
def test_a_cell_shown_as_a_percentage_is_divided_once(workbook, heading):
    header = ["well", "lon", "lat", "top_age_ma", "base_age_ma", "thickness_m", heading]
    (well,) = read_wells(workbook("G2", wells=[header, ["A", 0, 0, 0, 1, 5, 0.25]]), ["sand"])
    assert well.intervals[0].fractions == {"sand": 0.25}


@pytest.mark.parametrize("cell", ["#REF!", "=1+1"])
def test_an_error_or_a_formula_without_a_result_is_no_blank(workbook, cell):
    with pytest.raises(InputError, match=r"row 3, column 'z'.*not a number"):
        read_map(workbook(floor=[["x_km", "y_km", "z"], [0, 0, 7], [1, 0, cell]]))


def test_a_number_typed_as_text_may_be_ambiguous(workbook):
    with pytest.raises(InputError, match="thousands separator"):
        read_curve(workbook(sea=[[0, 1.5], ["30.000", 3]]))


def test_a_damaged_workbook_is_refused(workbook):
    path = workbook(sites=SITES)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="not a readable workbook"):
        read_sites(path)

import pytest

from stratcal.errors import InputError
from stratcal.formats.wells import Interval, Site, read_sites, read_wells

LITHOLOGIES = ["sand", "shale", "carbonate"]
WELLS = """well,lon,lat,top_age_ma,base_age_ma,top_depth_m,base_depth_m,sand,shale,remark
Alpha,12.5,-3,0,10,0,400,0.34,0.67,
Beta,13,-4,0,30,0,900,,,no core
Alpha,12.5,-3,12,30,400,650,,0.5,
"""


def test_intervals_are_grouped_by_well_oldest_first(saved):
    alpha, beta = read_wells(saved(WELLS), LITHOLOGIES)
    assert alpha.site == Site("Alpha", 12.5, -3, True, "input.csv, line 2")
    assert alpha.intervals == [
        Interval(30, 12, 250, {"shale": 0.5}, "input.csv, line 4"),
        Interval(10, 0, 400, {"sand": 0.34, "shale": 0.67}, "input.csv, line 2"),
    ]
    assert beta.intervals == [Interval(30, 0, 900, {}, "input.csv, line 3")]


def test_thicknesses_may_be_given_from_the_bottom_up(saved):
    text = "Name;X (km);Y (km);Base age (Ma);Top age (Ma);Thickness (m);Sand\n"
    (well,) = read_wells(saved(text + "A;1;2;9;5;0;\na;1;2;5;0;7,5;1\n"), LITHOLOGIES)
    assert [(i.base_age, i.thickness) for i in well.intervals] == [(9, 0), (5, 7.5)]
    assert not well.site.geographic


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("12,30", "30,12", "line 4: ages out of order"),
        ("12,30", "8,30", "line 4: the ages of well 'Alpha' overlap.*line 2"),
        ("400,650", "300,650", "line 4: the depths of well 'Alpha' overlap"),
        ("400,650", "400,350", "line 4: the thickness, -50 m, is negative"),
        ("12.5,-3,12", "12.6,-3,12", "line 4: well 'Alpha' moves"),
        ("0.34,0.67", "33,67", "line 2, column 'sand'.*percentages"),
        ("0.34", "-999", "line 2, column 'sand'.*leave it blank"),
        ("0.34", "0.4", r"line 2: sand \+ shale is 1\.07"),
        ("shale", "shael", "'shael' looks like the lithology 'shale'"),
        ("sand", "Sandstone (%)", "looks like the lithology 'sand'"),
        ("sand,shale", "a,b", "no column for any lithology"),
        ("base_depth_m", "base_depth_ft", "no thicknesses"),
        ("top_age_ma", "top_age", "no column 'top_age_ma'"),
        ("Beta", "", "line 3: no name"),
    ],
)
def test_a_faulty_well_is_refused_with_its_place(saved, good, bad, message):
    with pytest.raises(InputError, match=message):
        read_wells(saved(WELLS.replace(good, bad)), LITHOLOGIES)


def test_a_row_out_of_sequence_is_refused(saved):
    with pytest.raises(InputError, match=r"line 5: the ages .* out of order"):
        read_wells(saved(WELLS + "Alpha,12.5,-3,10,12,400,400,,,\n"), LITHOLOGIES)


@pytest.mark.parametrize("column", ["site", "Well", "NAME"])
def test_sites_are_named_by_any_usual_column(saved, column):
    sites = read_sites(saved(f"{column},x_km,y_km\n007,1,2\n"))
    assert sites == [Site("007", 1, 2, False, "input.csv, line 2")]


def test_a_repeated_site_name_is_refused(saved):
    with pytest.raises(InputError, match=r"line 3: the name 'p1' is also at input\.csv, line 2"):
        read_sites(saved("site,lon,lat\nP1,1,2\np1,3,4\n"))

import pytest

from stratcal.errors import InputError
from stratcal.formats.wells import Interval, Site, WellKeys, read_sites, read_wells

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
        ("base_depth_m", "base_dpth_m", "no thicknesses"),
        ("top_age_ma", "top_age", "'top_age' has no stated unit; add age_unit"),
        ("lon,lat", "x,y", "no stated unit; add coordinates"),
        ("base_age_ma", "base_aeg_ma", "no column 'base_age_ma'"),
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


TOPS = """Well,X (m),Y (m),Horizon,Age (ka),MD (ft),Sand (%)
A,455000,6200500,Base,30000,3000,
A,455000,6200500,Sea bed,0,1000,25
A,455000,6200500,Unconformity,12300,2000,
A,455000,6200500,Unconformity,20000,2000,60%
A,455000,6200500,TD,,3500,
"""
BACKTRACK = """# SiteLatitude = -3
# SiteLongitude = 12.5
# SurfaceAge = 2
## bottom_age bottom_depth min_water_depth max_water_depth lithology
  10.000  400.000  0  50  Shale 0.2  Chalk 0.5  Marl 0.3
  30.000  650.000 20  90  Sand 0.4  Coal 0.5 Shale 0.1
"""
ROCKS = {"Chalk": {"carbonate": 1}, "marl": {"carbonate": 0.5, "shale": 0.5}, "Coal": {}}


def test_tops_in_any_order_and_unit_become_intervals(saved):
    (well,) = read_wells(saved(TOPS), LITHOLOGIES)
    assert (well.site.x, well.site.y) == (455, 6200.5)
    assert [
        (i.base_age, i.top_age, round(i.thickness, 6), i.fractions) for i in well.intervals
    ] == [
        (30, 20, 304.8, {"sand": 0.6}),
        (20, 12.3, 0, {}),
        (12.3, 0, 304.8, {"sand": 0.25}),
    ]


def test_a_name_typed_in_two_ways_at_one_place_is_one_well(saved):
    text = TOPS.replace("\nA,", "\nRé-1,").replace("Ré-1", "re\u0301 1", 1)
    assert [len(well.intervals) for well in read_wells(saved(text), LITHOLOGIES)] == [3]


def test_an_undated_pick_leaves_its_intervals_fractions_unknown(saved):
    (well,) = read_wells(saved(TOPS.replace("3500,", "1500,90")), LITHOLOGIES)
    assert well.intervals[-1].fractions == {}


def test_the_config_settles_what_a_table_of_tops_leaves_open(saved):
    path = saved("well,age,MD,Z\nA,0,0,-10\nA,5,120,-110\n")
    heads = [Site("a", 1, 2, False, "heads")]
    keys = WellKeys(None, "Ma", "m", None, "Z", "up", locations=heads)
    (well,) = read_wells(path, LITHOLOGIES, keys=keys)
    assert (well.site.x, well.intervals[0].thickness) == (1, 100)


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("Horizon", "TVD (ft)", "md_ft and tvd_ft; choose with depth_column"),
        ("MD (ft)", "MD", "add depth_unit"),
        ("30000,3000", "30000,1900", "line 2: the thickness.* is negative"),
        ("30000,3000", "20000,3000", "line 2: .* keep one pick for each age"),
        ("Y (m)", "Y (km)", "differ in unit"),
    ],
)
def test_faulty_or_ambiguous_tops_are_refused(saved, good, bad, message):
    with pytest.raises(InputError, match=message):
        read_wells(saved(TOPS.replace(good, bad)), LITHOLOGIES)


def test_a_tables_rocks_add_up_to_the_models_lithologies(saved):
    text = "well,x_km,y_km,age_ma,depth_m,chalk,marl,sand\nA,0,0,0,0,0.2,0.4,\nA,0,0,5,9,,,\n"
    (well,) = read_wells(saved(text), LITHOLOGIES, keys=WellKeys(lithology_map=ROCKS))
    assert well.intervals[0].fractions == pytest.approx({"carbonate": 0.4, "shale": 0.2})


def test_a_pybacktrack_well_is_named_after_its_file_and_its_rocks_are_mapped(saved):
    path = saved(BACKTRACK, "Alpha 1.txt")
    (well,) = read_wells(path, LITHOLOGIES, keys=WellKeys(lithology_map=ROCKS))
    assert well.site == Site("Alpha 1", 12.5, -3, True, "Alpha 1.txt")
    old, young = well.intervals
    assert (young.top_age, old.top_age, old.base_age) == (2, 10, 30)
    assert (young.thickness, old.thickness, old.water_depth) == (400, 250, (20, 90))
    assert young.fractions == pytest.approx({"sand": 0, "shale": 0.35, "carbonate": 0.65})
    assert old.fractions == pytest.approx({"sand": 0.8, "shale": 0.2, "carbonate": 0})


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("Chalk", "Tuff", "line 5: .*'Tuff'.*lithology_map"),
        ("0.3", "0.6", "line 5: the fractions sum to 1.3"),
        (" 20  90", " 20", "line 6: not a layer"),
        ("30.000", "8.000", "line 6: ages out of order"),
        ("# SiteLatitude = -3\n", "", "SiteLatitude"),
    ],
)
def test_a_faulty_pybacktrack_well_is_refused(saved, good, bad, message):
    with pytest.raises(InputError, match=message):
        keys = WellKeys(lithology_map=ROCKS)
        read_wells(saved(BACKTRACK.replace(good, bad)), LITHOLOGIES, keys=keys)

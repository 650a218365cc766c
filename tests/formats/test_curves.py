import pytest

from stratcal.errors import InputError
from stratcal.formats.curves import read_curve

WIDE = "Core\tAge [ka BP] (scale 1)\tδ18O\tLevel [m] (above, today)\nA 1\t0\t3\t-1\nB\t1.5\t2\t4\n"


@pytest.mark.parametrize(
    "text",
    [
        "0 0\n1.5 -3\n1.5 4\n7 12\n",
        "> drawn in 1987\n0\t0\n1.5   -3\n> a step\n1.5\t4\n7\t12",
        "age_ma,level_m\n7,12\n1.5,4\n1.5,-3\n0,0\n",
        "Sea level\n\nAge;Level;\n0;0;\n1,5;-3;\n1,5;4;\n7;12;\n",
        "0,0 0,0\n1,5 -3,0\n1,5 4,0\n7,0 12,0\n",
        "age,note,level\n0,today,0\n1.5,,-3\n1.5,,4\n7,,12\n",
        "level,age\nm,-\n0,0\n-3,1.5\n4,1.5\n12,7\n",
        "0, 0\n1.5, -3\n1.5, 4\n7, 12\n",
        "Sea level (m)\tAge (Ma)\n0\t0\n-3\t1.5\n4\t1.5\n12\t7\n",
    ],
)
def test_two_columns_ascend_and_keep_the_sides_of_a_step(saved, text):
    ages, values, *_ = read_curve(saved(text))
    assert (ages.tolist(), values.tolist()) == ([0, 1.5, 1.5, 7], [0, -3, 4, 12])


def test_columns_are_chosen_by_name_without_the_remark_after_the_unit(saved):
    ages, values, *_ = read_curve(saved(WIDE), "age [ka BP]", "Level [m]")
    assert (ages.tolist(), values.tolist()) == ([0, 1.5], [-1, 4])


@pytest.mark.parametrize(
    ("header", "stated"),
    [
        ("", (None, None)),
        ("Sea level\n", (None, None)),
        ("age,level\n", (None, None)),
        ("# Age [kyr BP],Level (feet)\n", ("ka", "ft")),
        ("level_m,time_ma\n", ("Ma", "m")),
    ],
)
def test_only_a_header_states_units(saved, header, stated):
    assert read_curve(saved(header + "0,0\n1,1\n"))[2:] == stated


@pytest.mark.parametrize("named", [{"age_column": "t"}, {"value_column": "h"}])
def test_one_name_settles_two_columns(saved, named):
    ages, values, *_ = read_curve(saved("h,t\n5,0\n6,1\n"), **named)
    assert (ages.tolist(), values.tolist()) == ([0, 1], [5, 6])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,level\n0,0\n1,0\n5,0\n3,0\n6,0\n", "line 5: age 3 after 5 is out of order"),
        ("9,0\n8,0\n8.5,0\n1,0\n", r"line 3: age 8\.5 after 8 is out of order"),
        ("0,l.2\n1,0\n2,0\n", "line 1: .* not a pair of numbers"),
        ("about 0\t1.2\n1\t0\n2\t0\n", "line 1: .* not a pair of numbers"),
        ("0,1\n1,\n2,0\n", "line 2.*blank"),
        ("1,2\n", "only one age"),
        (WIDE, "name the age column"),
    ],
)
def test_a_faulty_curve_is_refused_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_curve(saved(text))

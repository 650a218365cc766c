from stratcal.report.drawing.colours import lithology_colours


def test_a_lithology_is_coloured_by_the_rock_that_it_names_last():
    assert lithology_colours(["Sandy limestone"]) == {
        "Sandy limestone": lithology_colours(["carbonate"])["carbonate"]
    }


def test_lithologies_of_one_family_or_of_none_differ_in_colour():
    names = ["compact_carbonate", "porous_carbonate", "sand", "shale", "tuff", "basalt"]
    assert len(set(lithology_colours(names).values())) == len(names)

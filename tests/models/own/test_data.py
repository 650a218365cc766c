import pytest

from stratcal.errors import InputError

CONFIG = """
[model]
kind = "elsewhere"
parameters = { k = { uniform = [0, 4] }, depth = 11 }
outputs.head = { sites = ["A", "B"], axis = "time", at = [0, 5], unit = "m", axis_unit = "days" }

[observations.head]
"""
FILE = 'file = "heads.csv"\nerror = 0.1'


def data_of(loaded):
    data, outputs = loaded.problem.observations.likelihood, loaded.problem.outputs
    return {outputs[at].name: value for at, value in zip(data.output, data.observed, strict=True)}


@pytest.mark.parametrize(
    "table",
    [
        "time,A,B\n1,3.5,\n5,4,7\n",
        "site,time,head\nA,1,3.5\nA,5,4\nB,5,7\n",
        "Heads in May\n\nWell;TIME;Value\r\na;1;3,5\r\n\r\nb;5;7\r\na;5;4\r\nb;1;NA\r\n",
        "Time (days),A (m),B (m)\n1,3.5,\n5,4,7\n",
        "depth,time,A,B\n11,1,3.5,\n17,1,9,9\n11,5,4,7\n",
    ],
)
def test_wide_long_and_untidy_tables_give_the_same_data(study, table):
    expected = {"head_A_1": 3.5, "head_A_5": 4, "head_B_5": 7}
    assert data_of(study(CONFIG + FILE, heads_csv=table)) == expected


def test_values_can_stand_in_the_config(study):
    given = "values = { B = [7, nan, 8] }\nat = [0.3, 1, 5]\nerror = 1"
    assert data_of(study(CONFIG + given)) == {"head_B_0.3": 7, "head_B_5": 8}


def test_errors_can_be_a_column(study):
    table = "site,time,head,error\nA,1,3.5,0.2\nB,1,4,0.5\n"
    loaded = study(CONFIG + 'file = "heads.csv"', heads_csv=table)
    assert loaded.problem.observations.likelihood.errors.tolist() == [0.2, 0.5]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("site,time,head\nC,1,3\n", "heads.csv, line 2: the model has no site 'C'"),
        ("site,time,level\nA,1,3\n", "no column 'head'; name the one"),
        ("site,day,head\nA,1,3\n", "no column 'time'"),
        ("depth,time,A\n17,1,3\n", "no row has depth = 11; choose from 17"),
        ("time,A,BB\n1,3,4\n", "column 'BB'"),
        ("x,time,A\n1,1,3\n1,2,3\n1,3,3\n2,1.5,4\n2,2.5,4\n2,3.5,4\n", "a series for each 'x'"),
    ],
)
def test_a_table_that_does_not_match_names_the_place(study, table, message):
    with pytest.raises(InputError, match=f"observations.head: .*{message}"):
        study(CONFIG + FILE, heads_csv=table)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("well,time,head\nW1,1,3\nW2,2,5\n", "several sites, and the output has none"),
        ("time,head,depth\n1,3,11\n2,4,11.2\n3,5,11\n", "column 'depth' varies"),
    ],
)
def test_an_ambiguous_table_is_refused(study, table, message):
    with pytest.raises(InputError, match=message):
        study(CONFIG + FILE, ["model.outputs.head.sites=[]"], heads_csv=table)

import pickle

import pytest

from stratcal.errors import InputError
from stratcal.formats.instructions import read_instructions

READINGS = [
    ("l2 !a!\nL1 !b!", "1\n2\n3\n", [2, 3]),
    ("~head =~ !a!\n~head =~ !b!", "HEAD = 9\nhead = 1 head = 9\nhead = 2\n", [1, 2]),
    ("~step 2~ ~flux~\nl1 !a!", "flux step 2\n8\nstep 2 head\n9\nstep 2 flux\n1\n", [1]),
    ("~step~\n& ~flux~ !a!\n& !b!", "step head 8 9\nstep flux 1 2\n", [1, 2]),
    ("l1 ~=~ ~=~ !a!", "x = 9 y = 1\n", [1]),
    ("l1 w w !a!\nl1 W w !b!", "9 9 1\n  9 2 9\n", [1, 2]),
    ("l1 w w !a!", "9,9,1\n", [1]),
    ("l1 t4 !a! T8 ~=~ !b!", "99991 = 9=2\n", [1, 2]),
    ("l1 [a]1:5 [b]6:10 [c]11:20", "1.2502.500-3.\n", [1.25, 2.5, -3]),
    ("l1 [a]1:3 !b!", "1.52.5\n", [1.5, 2.5]),
    ("l1 (a)5:5 (b)8:12 !c!", "9 1.250    2.5 3\n", [1.25, 2.5, 3]),
    ("l1 !dum! !DUM! !a!", "well 9 1.0D+03\n", [1e3]),
    ("l1 ~=~ !a! ~%~ !b! ~-~ !c!", "n=21.5% -1-2\n", [21.5, -1, 2]),
    ("l1 !a! !b! ~,~ !c! !d!", "1,2,3 , 4\n", [1, 2, 3, 4]),
    ("~°C~ !a!", "°C\t1\n", [1]),
]


@pytest.fixture
def read(tmp_path):
    def values(instructions, output, open_end=False, end="\n"):
        for name, text in (("x.ins", f"pif ~\n{instructions}\n"), ("x.out", output)):
            if text is not None:
                (tmp_path / name).write_bytes(text.replace("\n", end).encode())
        found = pickle.loads(pickle.dumps(read_instructions(tmp_path / "x.ins")))
        return dict(zip(found.names, found.read(tmp_path / "x.out", open_end), strict=True))

    return values


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(("instructions", "output", "values"), READINGS)
def test_each_instruction_moves_as_in_pest(read, instructions, output, values, end):
    assert read(instructions, output, end=end) == dict(zip("abcd", values, strict=False))


@pytest.mark.parametrize("item", ["!a!", "[a]1:9", "(a)1:2"])
def test_a_value_at_the_very_end_is_read_only_with_open_end(read, item):
    with pytest.raises(InputError, match=r"model\.open_end = true"):
        read(f"l1 {item}", "1.25")
    assert read(f"l1 {item}", "1.25", open_end=True) == {"a": 1.25}
    assert read(f"l1 {item}", "1.25\nend") == {"a": 1.25}


@pytest.mark.parametrize(
    ("instructions", "output", "message"),
    [
        ("l1\nl2 !a!", "\n\n****\n", r"x.out, line 3, read by !a! in x.ins, line 3: .*overflowed"),
        ("l1 ~=~ !a!", "1\n= 2\n", "marker is not on the line"),
        ("~a~ w ~=~ !a!", "a 1\na = 2\n", "marker is not on the line"),
        ("~a~ ~=~ !a!", "a 1\n", "ends at line 1, and no line from line 1 on has ~a~ ~=~"),
        ("l2 !a!", "1\n", "no line 2, which l2 in x.ins, line 2"),
        ("l1 !a! !b!", "1\n2\n", "no number after column 1"),
        ("l1 !a! !b!", "1,,3\n", "blank"),
        ("l1 ~,~ !a!", "1,,3\n", "blank"),
        ("l1 w !a!", "1 \n", "no whitespace"),
        ("l1 !a! t1 !b!", "123 4\n", "cannot go back"),
        ("l1 t9 !a!", "1\n", "only 1 columns"),
        ("l1 [a]1:3", "1 2\n", "not a number"),
        ("l1 (a)1:2", "  1\n", "columns 1 to 2 are blank"),
        ("l1 !a!", "", "is empty"),
        ("l1 !a!", None, "was not written"),
    ],
)
def test_output_that_does_not_fit_is_refused_with_both_places(read, instructions, output, message):
    with pytest.raises(InputError, match=message):
        read(instructions, output)


@pytest.mark.parametrize(
    ("instructions", "message"),
    [
        ("!a!", "line 2: !a! cannot start a line"),
        ("l1 !a! l1", "must be first"),
        ("l1 !a!\nl1 !A!", "line 3: 'A' is read a second time"),
        ("~open !a!", "not a marker"),
        ("l1 [a]5:2", "impossible columns"),
        *[(text, "not an instruction") for text in ("11 !a!", "l0 !a!", "& !a!", "l1 [a] 1:2")],
        ("l1 !dum!", "no line reads an observation"),
    ],
)
def test_faulty_instructions_are_refused_with_their_line(read, instructions, message):
    with pytest.raises(InputError, match=message):
        read(instructions, "1\n")


@pytest.mark.parametrize("first", ["", "ptf ~", "pif", "pif !", "pif a"])
def test_instructions_start_with_pif_and_a_delimiter(tmp_path, first):
    (path := tmp_path / "x.ins").write_text(f"{first}\nl1 !a!\n")
    with pytest.raises(InputError, match="line 1: write 'pif'"):
        read_instructions(path)

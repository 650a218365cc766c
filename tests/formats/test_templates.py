import pickle

import pytest

from stratcal.errors import InputError
from stratcal.formats.templates import read_template, text_template

NAMES = ["Kh", "ss"]


@pytest.fixture
def template(tmp_path):
    def read(content, names=NAMES):
        (path := tmp_path / "in.tpl").write_bytes(content)
        return read_template(path, names)

    return read


def test_a_pest_field_includes_its_delimiters_and_ignores_case(template):
    found = template(b"PTF ~\r\n\xb0C {{ ss }}\r\n~kh   ~~  KH    ~,~ss~\r\n")
    assert found.widths == {"Kh": 7, "ss": 4}
    filled = pickle.loads(pickle.dumps(found)).filled({"Kh": "1.23456", "ss": " 2.5"})
    assert filled == b"\xb0C {{ ss }}\r\n1.23456   1.23456, 2.5\r\n"


@pytest.mark.parametrize("mark", "#$^\\]-")
def test_any_punctuation_can_delimit_pest_fields(template, mark):
    found = template(f"ptf {mark}\nk={mark} kh {mark}".encode())
    assert found.filled({"Kh": "1."}) == b"k=    1."


def test_braces_are_filled_and_all_other_bytes_are_kept(template):
    found = template(b'\xef\xbb\xbf{"a":{"b":{{Kh}}}} \xff{{1,2},{3}}\r{{ Kh:6 }}|{{ ss }}')
    assert found.widths == {"Kh": 6, "ss": None}
    filled = found.filled({"Kh": "   1.5", "ss": "1e-05"})
    assert filled == b'\xef\xbb\xbf{"a":{"b":1.5}} \xff{{1,2},{3}}\r   1.5|1e-05'


def test_a_text_never_overflows_its_field(template):
    with pytest.raises(ValueError, match="wider"):
        template(b"{{ ss:3 }}").filled({"ss": "1.25"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ptf ~\r\n\r\n~ khh ~", "line 3: no parameter 'khh'"),
        (b"ptf ~\n~ kh ~ ~\n~ ss ~", "line 2: a '~' has no partner"),
        (b"ptf\n~ kh ~", "line 1: write 'ptf'"),
        (b"ptf a\na kh a", "line 1: write 'ptf'"),
        (b"ptf ~\n1.0\n", "no line has a field; write ~ name"),
        (b"1.0\n", "no line has a field; write {{ name"),
        (b"\n{{ sss }}", "line 2: no parameter 'sss'.*did you mean 'ss'"),
        (b"{{ ss }}\n{{ ss }\n", "line 2: a field lacks a brace"),
        (b"{{ ss }}\n{ ss }}\n", "line 2: a field lacks a brace"),
        (b"{{ ss:8.3f }}", "'8.3f' is not a width"),
        (b"{{ ss:9999 }}", "'9999' is not a width"),
    ],
)
def test_a_faulty_template_is_refused_with_its_line(template, content, message):
    with pytest.raises(InputError, match=message):
        template(content)


def test_names_that_differ_only_in_case_are_refused_in_a_pest_template(template):
    with pytest.raises(InputError, match="cannot tell k and K apart"):
        template(b"ptf ~\n~ k ~", ["k", "K"])


def test_an_argument_may_have_fields_or_none():
    assert text_template("--k={{ Kh }}", NAMES, "command").filled({"Kh": "2.0"}) == b"--k=2.0"
    assert text_template("-v", NAMES, "command").filled({}) == b"-v"
    with pytest.raises(InputError, match="command: no parameter 'x'"):
        text_template("{{ x }}", NAMES, "command")

import csv
import io
import json
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skimhound.output import shortened, write_csv, write_json_lines, write_table
from storage.files.exports import csv_lines, unguarded

HOSTILE = "a\x1b[2J\x9b\u202e\u2028\n[bold]b"


def test_table_aligns_wide_characters(capsys):
    write_table(("title", "score"), [("日本語の本", 0.5), ("abc", None), ("d", 1.0)])
    assert capsys.readouterr().out.splitlines() == [
        "TITLE       SCORE",
        "日本語の本  0.50",
        "abc",
        "d           1.00",
    ]


def test_table_with_widths_shows_each_row_as_it_comes(capsys):
    def rows():
        yield ["first"]
        assert "first" in capsys.readouterr().out
        yield ["second"]

    write_table(["title"], rows(), widths=[10])
    assert capsys.readouterr().out == "second\n"


def test_long_titles_are_cut_by_their_width():
    assert shortened("日本語の本", 6) == "日本…"
    assert shortened("abcdef", 6) == "abcdef"


def test_control_characters_reach_the_terminal_in_no_format(capsys):
    write_table(["title"], [[HOSTILE]])
    write_json_lines([{"title": HOSTILE}])
    write_csv([{"title": HOSTILE}], ["title"])
    output = capsys.readouterr().out.replace("\ufeff", "")
    assert output.replace("\n", "").isprintable()
    assert (output.count("\n"), output.count("[bold]b")) == (5, 3)


def test_no_csv_cell_is_a_formula(capsys):
    values = ["=1+1", "\t@SUM(A1)", "-2+3", -0.5, None, 'say "é", twice']
    write_csv(({"n": 1, "value": value} for value in values), ["n", "value"])
    rows = csv.DictReader(io.StringIO(capsys.readouterr().out.encode().decode("utf-8-sig")))
    assert [row["value"] for row in rows] == ["'=1+1", "' @SUM(A1)", "'-2+3", "-0.5", "", 'say "é", twice']


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters()))
def test_json_lines_keep_any_text_on_one_line(capsys, text):
    write_json_lines([{"title": text}])
    (line,) = capsys.readouterr().out.splitlines()
    assert json.loads(line) == json.loads(json.dumps({"title": text}))


@given(st.text('=+-@;," a', min_size=1))
def test_a_cell_is_no_formula_between_semicolons_and_is_read_back(text):
    _, line = csv_lines([{"n": 1, "title": text}], ["n", "title"])
    assert not re.search(';"*[-=+@]', line)
    assert unguarded(next(csv.reader([line]))[1]) == text

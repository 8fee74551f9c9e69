import csv
import gzip
import io
from itertools import product

import pytest

from storage.files.formats import quoting
from storage.files.sources import read_sources

LABELS = ["Health", "Food", "Sport"]
TABLES = [
    ("text", "label"),
    ("label", "text"),
    ("url", "label"),
    ("url", "title", "label"),
    ("url", "text"),
    ("id", "text", "label"),
    ("url",),
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_sources([tmp_path / name]))

    return read


def cells_of(columns, count=30):
    values = [
        {
            "id": str(n),
            "url": f"https://a.test/{n}/",
            "title": f"Title {n}",
            "text": f"Words of page {n}",
            "label": LABELS[n % 3],
        }
        for n in range(count)
    ]
    return [[row[column] for column in columns] for row in values]


def joined(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def by_line(rows):
    return {row.place.line: (row.url, row.title, row.text, row.label, row.problem) for row in rows}


def assert_only_these_differ(rows, clean, bad, may_differ=()):
    found, expected = by_line(rows), by_line(clean)
    assert found.keys() == expected.keys()
    assert "quote" in found[bad][-1]
    assert {line for line in found if found[line] != expected[line]} <= {bad, *may_differ}


@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
@pytest.mark.parametrize("columns", TABLES, ids="-".join)
@pytest.mark.parametrize("closing", ["{}", '{}"', '"{}"', '"{}', '"{}, and ""more"""'])
def test_a_stray_quote_costs_only_its_row(read, columns, delimiter, closing):
    clean = read(joined([columns, *cells_of(columns)], delimiter))
    for (first, second), opened, closed in product([(0, 1), (0, 29), (6, 7), (6, 20)], columns, columns):
        if closed != "url" or "more" not in closing:
            rows = cells_of(columns)
            rows[first][columns.index(opened)] = '"' + rows[first][columns.index(opened)]
            rows[second][columns.index(closed)] = closing.format(rows[second][columns.index(closed)])
            found = read(joined([columns, *rows], delimiter))
            assert_only_these_differ(found, clean, first + 2, [second + 2])


def test_stray_quotes_in_rows_that_are_spaced_unlike_the_header(read):
    rows = cells_of(("text", "label"))
    rows[0][0], rows[20][0] = '"Open', 'Closed"'
    assert [bool(row.problem) for row in read("text,label\n" + joined(rows, ", "))] == [True] + [False] * 29


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "seeds.txt", "seeds"])
@pytest.mark.parametrize("columns", [("url",), ("url", "label")], ids="-".join)
@pytest.mark.parametrize("stray", ['"{}', '{}"'])
@pytest.mark.parametrize("at", [0, 5, 29])
def test_a_stray_quote_in_a_list_with_no_header(read, name, columns, stray, at):
    delimiter = "\t" if name == "a.tsv" else ","
    clean = read(joined(rows := cells_of(columns), delimiter), name)
    rows[at][0] = stray.format(rows[at][0])
    assert_only_these_differ(read(joined(rows, delimiter), name), clean, at + 1)


@pytest.mark.parametrize("header", ['"text,label', 'text,"label', 'text,label"', '"url,label'])
def test_a_stray_quote_in_the_header_refuses_the_file(read, header):
    (row,) = read(f"{header}\nhttps://a.test/,Food\nhttps://b.test/,Sport\n")
    assert (row.place.line, "quotes" in row.problem, "not read" in row.problem) == (1, True, True)


def test_a_stray_quote_makes_no_category_but_inches_do(read):
    bad, single, text = read('text,label\none,Food"\ntwo,7"\nA 12" pan,Food\n')
    assert ("quotes" in bad.problem, single.label, text.text) == (True, '7"', 'A 12" pan')


TEXTS = [
    "Hello, world\nbye",
    "lol,ok\nbye",
    "Dear Sir,\n\nIt cost 1,000 euros.\nYours,\nAl",
    "x,y\n1,2\n3,4\n5,6\nend",
    "Roses are red, dear\nViolets are blue, dear\nSugar is sweet, dear\nend",
    "See these\nhttps://b.test/, a site\nhttps://c.test/, another\nhttps://d.test/, a third",
    'He said "no", and left.\n"Why?"\n',
    " A space first",
    "One, two\nthree, four\nfive, six",
    '<a href="https://b.test/">\nhttps://b.test/,"x"\nhttps://c.test/,"y"',
    "<ul>\n\t<li>One\n\t<li>Two",
    '{\na:1,b\nc:2,d\ne:3,f\n"g"}',
    "def f():\n\tone;\n\ttwo;\n\tthree;\nend",
]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("columns", [("text",), *(c for c in TABLES if "text" in c)], ids="-".join)
def test_a_text_of_many_lines_is_read_also_after_a_stray_quote(read, columns, delimiter):
    rows = cells_of(columns, len(TEXTS))
    for row, text in zip(rows, TEXTS, strict=True):
        row[columns.index("text")] = text
    csv.writer(body := io.StringIO(), delimiter=delimiter).writerows(rows)
    header, stray = joined([columns], delimiter), '"' + joined(cells_of(columns, 1), delimiter)
    expected = [text.strip() for text in TEXTS]
    assert [row.text for row in read(header + body.getvalue())] == expected
    assert [row.text for row in read(header + stray + body.getvalue())] == [None, *expected]


def test_the_lines_of_a_bad_text_are_named_and_are_no_rows(read):
    bad, good = read('url,text\nhttps://a.test/,"One\nhe said "no", twice\nthree"\n\nhttps://b.test/,Four\n')
    assert ("Lines 2 to 4 were left out" in bad.problem, good.text, good.place.line) == (True, "Four", 6)


def test_rows_past_the_limit_on_a_row_are_read(read, monkeypatch):
    monkeypatch.setattr(quoting, "MAX_LINE", 200)
    rows = read('text,label\n"' + joined(cells_of(("text", "label"))))
    assert [bool(row.problem) for row in rows] == [True] + [False] * 29


def test_rows_between_a_stray_quote_and_damage_are_read(read):
    rows = read(
        gzip.compress(f'text,label\n"{joined(cells_of(("text", "label")))}'.encode())[:-4], "a.csv.gz"
    )
    assert [bool(row.problem) for row in rows] == [True, *[False] * 29, True]


def test_endless_stray_quotes_end_the_file(read, monkeypatch):
    monkeypatch.setattr(quoting, "MAX_LINES_READ_AGAIN", 10_000)
    assert "Too many quotes" in read("text,label\n" + 'a","b\n' * 2000)[-1].problem

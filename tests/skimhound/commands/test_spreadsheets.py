"""A user's table comes back whole, with our columns added."""

import csv
import io
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from classifier.verdict import Verdict
from skimhound.batch.parallel import pool
from storage.files import xlsx
from storage.files.cells import output_names
from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import HEALTH, SPORT, crawl, gallery, health, sport
from tests.support.site import Site, html

OURS = list(Verdict("").to_dict())
FORMULA = '=HYPERLINK("http://127.0.0.1:9/","x")'


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def site():
    with Site({"/clinic": health(), "/club": sport(), "/formula": html(FORMULA, HEALTH)}) as served:
        yield served


def write_csv(name, rows, **options):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **options).writerows(rows)


def read_csv(name):
    return list(csv.reader(io.StringIO(Path(name).read_text("utf-8-sig"))))


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def values(sheet):
    return [list(row) for row in sheet.iter_rows(values_only=True)]


def has_formula(name):
    with zipfile.ZipFile(name) as parts:
        return any(b"<f>" in parts.read(part) or b"<f " in parts.read(part) for part in parts.namelist())


def test_a_workbook_keeps_its_rows_columns_and_types(site):
    rows = [
        ["ID", "Company", "Site", "Founded", "Category", "Zip"],
        [7, "Clinic GmbH", site.url("/clinic"), datetime(1999, 5, 1), "client", 1067],
        ["007", "No site", None, None, "lead", None, "a note beside the table"],
        [-2.5, "Gone", site.url("/gone"), None, True, None],
        [9, "Club", "Home page", None, "#N/A", None],
    ]
    book = workbook(Firms=rows)
    book.active["F2"].number_format, book.active["C5"].hyperlink = "00000", site.url("/club")
    book.active["F2"].hyperlink = "mailto:a@example.org"
    book.save("sites.xlsx")
    result = run("classify", "sites.xlsx", "-o", "out.xlsx", "--delay", "0")
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 2)
    sheet = load_workbook("out.xlsx")["Firms"]
    header, *written = values(sheet)
    assert header == ["ID", "Company", "Site", "Founded", "input_Category", "Zip", "input_7", *OURS]
    assert [row[:7] for row in written] == [[*row, None][:7] for row in rows[1:]]
    assert [row[header.index("category")] for row in written] == ["Health", None, None, "Sports & Fitness"]
    assert "HTTP 404" in written[2][header.index("reason")]
    assert isinstance(written[0][header.index("score")], int | float)
    assert (sheet["F2"].number_format, sheet["C5"].hyperlink.target) == ("00000", site.url("/club"))
    assert sheet["F2"].hyperlink.target == "mailto:a@example.org"

    run("classify", "sites.xlsx", "-o", "out.csv", "--delay", "0")
    first, second, _, third = (row[:4] for row in read_csv("out.csv")[:4])
    assert (first, second[3], third[0]) == (header[:4], "1999-05-01", "-2.5")


@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv_comes_back_as_it_was_and_can_be_read_again(site, delimiter):
    rows = [
        ["ID", "URL", "Notes", "Notes", "Change", "input_url"],
        ["007", site.url("/clinic"), 'Zürich, "old"\nsecond line', "", "-5", "x"],
        ["008", site.url("/clinic"), "", "東京", "+1.5", ""],
    ]
    write_csv("sites.csv", rows, delimiter=delimiter)
    assert run("classify", "sites.csv", "-o", "out.csv", "--delay", "0").exit_code == 0
    header, *written = read_csv("out.csv")
    assert header == ["ID", "input_input_URL", "Notes", "Notes", "Change", "input_url", *OURS]
    assert [row[:6] for row in written] == rows[1:]
    again = json_lines(run("classify", "out.csv", "--json", "--delay", "0").stdout)
    assert [list(verdict) for verdict in again] == [OURS] * 2


def test_no_cell_turns_into_a_formula(site):
    write_csv(
        "sites.csv",
        [["=1+1", "url"], ["@SUM(1)\n=2+2;-A1", site.url("/formula")], ["=A1", site.url("/club")]],
    )
    run("classify", "sites.csv", "-o", "out.xlsx", "--delay", "0")
    header, first, second = values(load_workbook("out.xlsx").active)
    assert (header[0], first[header.index("title")], second[0]) == ("=1+1", FORMULA, "=A1")
    assert not has_formula("out.xlsx")
    run("classify", "sites.csv", "-o", "out.csv", "--delay", "0")
    assert [row[0] for row in read_csv("out.csv")] == ["'=1+1", "'@SUM(1)\n'=2+2;'-A1", "'=A1"]


def test_each_sheet_comes_back_and_several_files_share_a_header():
    workbook(North=[["id", "text"], [1, HEALTH]], South=[["text", "town"], [SPORT, "Bari"]]).save("a.xlsx")
    run("classify", "a.xlsx", "-o", "out.xlsx")
    assert {sheet.title: values(sheet)[0][:3] for sheet in load_workbook("out.xlsx")} == {
        "North": ["id", "text", "url"],
        "South": ["text", "town", "url"],
    }
    Path("page.html").write_text(health(), "utf-8")
    write_csv("b.csv", [["town", "text", "year"], ["Oslo", SPORT, "2020"]])
    run("classify", "page.html", "a.xlsx", "b.csv", "-o", "out.csv")
    header, *written = read_csv("out.csv")
    assert header == ["id", "text", "town", "year", *OURS]
    assert [(row[0], *row[2:4]) for row in written] == [
        ("", "", ""),
        ("1", "", ""),
        ("", "Bari", ""),
        ("", "Oslo", "2020"),
    ]


def test_bad_rows_keep_their_places_and_a_table_needs_no_header(site):
    Path("a.csv").write_text(
        f'id,url\n1,"{site.url("/club")}\n2,{site.url("/club")},and,more\n3,{site.url("/club")}\n'
    )
    run("classify", "a.csv", "-o", "out.csv", "--delay", "0")
    _, stray, long, good = read_csv("out.csv")
    assert (stray[:2], long[:2], good[0]) == (["", ""], ["2", f"{site.url('/club')}, and, more"], "3")
    printed = run(
        "classify", "-", "--format", "csv", "--delay", "0", stdin=f"{site.url('/club')}\tclient\n"
    ).stdout
    header, row = csv.reader(printed.lstrip("\ufeff").splitlines())
    assert (header[:3], row[1]) == (["input_1", "input_2", "url"], "client")


def test_workers_and_thin_pages_keep_the_cells_and_the_topic(monkeypatch):
    monkeypatch.setattr(pool, "SECONDS_ALONE", 0)
    monkeypatch.setattr(pool, "SECONDS_OF_WAITING", 60)
    pages = {"0": gallery("1", "2"), "1": health(), "2": health(), "3": sport()}
    write_csv(
        "a.csv",
        [["id", "url", "html"], *([key, f"http://a.test/{key}", page] for key, page in pages.items())],
    )
    for count in (1, 2):
        run("classify", "a.csv", "--about", "treating disease", "--workers", count, "-o", f"{count}.csv")
    assert read_csv("1.csv") == read_csv("2.csv")
    assert [(row[0], row[-1]) for row in read_csv("2.csv")[1:]] == [
        ("0", "1"),
        ("1", "1"),
        ("2", "1"),
        ("3", "0"),
    ]


def test_results_as_a_workbook_that_marks_can_be_read_from(site):
    crawl("skimhound.db", site.url("/formula"), site.url("/club"))
    assert run("results", "-o", "finds.xlsx").exit_code == 0
    book = load_workbook("finds.xlsx")
    header, find, _ = values(book.active)
    assert header == list(json_lines(run("results", "--format", "jsonl").stdout)[0])
    assert (find[header.index("title")], find[header.index("status")]) == (FORMULA, 200)
    assert not has_formula("finds.xlsx")
    book.active.cell(3, header.index("mark") + 1, "wanted")
    book.save("finds.xlsx")
    assert "1 gained" in run("mark", "--from", "finds.xlsx").stderr


def test_what_a_workbook_cannot_hold(monkeypatch):
    write_csv("a.csv", [["text", "note"], [HEALTH * 30, "bell\a"], [SPORT, ""]])
    assert "Cut 1 text to the 32,767 characters" in run("classify", "a.csv", "-o", "out.xlsx").stderr
    assert values(load_workbook("out.xlsx").active)[1][1] == "bell "
    monkeypatch.setattr(xlsx, "MAX_ROWS", 2)
    assert_refused(run("classify", "a.csv", "-o", "more.xlsx"), "at most 2 rows")
    assert_refused(run("classify", "a.csv", "--format", "xlsx"), "needs a file")
    assert_refused(run("classify", "a.csv", "-o", "b.xlsx.gz"), "compressed already")
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "out.xlsx"]


def test_names_never_collide():
    keys = [("url", 0), ("url", 1), ("", 3), ("input_3", 0), ("Title:", 0)]
    assert output_names(keys, OURS) == [
        "input_url",
        "input_input_url",
        "input_input_3",
        "input_3",
        "input_Title:",
    ]

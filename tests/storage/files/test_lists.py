import gzip
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from classifier.urls import user_url
from storage.files import streams
from storage.files.exports import csv_lines, json_lines
from storage.files.formats import workbook
from storage.files.layout import Layout
from storage.files.sources import MAX_BAD_ROWS, read_sources

A, B = "https://a.test/", "https://b.test/x"
CLEAN = [(A, "Café"), (B, "Tea")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")

    def read(name, content, **layout):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_sources([folder / name], Layout(**layout)))

    return read


def pairs(rows):
    return [row.problem or (row.url, row.label) for row in rows]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@given(
    name=st.sampled_from(["a.CSV", "a.txt", "a"]),
    above=st.sampled_from(["", "My reading list\n\n", "Links\n"]),
    header=st.sampled_from([(), ("URL", "Label"), ("link", "CATEGORY"), ("Address", "Category")]),
    delimiter=st.sampled_from([",", ";", "\t", " , "]),
    quote=st.sampled_from(["", '"']),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    step=st.sampled_from([1, -1]),
)
def test_a_list_reads_the_same_however_it_was_saved(
    read, name, above, header, delimiter, quote, end, encoding, step
):
    rows = [header, *CLEAN] if header else CLEAN
    text = above + end.join(delimiter.join(quote + cell + quote for cell in row[::step]) for row in rows)
    assert pairs(read(name, text.encode(encoding))) == CLEAN


def test_typed_urls(read):
    rows = read("a.txt", f'To read\r\n- a.test\r\n"{B}"\r\nbücher.test/?a=1,2\r\n')
    assert [row.url for row in rows] == [A, B, user_url("https://xn--bcher-kva.test/?a=1,2")]


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", ["Bücher", "Santé"]),
        ("cp1252", ["<meta charset=utf-8>Bücher", "Santé"]),
        ("cp1252", ["Tea"] * 5000 + ["Café"]),
        ("cp1250", ["Żółw", "Wiadomości"]),
        ("cp1251", ["Новости и политика", "Рецепты", "Путешествия"]),
        ("cp932", ["ニュースと政治", "料理のレシピ", "旅行"]),
    ],
)
def test_a_code_page_is_guessed_with_a_warning(read, encoding, labels):
    warnings = []
    content = "url;label\n" + "".join(f"{A};{label}\n" for label in labels)
    assert [row.label for row in read("a.csv", content.encode(encoding), warn=warnings.append)] == labels
    assert "--encoding" in warnings[0]


@pytest.mark.parametrize("encoding", ["cp1250", "cp852", "utf-16-le"])
def test_a_named_encoding_settles_it(read, encoding):
    assert pairs(read("a.csv", f"{A},Żółw".encode(encoding), encoding=encoding)) == [(A, "Żółw")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_mark_outranks_a_named_encoding(read, encoding):
    assert pairs(read("a.csv", f"\ufeff{A},Żółw".encode(encoding), encoding="cp1250")) == [(A, "Żółw")]


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.jsonl"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_that_is_not_found_is_named_as_the_cause(read, name, encoding):
    (row,) = read(name, f"{A}\n".encode(encoding))
    assert "--encoding" in row.problem


def test_a_bad_byte_in_utf8_brings_a_warning_and_then_a_bad_row(read):
    content, warnings = f"{A},Café\n{B},".encode() + b"\xe9", []
    read("a.csv", content, warn=warnings.append)
    assert "--encoding" in warnings[0]
    good, bad = read("a.csv", content, encoding="utf-8")
    assert (good.label, bad.place.line, "not UTF-8" in bad.problem) == ("Café", 2, True)


def test_a_line_that_does_not_fit_the_guess_is_a_bad_row(read):
    *good, bad = read("a.csv", f"{A},ニュースと政治\n".encode("cp932") * 300 + f"{B},".encode() + b"\x81\n")
    assert ({row.label for row in good}, "--encoding" in bad.problem) == ({"ニュースと政治"}, True)


def test_a_row_with_an_empty_address_names_its_cell_and_not_the_option(read):
    good, bad = read("a.csv", f"Name;Homepage\nAda;{A}\nBob;\n")
    assert good.url == A
    assert bad.problem == "This row has nothing in column 2, where its page should be."


def test_columns_in_doubt_are_settled_by_name_or_number(read):
    content = f"From,To,Topic\n{A},{B},Tea\n"
    assert "--column url=1 or --column url=2" in read("a.csv", content)[0].problem
    assert pairs(read("a.csv", content, columns={"url": "2", "label": "topic"})) == [(B, "Tea")]
    assert 'no column "nope"' in read("a.csv", content, columns={"url": "nope"})[0].problem
    assert pairs(read("a.csv", f"{A},A title,Tea\n")) == [(A, None)]
    assert pairs(read("a.csv", f"Address,Link\n1 High Street,{A}\n")) == [(A, None)]


def test_workbook(read):
    book = Workbook()
    for row in [
        ["Reading list"],
        [],
        ["Link", "Category"],
        ["Home", " Café "],
        [],
        ["b.test/x", "Tea"],
        ["?", 1],
    ]:
        book.active.append(row)
    book.active["A4"].hyperlink = A
    book.active.append([f'=HYPERLINK("{B}","More")', 7])
    book.create_sheet("Notes").append(["Nothing here"])
    first, second, bad, last = read("a.XLSX", saved(book))
    assert pairs([first, second, last]) == [*CLEAN, (B, "7")]
    assert (bool(bad.problem), bad.place.line) == (True, 7)
    assert "damaged" in read("a.xlsx", saved(book)[:900])[0].problem


def with_links(rows, links):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells, target in links.items():
        cell = book.active[cells.partition(":")[0] if cells[1].isdigit() else "A1"]
        cell.hyperlink = target
        cell.hyperlink.ref = cells
    return saved(book)


ROWS = [["Link", "Label"], ["One", "x"], ["Two", "y"], [None, "z"]]


@pytest.mark.parametrize(
    ("rows", "links", "urls"),
    [
        (ROWS, {"A2:A4": A}, [A, A, A]),
        (ROWS, {"A2:XFD1048576": A}, [A, A, A]),
        (ROWS, {"A:A": A}, [A, A, A]),
        (ROWS, {"A2:A4": A, "A3": B}, [A, B, A]),
        (ROWS[1:], {"A1:B1": A, "A2:B3": B}, [A, B, B]),
        ([row[::-1] for row in ROWS[:3]], {"A2:B2": A, "A3:B3": B}, [A, B]),
    ],
)
def test_a_link_over_a_range_holds_for_all_its_cells(read, rows, links, urls):
    assert pairs(read("a.xlsx", with_links(rows, links))) == list(zip(urls, "xyz", strict=False))


@pytest.mark.parametrize(
    ("kind", "below"), [('t="shared" si="0"', '<f t="shared" si="0"/>'), ('t="array"', "")]
)
def test_a_link_formula_over_a_range_holds_for_all_its_cells(read, kind, below):
    book = Workbook()
    for row in [ROWS[0], [f'=HYPERLINK("{A}")', "x"], ["=1", "y"]]:
        book.active.append(row)
    source = zipfile.ZipFile(io.BytesIO(saved(book)))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            part = source.read(name).decode().replace("<f>1</f>", below)
            archive.writestr(name, part.replace("<f>", f'<f {kind} ref="A2:A3">'))
    assert pairs(read("a.xlsx", file.getvalue())) == [(A, "x"), (A, "y")]


def test_links_over_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_LINKED_CELLS", 5)
    assert "hyperlinks cover" in read("a.xlsx", with_links(ROWS, {"A2:B4": A}))[-1].problem


@given(
    st.text("=+-@;,\"' aé", min_size=1).filter(
        lambda text: text == " ".join(text.split()) and "'" not in text
    )
)
def test_what_is_written_reads_back(read, text):
    records = [{"url": A, "title": text, "category": text}, {"url": B, "title": "", "category": None}]
    for name, written in [("a.csv", csv_lines(records, list(records[0]))), ("a.jsonl", json_lines(records))]:
        rows = read(name, "".join(written))
        assert [(row.url, row.title, row.label) for row in rows] == [(A, text, text), (B, "", None)]


def test_a_verdict_on_a_file_is_not_fetched(read):
    (row,) = read("a.csv", "url,category,method,model\nnotes.md,Tea,text,built-in\n")
    assert "no web address" in row.problem


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_a_long_line_is_one_bad_row(read, monkeypatch, name):
    monkeypatch.setattr(streams, "MAX_LINE", 5000)
    *_, bad, last = read(name, f"{A}\n" * 300 + f"{'x' * 6000}\n{B}\n")
    assert ("longer than" in bad.problem, bad.place.line, last.url, last.place.line) == (True, 301, B, 302)


@pytest.mark.parametrize(("name", "cause"), [("a.html.gz", "larger than"), ("a.jsonl.gz", "no end")])
def test_a_compression_bomb_is_refused(read, name, cause):
    assert cause in read(name, gzip.compress(b"a" * (1 << 20)) * 2000)[-1].problem


def test_endless_empty_lines_are_left(read):
    good, bad = read("a.csv.gz", gzip.compress(f"{A}\n".encode() + b"\n \n" * 100_000))
    assert (good.url, "empty lines" in bad.problem) == (A, True)


def test_a_bomb_of_bad_rows_is_left(read):
    assert len(read("a.jsonl.gz", gzip.compress(b"x\n" * 100_000))) == MAX_BAD_ROWS + 1
    late = gzip.compress(b'{"text": ""}\n' + b"x\n" * 100_000)
    assert MAX_BAD_ROWS < len(read("a.jsonl.gz", late)) <= MAX_BAD_ROWS + 102


def test_a_workbook_bomb_is_refused(read):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * (4 << 20))
    assert "unpacks to more" in read("a.xlsx", file.getvalue())[0].problem


def test_a_small_archive_cut_short_keeps_its_rows(read):
    good, bad = read("a.jsonl.gz", gzip.compress(b'{"text": "one"}\n')[:-4])
    assert (good.text, "cut short" in bad.problem) == ("one", True)


PIECES = [
    "url",
    "Link",
    "label",
    "text",
    A,
    "a.test",
    ",",
    ";",
    "\t",
    '"',
    " ",
    "\n",
    "\r",
    "#",
    "\0",
    "\udce9",
]


@given(st.sampled_from(["a", "a.csv"]), st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_table_gives_rows(read, name, pieces):
    rows = read(name, "".join(pieces).encode(errors="surrogateescape"))
    assert {row.has_content + row.needs_fetch + (row.problem is not None) for row in rows} == {1}

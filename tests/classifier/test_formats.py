"""PDFs and plain text as pages."""

import subprocess
import sys

import pytest

from classifier.errors import PageRefusedError
from classifier.formats.layout import Line, blocks_of
from classifier.formats.pdf import MAX_PDF_BYTES, parse_pdf
from classifier.formats.reading import PDF, TEXT, format_of, read_page
from classifier.html.limits import SlowPageError
from storage.personal.models import open_model
from tests.support.crawling import HEALTH
from tests.support.pdf import SCAN, line, pdf, pdf_of_pages

URL = "http://a.test/reports/one.pdf"
PROSE = (
    "Herons nest in tall trees near the water, and return to the same colony in each spring of their lives."
)
REPORT = pdf(PROSE, PROSE, heading="Heron survey")


def read(*paragraphs, **options):
    return read_page(pdf(*paragraphs, **options), PDF, URL)


@pytest.mark.parametrize(
    ("body", "content_type", "path", "expected"),
    [
        (REPORT, "application/octet-stream", "/get?id=1", "pdf"),
        (b"\r\n" + REPORT, "text/html", "/a", "pdf"),
        (REPORT, None, "/a", "pdf"),
        (b"garbage", "Application/PDF; x=1", "/a", "pdf"),
        (b"<!doctype html><h1>Not found", "application/pdf", "/a.pdf", "html"),
        (b"<p>A PDF starts with %PDF-1.7", "text/html", "/a.pdf", "html"),
        (b"PK\x03\x04", "application/octet-stream", "/a.pdf", None),
        (PROSE.encode(), "text/plain; charset=utf-8", "/README", "text"),
        (PROSE.encode("utf-16"), TEXT, "/a.txt", "text"),
        (PROSE.encode(), "application/octet-stream", "/a.txt", "text"),
        (b"[1] Herons, egrets and bitterns\n" * 9, TEXT, "/a.txt", "text"),
        (b"# Keep out, please", TEXT, "/robots.txt", None),
        (PROSE.encode(), TEXT, "/app.js?v=2", None),
        (PROSE.encode(), "text/css", "/a", None),
        (b'{"herons": "many"}', TEXT, "/a", None),
        (b"var a = herons();\nfunction count() { return a; }\n", TEXT, "/a", None),
        (b"heron,grey,common\n" * 9, TEXT, "/a.txt", None),
        (b"12.5 13.1 9.0 N\n" * 9, TEXT, "/a.txt", None),
        (b"herons\0\0\x01", TEXT, "/a.txt", None),
    ],
    ids=lambda value: "body" if isinstance(value, bytes) else None,
)
def test_a_format_is_told_by_its_bytes_and_its_type(body, content_type, path, expected):
    assert format_of(body, content_type, f"http://a.test{path}") == expected


def test_lines_become_paragraphs():
    page = read(
        "The well-known ﬁeld survey counted the nests of herons, in all their colo-\n"
        "nies along the river, and\x07 found that the largest of them, which is well-\n"
        "known to walkers, had grown.",
        "• Grey herons\n• Little egrets",
        "Less <than> & more.",
        heading="Heron survey",
    )
    assert page.text.split("\n\n") == [
        "Heron survey",
        "The well-known field survey counted the nests of herons, in all their colonies along the river, and "
        "found that the largest of them, which is well-known to walkers, had grown.",
        "• Grey herons",
        "• Little egrets",
        "Less <than> & more.",
    ]
    assert page.headings == ("Heron survey",)
    assert page.structure.startswith("<h1>Heron survey</h1><p>The well-known")
    assert page.structure.endswith("<p>Less &lt;than&gt; &amp; more.</p>")


def test_a_paragraph_runs_on_past_page_numbers_and_running_heads():
    parts = ["Herons nest in tall trees and", "return to the same colony", "in each spring of their lives."]
    pages = [
        line("River Trust", 800) + line(part, 700) + line(f"Page {n} of 3", 40)
        for n, part in enumerate(parts, 1)
    ]
    assert read_page(pdf_of_pages(pages), PDF).text == "River Trust\n\n" + " ".join(parts)


def test_widely_set_lines_are_joined_in_a_script_that_has_no_capitals():
    lines = [
        Line("왜가리는 물가의 높은 나무에 둥지를 틀고", 60, 500, y, 10) for y in (700, 682, 664, 630, 612)
    ]
    blocks, _ = blocks_of([lines])
    assert [block.text.count("왜가리") for block in blocks] == [3, 2]


def test_the_title_is_that_of_the_metadata_unless_it_is_junk():
    assert read(PROSE, heading="Heron survey", Title="Héron: 鷺").title == "Héron: 鷺"
    for junk in (
        "",
        "Microsoft Word - x.doc",
        "Untitled-1",
        "final_v2",
        "about:blank",
        "http://a.test/print",
        "survey.indd",
        "PowerPoint Presentation",
    ):
        assert read(PROSE, heading="Heron survey", Title=junk).title == "Heron survey"
    assert read("Heron survey", PROSE).title == "Heron survey"


def test_links_come_from_annotations_and_from_the_text():
    page = read(
        ("Earlier surveys", "http://b.test/old?utm_source=x"),
        ("The annex", "annex.pdf"),
        ("Write to us", "mailto:a@b.test"),
        ("Or here", "ada@b.test"),
        ("The tracker", "bugs.b.test/herons"),
        ("A slip", "url(http://b.test/slip)"),
        ("Run", "javascript:alert(1)"),
        ("This report", URL),
        "The counts are public (see www.c.test/counts), and so is the map, which is at https://d.test/maps/\n"
        "herons-2021.html. All else is at https://e.test/Heron_(bird).",
    )
    assert [(link.url, link.anchor) for link in page.links] == [
        ("http://b.test/old", "Earlier surveys"),
        ("http://a.test/reports/annex.pdf", "The annex"),
        ("http://bugs.b.test/herons", "The tracker"),
        ("http://www.c.test/counts", ""),
        ("https://d.test/maps/herons-2021.html", ""),
        ("https://e.test/Heron_(bird)", ""),
    ]
    assert "counts are public" in page.links[3].context


def test_author_and_date_are_never_guessed():
    def facts(*paragraphs, **metadata):
        page = read(*paragraphs, PROSE, **metadata)
        return page.author, page.published_at

    made = "D:20210312093000Z"
    assert facts(Author="Ada Heron", CreationDate=made) == ("Ada Heron", "")
    assert facts("Counted on 3 May 2019", Author="jsmith", CreationDate=made) == ("", "")
    assert facts("March 12, 2021", Author="Microsoft Office User", CreationDate=made) == ("", "2021-03-12")
    assert facts("Published: 1st June 2020", CreationDate=made) == ("", "2020-06-01")
    assert facts("3 May 2019", Author="[FAMILY Given]", CreationDate=made) == ("", "2019-05-03")
    assert facts("3 May 2019", "9 June 2019", CreationDate=made) == ("", "")
    assert facts("3 May 2022", CreationDate=made) == ("", "")
    assert facts("Published: 31 June 2020") == ("", "")


def test_an_owner_password_alone_locks_nothing():
    page = read(PROSE, user_password="", Title="Heron survey")
    assert (page.title, page.text) == ("Heron survey", PROSE)


@pytest.mark.parametrize(
    ("make", "limits", "cause"),
    [
        (lambda: pdf_of_pages([SCAN, SCAN]), {}, "is scanned"),
        (lambda: pdf_of_pages([SCAN + line("Scanned by Copier", 40)] * 2), {}, "is scanned"),
        (lambda: pdf_of_pages([b""]), {}, "has no text"),
        (lambda: pdf(PROSE, user_password="secret"), {}, "is locked"),
        (lambda: b"%PDF-1.4\nnonsense\n%%EOF", {}, "is damaged"),
        (lambda: REPORT[:-300], {}, "cut short"),
        (lambda: REPORT + b"9 0 obj\n<</Length 500>>stream\nhalf", {}, "cut short"),
        (lambda: REPORT + bytes(MAX_PDF_BYTES), {}, "too large: the limit on its size is 100 MiB"),
        (lambda: pdf_of_pages([line(PROSE, 700)] * 3), {"max_pages": 2}, "3 pages, and the limit is 2"),
        (lambda: pdf_of_pages([line("a", 700) * 500_000]), {"seconds": 0.01}, "more than 0.01 seconds"),
    ],
)
def test_a_pdf_that_cannot_be_read_gets_its_reason_and_the_next_is_read(make, limits, cause):
    with pytest.raises(PageRefusedError, match=cause):
        parse_pdf(make(), URL, URL, **limits)
    assert read_page(REPORT, PDF).title == "Heron survey"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
def test_a_pdf_cannot_take_all_the_memory():
    with pytest.raises(PageRefusedError, match="more than 60 MiB of memory"):
        parse_pdf(pdf_of_pages([line("a", 700) * 500_000]), URL, URL, memory_bytes=60 << 20)


def test_pdfium_runs_neither_in_this_process_nor_on_an_event_loop():
    with pytest.raises(SlowPageError):
        read_page(REPORT, PDF, only_if_quick=True)
    script = (
        "import sys; from classifier.formats.reading import read_page\n"
        "assert read_page(sys.stdin.buffer.read()).text and 'pypdfium2' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], input=REPORT, check=True, timeout=120)


def test_a_model_classifies_the_bytes_of_a_pdf():
    model = open_model()
    verdict = model.classify(pdf(HEALTH, heading="Treating disease"))
    assert (verdict.category, verdict.title) == ("Health", "Treating disease")
    assert "locked" in model.classify(pdf(HEALTH, user_password="secret")).reason


def test_plain_text_gets_a_title_paragraphs_and_links():
    text = (
        "River Trust                                    A. Heron\r\n\r\n"
        "Héron survey\r\n============\r\n\r\n"
        "\x1b[32mHerons\x1b[0m nest in tall trees near the water, and return to the\r\n"
        "same colony\x00 each spring. The counts are at <http://b.test/n>.\r\n\r\n\x0c"
        "- Grey herons\r\n- Little egrets\r\n\r\nYours,\r\nAda"
    )
    page = read_page(text, TEXT, "http://a.test/a.txt")
    assert page.title == "Héron survey"
    assert page.text.split("\n\n")[1:] == [
        "Héron survey",
        "Herons nest in tall trees near the water, and return to the same colony each spring. "
        "The counts are at <http://b.test/n>.",
        "- Grey herons",
        "- Little egrets",
        "Yours,\nAda",
    ]
    assert [link.url for link in page.links] == ["http://b.test/n"]
    assert read_page("Цапли\n\nГнёзда".encode("koi8-r"), "text/plain; charset=koi8-r").title == "Цапли"
    assert read_page(f"{PROSE * 3}\n{PROSE * 2}", TEXT).text == f"{PROSE * 3}\n\n{PROSE * 2}"


@pytest.mark.parametrize(
    ("name", "title", "passage"),
    [
        ("002-trivial-libre-office-writer", "Lorem ipsum dolor", "nonumy eirmod tempor invidunt"),
        ("crazyones-pdfa", "The Crazy Ones", "\n\nMaybe they have to be crazy.\n\n"),
        ("google-doc-document", "PDF Example Document", "Errors should never pass silently."),
        ("habibi", "habibi", "habibi"),
        ("multicolumn", "Two-Column Document", "consectetuer adipiscing elit. Ut purus elit, vestibulum ut,"),
        ("pdflatex-outline", "Contents", "\n\n1 Foo\n\nHello, here is some text without a meaning."),
    ],
)
def test_real_pdfs(corpora, name, title, passage):
    page = read_page((corpora / "samples" / "pdf" / f"{name}.pdf").read_bytes(), None)
    assert page.title.startswith(title) and passage in page.text
    assert page.text.replace("\n", "").isprintable()

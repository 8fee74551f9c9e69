"""Pages whose main text is known, and how an extractor's text is scored against it."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpora import Row, is_reported, read_rows
from benchmarks.finds.sites import manual
from classifier.html.decoding import decode_html

# Each manual's package and folder, where its generator puts the content, and what it puts there besides.
_SPHINX = ("[role=main]", "")
_DOCBOOK = ("body", ".navheader, .navfooter, #title, .docnav, #banner")
FITTING_MANUALS = {
    "Apache": ("apache2-doc", "usr/share/doc/apache2-doc/manual/fr", "#page-content", "#quickview, .toplang"),
    "Aptitude": ("aptitude-doc-en", "usr/share/doc/aptitude/html/en", *_DOCBOOK),
    "Celery": ("python-celery-doc", "usr/share/doc/python-celery-doc/html", *_SPHINX),
    "CMake": ("cmake-doc", "usr/share/doc/cmake-data/html", *_SPHINX),
    "Flask": ("python-flask-doc", "usr/share/doc/python-flask-doc/html", *_SPHINX),
    "GnuCash": ("gnucash-docs", "usr/share/doc/gnucash-docs/gnucash-help-it", *_DOCBOOK),
    "Handbook": ("debian-handbook", "usr/share/doc/debian-handbook/html/ja-JP", *_DOCBOOK),
    "Installation": ("installation-guide-amd64", "usr/share/doc/installation-guide-amd64/ru", *_DOCBOOK),
    "MkDocs": ("mkdocs-doc", "usr/share/doc/mkdocs/html", *_SPHINX),
    "Octave": ("octave-doc", "usr/share/doc/octave/octave.html", "body", ".header, .nav-panel"),
    "Scrapy": ("python-scrapy-doc", "usr/share/doc/python-scrapy-doc/html", *_SPHINX),
    "SQLAlchemy": ("python-sqlalchemy-doc", "usr/share/doc/python-sqlalchemy-doc/html", "#docs-body", ""),
}
REPORTED_MANUALS = {
    "PostgreSQL": ("postgresql-doc-15", "usr/share/doc/postgresql-doc-15/html", *_DOCBOOK),
    "Python": ("python3.11-doc", "usr/share/doc/python3.11/html", *_SPHINX),
    "Django": ("python-django-doc", "usr/share/doc/python-django-doc/html", "#yui-main", ""),
    "GIMP": ("gimp-help-de", "usr/share/gimp/2.0/help/de", *_DOCBOOK),
}
LONG_PAGE = 3000
"""In characters of paragraphs and code."""

_WORD = re.compile(r"\w+")


def labelled_pages(*, reported: bool) -> Iterator[Row]:
    """Each row has a `set`, and `main_text` or else the lists `must_contain` and `must_not_contain`."""
    for corpus in ("pages", "modern", "kinds"):
        for row in read_rows(corpus):
            if is_reported(row) == reported:
                row.setdefault("set", corpus)
                if "main_text" in row or "must_contain" in row:
                    yield row


def manual_pages(name: str, most: int | None = None) -> Iterator[Row]:
    """In a seeded order. `passages` are a page's paragraphs and pieces of code."""
    package, folder, content, besides = (FITTING_MANUALS | REPORTED_MANUALS)[name]
    site = manual(name, package, folder)
    for path in random.Random(0).sample(site.paths, min(most or len(site.paths), len(site.paths))):
        html = decode_html(site.source(path))
        if (box := LexborHTMLParser(html).css_first(content)) is None:
            continue
        for node in reversed(box.css(", ".join(filter(None, [besides, "script, style"])))):
            node.decompose()
        passages = [node.text() for node in box.css("p, pre")]
        yield {"set": "manuals", "host": name, "html": html, "main_text": box.text(), "passages": passages}


def letters(text: str) -> str:
    """Extractors differ in white space and punctuation."""
    return "".join(_WORD.findall(text.lower()))


def word_f1(found: str, wanted: str) -> float:
    ours, theirs = (Counter(_WORD.findall(text.lower())) for text in (found, wanted))
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0


def snippet_f1(texts: Sequence[str], rows: Sequence[Row]) -> float:
    """Over all the snippets of these pages, as trafilatura's own evaluation has it."""
    kept = wanted = unwanted = 0
    for text, row in zip(texts, rows, strict=True):
        line = " ".join(text.split())
        kept += sum(" ".join(snippet.split()) in line for snippet in row["must_contain"])
        unwanted += sum(" ".join(snippet.split()) in line for snippet in row["must_not_contain"])
        wanted += len(row["must_contain"])
    return 2 * kept / (kept + unwanted + wanted)


def score(texts: Sequence[str], rows: Sequence[Row]) -> float:
    """Of rows from one set."""
    if "must_contain" in rows[0]:
        return snippet_f1(texts, rows)
    return sum(word_f1(text, row["main_text"] or "") for text, row in zip(texts, rows, strict=True)) / len(
        rows
    )


def kept_share(text: str, passages: Sequence[str]) -> float:
    """By length. A passage counts only if it is there whole."""
    found, wanted = letters(text), list(map(letters, passages))
    return sum(len(passage) for passage in wanted if passage in found) / max(sum(map(len, wanted)), 1)

"""Small but dear pages, each in a process of its own under a cap on memory and processor time."""

import subprocess
import sys

import pytest

from benchmarks.corpora import read_rows
from classifier.errors import PageRefusedError
from classifier.html import limits
from classifier.html.parsing import parse_html


def times(tag, count):
    return "".join(tag.replace("#", str(number)) for number in range(count))


REFUSED = {
    "nested": (lambda: "<div>" * 100_000, "would take too"),
    "nested and closed": (lambda: "<ul>" * 40_000 + "</ul>" * 40_000, "would take too"),
    "hidden end tags": (lambda: "<div><!--</div>-->" * 60_000, "would take too"),
    "stray end tags": (lambda: "<span>" * 40_000 + "</x>" * 40_000, "would take too"),
    "nested emphasis": (lambda: "<b>word " * 10_000, "deep"),
    "unclosed formatting": (lambda: "<p>" + times("<B id=#>", 1500) + "<p>x" * 1500, "would take too"),
    "a large unclosed link": (lambda: f"<p><a href='{'>' * 200_000}'>" + "<p>x" * 5000, "would take too"),
    "formatting hidden in a false link": (
        lambda: '<!-- <a x=" --><p>' + times("<b id=#>", 1500) + "<p>x" * 1500 + '<!-- "></a> -->',
        "would take too",
    ),
    "formatting with hidden end tags": (
        lambda: "<p>" + times('<b id=#><span title="</b>"></span>', 1500) + "<p>x" * 1500,
        "would take too",
    ),
    "crowded tag": (lambda: f"<p {times('a# ', 100_000)}>", "would take too"),
    "many tags": (lambda: "<p>" * 600_000, "500,000 tags"),
    "large": (lambda: "é" * 20_000_000, "32 MiB"),
}
READ = {
    "nested links": lambda: times("<a href=/#><object>", 2400) + "word " * 400_000,
    "nested headers": lambda: "<header>" * 4000 + "<br>" * 15_000 + "word",
    "nested contents": lambda: "word" + "<div class=toc>" * 4000 + "<br>" * 15_000 + "<a href=x>x",
    "tags within a tag": lambda: "word<!--" + "<b <a " * 9000 + "x " * 4_000_000 + "-->",
    "unclosed fonts": lambda: "<font size=2>word " * 2000,
    "a long table": lambda: "<table>" + "<tr><td>word</td><td><b>cell</b></td></tr>" * 5000,
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (8, 8))
resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
from classifier.errors import PageRefusedError
from classifier.html.parsing import parse_html
try:
    page = parse_html(sys.stdin.buffer.read().decode(), "http://a.test/")
    print(len(page.links), page.text[:4])
except PageRefusedError as refusal:
    print(refusal)
"""


def parsed_under_a_cap(html):
    pytest.importorskip("resource")
    return subprocess.run(
        [sys.executable, "-c", CAPPED], input=html.encode(), capture_output=True, check=True
    ).stdout.decode()


@pytest.mark.parametrize("name", REFUSED)
def test_an_absurd_page_is_refused_with_its_reason(name):
    make, reason = REFUSED[name]
    assert reason in parsed_under_a_cap(make())


@pytest.mark.parametrize("name", READ)
def test_an_odd_page_within_the_limits_is_read(name):
    assert parsed_under_a_cap(READ[name]()).split()[1] == "word"


@pytest.mark.usefixtures("corpora")
def test_no_modern_page_is_refused_and_few_need_a_trial():
    pages = [row["html"] for row in read_rows("modern")]
    assert len([parse_html(html).title for html in pages]) == 400
    assert sum(limits.needs_trial(html.encode()) for html in pages) <= 2


@pytest.mark.parametrize(
    "closed",
    [
        '<code class="n#"><span class="pre">word</span></code>',
        '<i class="n#"><svg role="img"><title>Icon</title><use href="/i"></use></svg></i>word',
    ],
)
def test_closed_code_and_icons_need_no_trial(closed):
    assert not limits.needs_trial(times(closed, 1000).encode())
    assert parse_html(times(closed, 1000)).text.count("word") == 1000


@pytest.mark.parametrize("html", ["", "<", "<a", "a<b", "<<<", "<b>", "ab<", "<i "])
def test_a_page_may_end_anywhere(html):
    assert limits.encode_within_limits(html) == html.encode()


@pytest.mark.parametrize("name", REFUSED)
def test_an_absurd_page_is_not_parsed_for_a_caller_who_cannot_wait(name):
    with pytest.raises((limits.SlowPageError, PageRefusedError)) as refusal:
        limits.encode_within_limits(REFUSED[name][0](), only_if_quick=True)
    assert (
        refusal.type is limits.SlowPageError
        or "more than" in str(refusal.value)
        or "larger" in str(refusal.value)
    )


@pytest.mark.usefixtures("corpora")
def test_few_modern_pages_may_be_slow():
    assert not limits.may_be_slow(b"")
    assert sum(limits.may_be_slow(row["html"].encode()) for row in read_rows("modern")) <= 40

import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import click

from classifier.errors import InputError
from classifier.verdict import relevance_text
from skimhound.commands.batch_options import format_option
from skimhound.commands.mark import changes_of, tell_how_to_go_on
from skimhound.commands.options import db_option
from skimhound.commands.reading import announced_crawl, name_option
from skimhound.output import counted, shortened, write_records, write_table
from skimhound.shell import command_for_crawl
from skimhound.terminal import printable, say

if TYPE_CHECKING:
    from crawler.marks import Marker, Question, Written
    from crawler.revising import Revised
    from storage.store import Store

Action = Literal["wanted", "unwanted", "skip", "undo", "quit"]

KEYS: dict[str, Action] = {"y": "wanted", "n": "unwanted", "s": "skip", "u": "undo", "q": "quit"}
PROMPT = "  ".join(f"[{key}] {action}" for key, action in KEYS.items())

_WORDS: dict[str, Action] = {
    "yes": "wanted",
    "no": "unwanted",
    **{action: action for action in KEYS.values()},
}
_CHANGES_SHOWN = 5
_WIDEST = 100


@click.command()
@db_option
@name_option
@click.option("--audit", is_flag=True, help="Ask about a random sample, from which `report` estimates.")
@click.option(
    "--next",
    "count",
    type=click.IntRange(1, sys.maxsize),
    metavar="N",
    help="List the next N pages and ask nothing. Answer with `mark`.",
)
@format_option
def review(db: str, name: str | None, audit: bool, count: int | None, output_format: str) -> None:
    """Answer, one key a page, for the pages that would teach the topic most."""
    from crawler.marks import Marker
    from storage.store import open_store

    if count is None and output_format != "table":
        raise InputError("--format is for a list of pages, so give --next N too.")
    with open_store(db) as store:
        crawl = announced_crawl(store, name)
        marker = Marker(store, crawl["name"])
        if audit:
            _start_audit(store, crawl["name"], marker)
        session = _Review(marker, audit)
        if count is not None:
            _list(session.questions(count), output_format)
            return
        session.run(_pressed_keys() if sys.stdin and sys.stdin.isatty() else _piped_keys())
        store.checkpoint()
    say(f"Saved {counted(len(session.history) - len(session.skipped), 'answer')}.")
    if audit:
        say(f"For the estimate: {command_for_crawl('report', crawl['name'], db)}")
    elif session.revised:
        tell_how_to_go_on(crawl, db, session.revised)


def _start_audit(store: "Store", name: str, marker: "Marker") -> None:
    """Only here may the sample be drawn again, so that it holds for the whole review."""
    from crawler.audit import estimate

    so_far = estimate(store, name)
    marker.audit_questions(0)
    if so_far is None:
        say("Drew a random sample. About 60 answers give a first estimate, and 200 a close one.")
    elif so_far.is_outdated:
        say("The collection has changed since the last audit, so this is a new sample. Your marks stay.")


def _list(questions: list["Question"], output_format: str) -> None:
    from crawler.marks import Question

    if not questions:
        say("No page is left to ask about.")
    if output_format == "table":
        rows = ((shortened(each.title), ", ".join(each.words[:3]), each.url) for each in questions)
        write_table(("title", "words", "url"), rows)
        return
    records = (each._asdict() for each in questions)
    if output_format == "csv":  # With a column to fill in, for `mark --from`.
        records = (record | {"words": ", ".join(record["words"]), "mark": None} for record in records)
    write_records(records, (*Question._fields, "mark"), output_format)


class _Review:
    def __init__(self, marker: "Marker", is_audit: bool) -> None:
        self._marker = marker
        self._is_audit = is_audit
        self.history: list[tuple[Question, Written | None]] = []
        self.skipped: set[str] = set()
        self.revised: Revised | None = None

    def questions(self, count: int) -> list["Question"]:
        if self._is_audit:
            return self._marker.audit_questions(count, may_redraw=False)
        return self._marker.questions(count, self.skipped)

    def run(self, actions: Iterator[Action]) -> None:
        question = self._next()
        # After the last page it waits once more, as that answer may need undoing too.
        while question or self.history:
            _show(question, len(self.history) + 1, with_standing=not self._is_audit)
            action: Action = next(actions, "quit")
            if action == "undo":
                question = self._undo() or question
            elif action == "quit" or question is None:
                return
            else:
                self._answer(question, action)
                question = self._next()
        say("No page is left to ask about.")

    def _next(self) -> "Question | None":
        return next(iter(self.questions(1)), None)

    def _answer(self, question: "Question", answer: Literal["wanted", "unwanted", "skip"]) -> None:
        if answer == "skip":
            self.history.append((question, self._marker.skip(question.url) if self._is_audit else None))
            self.skipped.add(question.url)
            say("Skipped.")
            return
        revised, written = self._marker.mark([(question.url, answer)])
        self.history.append((question, written))
        self._tell(f"Marked {answer}.", revised)

    def _undo(self) -> "Question | None":
        if not self.history:
            say("There is nothing to undo.")
            return None
        question, written = self.history.pop()
        self.skipped.discard(question.url)
        if written is not None:
            self._tell("Undone.", self._marker.undo(written))
        return question

    def _tell(self, done: str, revised: "Revised") -> None:
        self.revised = revised
        say(f"{done} {changes_of(revised)}")
        for sign, urls in (("+", revised.gained), ("-", revised.lost)):
            for url in urls[:_CHANGES_SHOWN]:
                say(f"  {sign} {url}")
            if len(urls) > _CHANGES_SHOWN:
                say(f"  {sign} and {len(urls) - _CHANGES_SHOWN:,} more")


def _show(question: "Question | None", number: int, *, with_standing: bool) -> None:
    """An audit does not tell how the page was judged, as that would sway the answer."""
    say()
    if question is None:
        say("No page is left to ask about.  [u] undo  [q] quit")
        return
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    click.secho(shortened(f"{number}. {question.title or '(no title)'}", width), bold=True, err=True)
    say(question.url)
    for line in textwrap.wrap(
        printable(question.excerpt) or "(It has no text of its own.)", max(width - 2, 20)
    ):
        say(f"  {line}")
    if question.words:
        say(f"Deciding words: {', '.join(question.words)}")
    if with_standing and question.relevance is not None:
        standing = "a find" if question.is_find else "no find"
        say(f"So far {standing}, with relevance {relevance_text(question.relevance)}.")
    say(PROMPT)


def _pressed_keys() -> Iterator[Action]:
    while True:
        try:
            key = click.getchar().lower()
        except (KeyboardInterrupt, EOFError):
            return
        if not key:  # The terminal has gone.
            return
        if key in KEYS:
            yield KEYS[key]
        elif not key.isspace():
            say(f"Press one of: {PROMPT}")


def _piped_keys() -> Iterator[Action]:
    """Keys or their words, with any white space between them."""
    is_empty = True
    for line in sys.stdin.buffer if sys.stdin else ():
        for word in line.decode("utf-8-sig", "replace").lower().split():
            is_empty = False
            if word in _WORDS:
                yield _WORDS[word]
            elif set(word) <= KEYS.keys():
                yield from map(KEYS.__getitem__, word)
            else:
                raise InputError(f'"{word[:50]}" is not one of {", ".join(KEYS)}. Earlier answers are saved.')
    if is_empty:
        raise InputError(
            "There is no terminal, and standard input holds no keys. "
            "From a script, list pages with `review --next N --format jsonl`, and answer with `mark`."
        )

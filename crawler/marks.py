"""The user's word on a crawl's pages: what to ask next, and what an answer changes."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from classifier.errors import InputError
from classifier.topic import Topic, restore_topic
from classifier.urls import user_url
from crawler import audit
from crawler.options import CrawlOptions
from crawler.revising import Revised, Reviser
from storage import marks
from storage.crawls import CrawlRecord, named_crawl
from storage.files.marks import Answer
from storage.marks import AuditAnswer, Mark
from storage.queries.results import excerpt_of
from storage.queries.trail import known_spelling, owner_id
from storage.session import Session, timestamp
from storage.store import Store

__all__ = ["Answer", "Marked", "Marker", "Question", "Written", "deciding_words", "mark_pages"]


class Question(NamedTuple):
    url: str
    title: str
    excerpt: str
    words: list[str]
    """Those of the page that speak most for the topic."""
    relevance: float | None
    is_find: bool


@dataclass
class Written:
    """What some answers replaced, by the page's id."""

    marks: dict[int, Mark | None] = field(default_factory=dict)
    audit_answers: dict[int, AuditAnswer | None] = field(default_factory=dict)


class Marked(NamedTuple):
    revised: Revised
    written: Written


class Marker:
    """Keep one for a whole review, as later answers are then quicker. It serves one thread at a time."""

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = name
        self._reviser = Reviser(store, name)

    def mark(self, answers: Iterable[tuple[str, Answer]], *, teach: bool = False) -> Marked:
        """Apply all the answers, each given with a URL as it was typed, or none of them.

        One on a page that the audit has shown answers the audit and teaches nothing, unless `teach`.
        """
        # Outside the transaction, as a running crawl would wait for the search for loose spellings.
        with self._store.session() as session:
            by_page = _by_page(session, named_crawl(session, self._name), answers)
        written = Written()
        revised = self._reviser.revise(lambda session, crawl: _write(session, crawl, by_page, teach, written))
        return Marked(revised, written)

    def skip(self, url: str) -> Written:
        """Pass over a page of the audit. No page is judged again."""
        with self._store.session() as session:
            crawl, written = named_crawl(session, self._name), Written()
            with session.transaction(crawl.id):
                _write(session, crawl.id, {_page_id(session, crawl, url): "skip"}, False, written)
        return written

    def undo(self, written: Written) -> Revised:
        def restore(session: Session, crawl_id: int) -> None:
            marks.save_marks(session, crawl_id, written.marks)
            marks.save_answers(session, written.audit_answers)

        return self._reviser.revise(restore)

    def questions(self, count: int, skip: Iterable[str] = ()) -> list[Question]:
        """The unmarked pages whose answers would teach most, but for the URLs in `skip`."""
        with self._store.session() as session:
            crawl = named_crawl(session, self._name)
            # A mark on a page that the audit has shown would teach nothing.
            left_out = {
                *marks.asked_pages(session, crawl.id),
                *(_page_id(session, crawl, url) for url in skip),
            }
        return self._described(self._reviser.most_instructive(count, left_out))

    def audit_questions(self, count: int, *, may_redraw: bool = True) -> list[Question]:
        """The next pages of the random sample, which is drawn if need be. Answer them with `mark`."""
        with self._store.session() as session:
            crawl = named_crawl(session, self._name)
            with session.transaction(crawl.id):
                ids = audit.next_pages(session, crawl.id, count, may_redraw, random.Random())
        return self._described(ids)

    def _described(self, ids: Sequence[int]) -> list[Question]:
        with self._store.session() as session:
            crawl, pages = named_crawl(session, self._name), marks.judged_pages(session, ids)
        topic = None
        if crawl.topic and pages:
            topic = restore_topic(crawl.topic, self._reviser.model(CrawlOptions().plan(crawl.options)))
        return [
            Question(
                page.url,
                page.title,
                excerpt_of(page.text, page.title, []),
                deciding_words(topic, f"{page.title} {page.text}"),
                page.relevance,
                page.is_find,
            )
            for page in pages
        ]


def mark_pages(store: Store, name: str, answers: Iterable[tuple[str, Answer]], *, teach: bool) -> Marked:
    marked = Marker(store, name).mark(answers, teach=teach)
    store.checkpoint()
    return marked


def deciding_words(topic: Topic | None, text: str) -> list[str]:
    """One spelling of each."""
    words = topic.deciding_words(text) if topic and text else []
    return list({word.casefold(): word for word in words}.values())


def _page_id(session: Session, crawl: CrawlRecord, typed_url: str) -> int:
    url = user_url(typed_url)
    known = known_spelling(session, crawl.id, url)
    if known is None:
        raise InputError(f"The crawl {crawl.name} has not seen {url}, so nothing was marked.")
    page_id = owner_id(session, crawl.id, known)
    if not marks.has_verdict(session, page_id):
        raise InputError(
            f"The crawl {crawl.name} has no page from {url}, so nothing was marked. "
            "`skimhound why` gives the reason."
        )
    return page_id


def _by_page(
    session: Session, crawl: CrawlRecord, answers: Iterable[tuple[str, Answer]]
) -> dict[int, Answer]:
    first: dict[int, tuple[str, Answer]] = {}
    for url, answer in answers:
        other_url, other = first.setdefault(_page_id(session, crawl, url), (url, answer))
        if other != answer:
            page = url if url == other_url else f"{other_url}, which is the same page as {url},"
            raise InputError(f'{page} is given as both "{other}" and "{answer}", so nothing was marked.')
    return {page_id: answer for page_id, (_, answer) in first.items()}


def _write(
    session: Session, crawl_id: int, answers: dict[int, Answer], teach: bool, written: Written
) -> None:
    old, asked = marks.read_marks(session, crawl_id), marks.asked_pages(session, crawl_id)
    new: dict[int, Mark | None] = {}
    for_audit: dict[int, AuditAnswer | None] = {}
    for page_id, answer in answers.items():
        before, is_audited = old.get(page_id), page_id in asked and not teach
        if is_audited and not (answer == "skip" and asked[page_id]):
            for_audit[page_id] = None if answer == "clear" else answer
        if answer == "clear" and before:
            new[page_id] = None
        elif answer in ("wanted", "unwanted"):
            is_wanted = answer == "wanted"
            # An export repeats the answers of earlier audits, which must not begin to teach.
            is_repeated = before is not None and before.is_wanted == is_wanted
            teaches = teach or bool(before and before.teaches) or not (is_audited or is_repeated)
            if before is None or (before.is_wanted, before.teaches) != (is_wanted, teaches):
                new[page_id] = Mark(is_wanted, teaches, timestamp())
    marks.save_marks(session, crawl_id, new)
    marks.save_answers(session, for_audit)
    written.marks = {page_id: old.get(page_id) for page_id in new}
    written.audit_answers = {key: asked[key] for key, answer in for_audit.items() if answer != asked[key]}

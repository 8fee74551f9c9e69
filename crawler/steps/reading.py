"""Turns replies into pages and first verdicts. It is the slow step, so it runs outside any transaction."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from classifier.errors import PageRefusedError
from classifier.html.decoding import decode_html, is_html
from classifier.html.parsing import parse_html
from classifier.model import Model
from classifier.page import Page
from classifier.topic import Topic
from classifier.verdict import Verdict
from crawler.following.assessment import Assessment, assess
from crawler.following.copies import Fingerprint
from crawler.steps.messages import Arrival
from crawler.web.robots import says_nofollow
from storage.files.warc.writer import Record, response_record
from storage.views import NOT_HTML

logger = logging.getLogger(__name__)

_In = TypeVar("_In")
_Out = TypeVar("_Out")


@dataclass
class Reading:
    page: Page
    verdict: Verdict
    assessment: Assessment | None = None
    """None while it depends on probes, or on a topic that is not formed yet."""
    fingerprint: Fingerprint | None = None
    record: Record | None = None
    """The reply, if the crawl has a WARC file."""


def read_replies(
    model: Model, topic: Topic | None, arrivals: Sequence[Arrival], *, keeps_records: bool
) -> list[Reading | str | None]:
    """In place of a Reading stands the reason why a reply is not classified, or None if there was no reply.

    Each stage takes all the pages in turn, which keeps its code and data in the processor's cache.
    """
    urls = [arrival.task.url for arrival in arrivals]
    pages = _stage(_parse, urls, arrivals)
    readings = _stage(lambda page: Reading(page, model.classify_page(page)), urls, pages)
    readings = _stage(partial(_assess, model, topic), urls, readings)
    readings = _stage(_fingerprint, urls, readings)
    for (task, reply, _), reading in zip(arrivals, readings, strict=True):
        if keeps_records and reply.status and isinstance(reading, Reading):
            reading.record = response_record(task.url, reply.status, reply.headers, reply.body)
    return readings


def _stage(
    work: Callable[[_In], _Out | str | None], urls: Sequence[str], items: Sequence[_In | str | None]
) -> list[_Out | str | None]:
    done: list[_Out | str | None] = []
    for url, item in zip(urls, items, strict=True):
        try:
            done.append(item if item is None or isinstance(item, str) else work(item))
        except PageRefusedError as error:
            done.append(str(error))
        except Exception as error:
            # Or else one odd page would stop this crawl, and every attempt to resume it.
            logger.exception("Failed to classify %s", url)
            done.append(f"Skimhound failed on this page ({type(error).__name__}).")
    return done


def _parse(arrival: Arrival) -> Page | str | None:
    task, reply, _ = arrival
    if reply.status is None:
        return None
    if not 200 <= reply.status < 300:
        return f"The site answered HTTP {reply.status}."
    content_type = reply.headers.get("content-type")
    if not is_html(content_type, reply.body[:1024]):
        return f"It is {NOT_HTML}."
    page = parse_html(decode_html(reply.body, content_type), task.url)
    if says_nofollow(reply.headers.get("x-robots-tag", "")):
        page = replace(page, nofollow=True)
    return page.with_links(page.links)


def _assess(model: Model, topic: Topic | None, reading: Reading) -> Reading:
    if topic and not reading.verdict.wanted_links:
        reading.assessment = assess(model, topic, reading.page, verdict=reading.verdict)
    return reading


def _fingerprint(reading: Reading) -> Reading:
    reading.fingerprint = Fingerprint(reading.page)
    return reading

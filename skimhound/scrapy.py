"""`TopicMiddleware`, which makes a user's own spider a focused one.

It imports nothing from our package `crawler`, as that is also the name of many a Scrapy project.
"""

from skimhound.clashes import refuse_clashes

refuse_clashes("classifier", "storage")

# ruff: noqa: E402
import json
import logging
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from typing import Any, Self
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from classifier import page as inner
from classifier.errors import InputError, PageRefusedError
from classifier.formats.reading import read_page
from classifier.public_page import Page
from classifier.topic.learning import Judged, LearningTopic
from classifier.urls import normalize_url
from classifier.verdict import Verdict
from skimhound.api.topic import Topic

__all__ = ["TopicMiddleware"]

logger = logging.getLogger(__name__)

_PAGE, _VERDICT, _RELEVANCE, _ON_TOPIC = _OF_RESPONSE = (
    "skimhound_page",
    "skimhound_verdict",
    "skimhound_relevance",
    "skimhound_on_topic",
)
_FOLLOW = "skimhound_follow"
_WAY = "skimhound_way"
"""How many off-topic pages in a row led to a request, its anchor, and what that promised."""

# Scrapy keeps a queue for each priority, so there are few. None is above that of a start request.
_LEAST_LOGIT, _MOST_LOGIT, _STEPS_IN_A_LOGIT = -12, 8, 5


class TopicMiddleware:
    """Judges each response, ranks its requests, and drops those of off-topic pages."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._line = settings.getfloat("SKIMHOUND_MIN_RELEVANCE", 0.5)
        if not 0 < self._line <= 1:
            raise InputError(f"SKIMHOUND_MIN_RELEVANCE must be above 0 and at most 1, not {self._line}.")
        self._tunnel = settings.getint("SKIMHOUND_TUNNEL")
        self._topic = LearningTopic(_topic_in(settings)._stated.topic)
        self._crawler = crawler
        self._judged: WeakKeyDictionary[Response, Judged] = WeakKeyDictionary()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_spider_input(self, response: Response) -> None:
        meta = response.meta
        try:
            page = _read(response)
        except PageRefusedError as refusal:
            verdict = Verdict(response.url, reason=str(refusal), model=self._topic.model.name)
            meta.update({_PAGE: None, _VERDICT: verdict, _RELEVANCE: None, _ON_TOPIC: False})
            self._count("responses/not_read")
            return
        _, anchor, promised = meta.get(_WAY, (0, "", None))
        self._judged[response] = judged = self._topic.judge(page, anchor, promised)
        on_topic = judged.relevance >= self._line
        meta.update({_PAGE: Page(page), _VERDICT: judged.verdict, _RELEVANCE: judged.relevance})
        meta[_ON_TOPIC] = on_topic
        self._count("responses/on_topic" if on_topic else "responses/off_topic")

    def process_spider_output(self, response: Response, result: Iterable[Any]) -> Iterator[Any]:
        onward = self._onward_from(response)
        return (each for each in result if not isinstance(each, Request) or self._passes(each, onward))

    async def process_spider_output_async(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        onward = self._onward_from(response)
        async for each in result:
            if not isinstance(each, Request) or self._passes(each, onward):
                yield each

    def _onward_from(self, response: Response) -> "_Onward":
        judged, meta = self._judged.pop(response, None), response.meta
        detour = meta[_WAY][0] if _WAY in meta else 0
        # JSON or a sitemap says nothing against the links that the spider finds in it.
        if judged and not judged.page.lists:
            detour = 0 if meta[_ON_TOPIC] or _WAY not in meta else detour + 1
        return _Onward(self._topic, response, judged, detour)

    def _passes(self, request: Request, onward: "_Onward") -> bool:
        for key in _OF_RESPONSE:  # A spider may hand its response's meta on.
            request.meta.pop(key, None)
        # A form, or a second try at the same page, is no link.
        if request.meta.pop(_FOLLOW, False) or request.method != "GET" or request.url == onward.url:
            request.meta[_WAY] = (0, "", None)
            if onward.is_from_start:
                del request.meta[_WAY]
            self._count("requests/exempt")
            return True
        if onward.detour > self._tunnel:
            logger.debug("Dropped %s, as %s is off topic", request.url, onward.url)
            self._count("requests/dropped")
            return False
        anchor, promised, logit = onward.rank(request)
        request.meta[_WAY] = (onward.detour, anchor, promised)
        request.priority += round(
            (min(max(logit, _LEAST_LOGIT), _MOST_LOGIT) - _MOST_LOGIT) * _STEPS_IN_A_LOGIT
        )
        self._count("requests/ranked")
        return True

    def _count(self, what: str) -> None:
        assert self._crawler.stats
        self._crawler.stats.inc_value(f"skimhound/{what}")


class _Onward:
    """Ranks the requests of one response. Its page's links are ranked together, which is much quicker."""

    def __init__(self, topic: LearningTopic, response: Response, judged: Judged | None, detour: int) -> None:
        self.url, self.detour, self.is_from_start = response.url, detour, _WAY not in response.meta
        self._topic, self._judged = topic, judged
        self._ranks: dict[str, tuple[str, float, float]] | None = None

    def rank(self, request: Request) -> tuple[str, float, float]:
        """Its anchor, what its link promises, and its log-odds."""
        if self._ranks is None:
            self._ranks = self._ranked(self._judged.page.links if self._judged else ())
        url = normalize_url(request.url) or request.url
        if url in self._ranks:
            return self._ranks[url]
        return self._ranked([inner.Link(url, str(request.meta.get("link_text", "")))])[url]

    def _ranked(self, links: Iterable[inner.Link]) -> dict[str, tuple[str, float, float]]:
        links = list(links)
        ranks = zip(links, *self._topic.rank(links, self._judged), strict=True)
        return {link.url: (link.anchor, promised, logit) for link, promised, logit in ranks}


def _read(response: Response) -> inner.Page:
    if not 200 <= response.status < 300:
        raise PageRefusedError(f"The site answered HTTP {response.status}.")
    if _is_json(response.body):
        raise PageRefusedError("It is not an HTML page but JSON.")
    content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    return read_page(response.body, content_type or None, normalize_url(response.url) or response.url)


def _is_json(body: bytes) -> bool:
    """Many an API declares it as HTML."""
    with suppress(ValueError, RecursionError):
        return body[:100].lstrip()[:1] in (b"{", b"[") and json.loads(body) is not None
    return False


def _topic_in(settings: BaseSettings) -> Topic:
    about, topic = settings.get("SKIMHOUND_ABOUT"), settings.get("SKIMHOUND_TOPIC")
    like, unlike = (_examples(settings, f"SKIMHOUND_{name}") for name in ("LIKE", "UNLIKE"))
    if isinstance(topic, Topic):
        if about or like or unlike:
            raise InputError("SKIMHOUND_TOPIC is a whole Topic, so it takes no other words or examples.")
        return topic
    if not (about or topic or like):
        raise InputError(
            "TopicMiddleware needs a topic: set SKIMHOUND_ABOUT, SKIMHOUND_LIKE or SKIMHOUND_TOPIC."
        )
    return Topic(about, like, unlike, _split(topic), model=settings.get("SKIMHOUND_MODEL"))


def _examples(settings: BaseSettings, name: str) -> Any:
    """Only `-s` has to give a list as text. Elsewhere, a comma is part of a URL or a path."""
    is_typed = settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
    return _split(settings[name]) if is_typed else settings.get(name) or ()


def _split(value: Any) -> Any:
    return (
        [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value or ()
    )

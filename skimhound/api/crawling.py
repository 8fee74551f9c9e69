"""`skimhound.crawl`"""

import json
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import timedelta
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias

from classifier.errors import InputError
from classifier.model import Model
from crawler.notices import notices
from crawler.options import CrawlOptions, Documents, Follow, seconds_in
from crawler.process import CrawlProcess
from crawler.summary import CrawlSummary, Progress
from crawler.web.scope import ScopeKind
from crawler.workers.tuning import collecting_rarely
from skimhound.api import arguments
from skimhound.api.arguments import Examples, StrPath, Texts
from skimhound.api.stored import Crawl
from skimhound.api.topic import Topic
from skimhound.crawl_progress import Display
from skimhound.crawl_report import print_summary
from storage.locations import default_db
from storage.personal.models import TAUGHT, open_model

_OnMessage: TypeAlias = Callable[[Progress | str], object]

# The last revision of a large crawl takes a while. A second interrupt does not wait for it.
_PATIENCE_SECONDS = 30
# On Windows, an interrupt does not end a wait.
_SECONDS_TO_NOTICE_AN_INTERRUPT = 0.2


def crawl(
    seeds: Texts | None = None,
    *,
    about: str | None = None,
    like: Examples = (),
    unlike: Examples = (),
    topic: Topic | Texts = (),
    min_relevance: float | None = None,
    language: Texts | None = None,
    model: Model | StrPath | None = None,
    db: StrPath | None = None,
    name: str | None = None,
    seeds_file: StrPath | None = None,
    column: Texts = (),
    encoding: str | None = None,
    scope: ScopeKind | None = None,
    include: Texts | None = None,
    exclude: Texts | None = None,
    follow: Follow | None = None,
    tunnel: int | None = None,
    keep_going: bool | None = None,
    documents: Documents | None = None,
    sitemaps: bool | None = None,
    render: bool | None = None,
    max_pages: int | None = None,
    max_pages_per_host: int | None = None,
    max_depth: int | None = None,
    max_time: float | str | timedelta | None = None,
    delay: float | None = None,
    refresh: bool = False,
    refresh_pages: int | None = None,
    warc: StrPath | None = None,
    header: Texts | Mapping[str, str] = (),
    cookies: StrPath | None = None,
    workers: int = 1,
    settings: Mapping[str, Any] | None = None,
    progress: bool | Callable[[Progress], object] = True,
) -> Crawl:
    """Crawl from some seeds into a store, and wait for the end. The same call resumes the crawl.

    The arguments are the options of `skimhound crawl`. None is the default, or what the crawl had before.
    `topic` takes categories or a Topic. `progress` is shown on standard error, or given to a function.
    An interrupt stops the crawl in good order, and is then raised.
    """
    if isinstance(header, Mapping):
        header = [f"{key}: {arguments.text('header', value)}" for key, value in header.items()]
    counts = {
        "max_pages": max_pages,
        "max_pages_per_host": max_pages_per_host,
        "max_depth": max_depth,
        "refresh_pages": refresh_pages,
        "tunnel": tunnel,
    }
    checks: list[tuple[Callable[[str, Any], object], dict[str, Any]]] = [
        (arguments.text, {"name": name, "encoding": encoding}),
        (arguments.texts, {"column": column, "header": header}),
        (arguments.texts, {"language": language, "include": include, "exclude": exclude}),
        (arguments.paths, {"seeds": seeds}),
        (arguments.path, {"seeds_file": seeds_file, "warc": warc, "cookies": cookies}),
        (arguments.whole_number, counts),
        (arguments.number, {"delay": delay, "min_relevance": min_relevance}),
        (arguments.flag, {"keep_going": keep_going, "sitemaps": sitemaps, "render": render}),
        (arguments.flag, {"refresh": refresh}),
        (_seconds, {"max_time": max_time}),
    ]
    given: dict[str, Any] = {
        key: check(key, value)
        for check, values in checks
        for key, value in values.items()
        if value is not None
    }
    given |= _statement(topic, about, like, unlike, model)
    store = default_db() if db is None else arguments.path("db", db)
    options = CrawlOptions(db=store, scope=scope, follow=follow, documents=documents, **given)
    if (workers := arguments.whole_number("workers", workers)) < 1:
        raise InputError(f"workers must be 1 or more, not {workers}.")
    summary = _run_and_show(options, _checked_settings(settings), workers, progress)
    return Crawl(store, summary.name)


def crawl_in_this_process(
    options: CrawlOptions, settings: Mapping[str, str] | None = None, workers: int = 1
) -> CrawlSummary:
    """For a command, whose process is ours. That spares it the start of a second one."""
    with collecting_rarely():
        from crawler.spiders.launch import run_crawl

    with closing(Display()) as display:
        notices.addHandler(display)
        try:
            return run_crawl(options, settings, display.update, workers)
        finally:
            notices.removeHandler(display)


def _statement(topic: object, about: object, like: object, unlike: object, model: object) -> dict[str, Any]:
    stated = arguments.statement(about, like, unlike, () if isinstance(topic, Topic) else topic)
    if isinstance(topic, Topic):
        if any(stated):
            raise InputError("Give a Topic, or else about, like and unlike, but not both.")
        stated, model = topic._statement, topic._model if model is None else model
    return {
        "about": stated.about,
        "like": stated.like,
        "unlike": stated.unlike,
        "topic": stated.categories,
        "model": _model_name(model),
    }


def _model_name(model: object) -> str | None:
    """A crawl opens its model again whenever it is resumed or marked."""
    if not isinstance(model, Model):
        return None if model is None else arguments.path("model", model)
    if model is open_model():
        return None
    if model.name == TAUGHT:
        return TAUGHT
    raise InputError("A crawl needs the path of its model, and not the loaded model. Give it as model.")


def _seconds(name: str, span: object) -> float:
    if isinstance(span, timedelta):
        return span.total_seconds()
    return seconds_in(span) if isinstance(span, str) else arguments.number(name, span)


def _checked_settings(settings: object) -> dict[str, Any]:
    """They go to another process, which lacks the classes that a script defines."""
    if not isinstance(settings, Mapping | None):
        raise arguments.wrong_type("settings", "a dict of Scrapy's settings", settings)
    try:
        checked: dict[str, Any] = json.loads(json.dumps(dict(settings or {})))
    except (TypeError, ValueError):
        raise InputError(
            "settings takes only text, numbers, lists and dicts. Name a class by its import path."
        ) from None
    return checked


def _run_and_show(
    options: CrawlOptions,
    settings: Mapping[str, Any],
    workers: int,
    progress: bool | Callable[[Progress], object],
) -> CrawlSummary:
    is_shown = not callable(progress) and bool(progress)
    with ExitStack() as stack:
        on_notice: Callable[[str], object] = logging.getLogger("skimhound").warning
        on_progress = progress if callable(progress) else lambda _: None
        if is_shown:
            display = stack.enter_context(closing(Display()))
            on_notice, on_progress = display.notice, display.update
        summary, interruption = _run(
            options,
            settings,
            workers,
            lambda told: on_notice(told) if isinstance(told, str) else on_progress(told),
        )
    if summary and is_shown:
        print_summary(summary, with_commands=False)
    if interruption:
        raise interruption
    assert summary
    if callable(progress):
        progress(summary.progress)
    return summary


def _run(
    options: CrawlOptions, settings: Mapping[str, Any], workers: int, on_message: _OnMessage
) -> tuple[CrawlSummary | None, BaseException | None]:
    """Another thread reads the process's messages, so that an interrupt cannot come in the middle of one.

    They are passed on in the caller's thread, by which a notebook tells the cell that they belong to.
    """
    process = CrawlProcess(patience=_PATIENCE_SECONDS)
    messages: SimpleQueue[Progress | str | Future[CrawlSummary | None]] = SimpleQueue()
    with ThreadPoolExecutor(1) as thread:
        try:
            running = thread.submit(process.run, options, settings, workers, messages.put)
            running.add_done_callback(messages.put)
            try:
                while not isinstance(message := _next(messages), Future):
                    on_message(message)
            except BaseException as interruption:  # Also what the caller's own function raises.
                process.stop()
                return running.result(), interruption
            return running.result(), None
        finally:
            process.kill()


def _next(messages: SimpleQueue[Any]) -> Any:
    while True:
        with suppress(Empty):
            return messages.get(timeout=_SECONDS_TO_NOTICE_AN_INTERRUPT)

"""The routes that give marks, ask the next questions and tell what an audit has found."""

import asyncio
from dataclasses import asdict
from typing import Any

from aiohttp import web
from sqlalchemy import select

from classifier.urls import normalize_url
from crawler.audit import Estimates, Interval, estimate
from crawler.marks import Answer
from crawler.revising import Revised
from extension.server.bodies import field, read_object, without_secrets
from extension.server.crawls.routes import CRAWL
from extension.server.marks.reviewer import Reviewer
from extension.server.replies import ApiError
from extension.server.results.reader import reader_of
from extension.server.stores import STORES, PerStore
from storage.crawls import named_crawl
from storage.queries.overview import label_of
from storage.queries.trail import owner_id
from storage.store import Store
from storage.tables import crawls, fetches, frontier, is_page, verdicts
from storage.views import results_of

REVIEWERS = web.AppKey("reviewers", PerStore[Reviewer])
MAX_URLS = 1000
MAX_QUESTIONS = 100

_ANSWERS: tuple[Answer, ...] = ("wanted", "unwanted", "clear")

routes = web.RouteTableDef()


@routes.get("/v1/marks")
async def marks_of_url(request: web.Request) -> web.Response:
    url = _url(request.query.get("url"), '"url" must be an http or https URL.')
    stores = request.app[STORES]
    pages = await asyncio.to_thread(
        lambda: [page for store in stores.all() for page in _pages_at(store, url)]
    )
    return web.json_response({"pages": pages})


@routes.post(f"{CRAWL}/marks")
async def mark(request: web.Request) -> web.Response:
    body = await read_object(request)
    answers = [(url, answer) for answer in _ANSWERS for url in _urls(body, answer)]
    if not answers:
        raise ApiError(400, 'Give a URL in "wanted", "unwanted" or "clear".')
    name = request.match_info["name"]
    revised, key = await (await _reviewer(request)).change(name, lambda marker: marker.mark(answers))
    return web.json_response(_effect(revised) | {"undo": key})


@routes.post(f"{CRAWL}/undo")
async def undo(request: web.Request) -> web.Response:
    key = field(await read_object(request), "undo", str)
    return web.json_response(_effect(await (await _reviewer(request)).undo(request.match_info["name"], key)))


@routes.post(f"{CRAWL}/questions")
async def questions(request: web.Request) -> web.Response:
    body = await read_object(request)
    count, skip = _count(body), _urls(body, "skip")
    name = request.match_info["name"]
    found = await (await _reviewer(request)).run(name, lambda marker: marker.questions(count, skip))
    return web.json_response({"questions": [question._asdict() for question in found]})


@routes.post(f"{CRAWL}/audit/questions")
async def audit_questions(request: web.Request) -> web.Response:
    body = await read_object(request)
    count, may_redraw = _count(body), field(body, "redraw", bool, False)
    found = await (await _reviewer(request)).run(
        request.match_info["name"], lambda marker: marker.audit_questions(count, may_redraw=may_redraw)
    )
    # Our own verdict would sway the answer.
    blind = [{"url": each.url, "title": each.title, "excerpt": each.excerpt} for each in found]
    return web.json_response({"questions": blind})


@routes.post(f"{CRAWL}/audit/skip")
async def skip_in_audit(request: web.Request) -> web.Response:
    url = _url((await read_object(request)).get("url"), '"url" must be an http or https URL.')
    name = request.match_info["name"]
    _, key = await (await _reviewer(request)).change(name, lambda marker: (None, marker.skip(url)))
    return web.json_response({"undo": key})


@routes.get(f"{CRAWL}/audit")
async def audit(request: web.Request) -> web.Response:
    reader, name = await reader_of(request), request.match_info["name"]
    await reader.crawl_id(name)
    estimates = await reader.run(estimate, name)
    return web.json_response({"audit": estimates and _as_json(estimates)})


async def _reviewer(request: web.Request) -> Reviewer:
    return await request.app[REVIEWERS].for_crawl_in(request)


def _url(value: object, complaint: str) -> str:
    url = normalize_url(without_secrets(value)) if isinstance(value, str) else None
    if url is None:
        raise ApiError(400, complaint)
    return url


def _urls(body: dict[str, Any], name: str) -> list[str]:
    values, complaint = body.get(name, []), f'"{name}" must be a list of up to {MAX_URLS} http or https URLs.'
    if not isinstance(values, list) or len(values) > MAX_URLS:
        raise ApiError(400, complaint)
    return [_url(value, complaint) for value in values]


def _count(body: dict[str, Any]) -> int:
    count = field(body, "count", int, 1)
    if not 1 <= count <= MAX_QUESTIONS:
        raise ApiError(400, f'"count" must be from 1 to {MAX_QUESTIONS}.')
    return count


def _effect(revised: Revised) -> dict[str, Any]:
    return {"gained": revised.gained, "lost": revised.lost, "finds": revised.finds}


def _as_json(estimates: Estimates) -> dict[str, Any]:
    """JSON would write an interval, which is a tuple, with no names."""

    def named(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: value._asdict() if isinstance(value, Interval) else value for name, value in fields}

    return asdict(estimates, dict_factory=named)


def _pages_at(store: Store, url: str) -> list[dict[str, Any]]:
    """The URL's page in each crawl that has judged it, latest crawl first."""
    results = results_of(fetches)
    shown = results.selected_columns["crawl", "url", "mark", "is_find", "on_topic", "relevance"]
    with store.session() as session:
        seen_by = session.execute(select(frontier.c.crawl_id).where(frontier.c.url == url, is_page())).all()
        ids = [owner_id(session, crawl_id, url) for (crawl_id,) in seen_by]
        judged = results.with_only_columns(*shown).where(fetches.c.id.in_(ids), verdicts.c.id.is_not(None))
        rows = session.execute(judged.order_by(crawls.c.updated_at.desc(), crawls.c.id.desc()))
        found = [(row._asdict(), named_crawl(session, row.crawl)) for row in rows.all()]
        return [
            page | {"label": label_of(session, crawl.id, crawl.topic_description, crawl.seeds)}
            for page, crawl in found
        ]

"""Reading and checking the query string."""

from datetime import UTC, datetime
from typing import TypeVar, get_args

from aiohttp import web

from classifier.errors import InputError
from classifier.languages.names import parse_languages
from classifier.verdict import Kind
from extension.server.replies import ApiError
from extension.server.results.reader import reader_of
from storage.queries.results import Selection
from storage.search import parse_search

_N = TypeVar("_N", int, float)


async def read_selection(request: web.Request) -> Selection:
    """An empty parameter is as good as none."""
    return Selection(
        crawl=await (await reader_of(request)).crawl_id(request.match_info["name"]),
        finds_only=choice(request, "finds", ("false", "true")) == "true",
        category=request.query.get("category") or None,
        kind=choice(request, "kind", get_args(Kind)) if request.query.get("kind") else None,
        languages=_languages(",".join(filter(None, request.query.getall("language", ())))),
        host=request.query.get("site", "").lower() or None,
        search=_search(request.query.get("search", "").strip()),
        min_relevance=number(request, "min_relevance", float, 0, 1),
        since=_moment(request.query.get("since", "")),
    )


def choice(request: web.Request, name: str, choices: tuple[str, ...]) -> str:
    """The first is the default."""
    value = request.query.get(name) or choices[0]
    if value not in choices:
        raise ApiError(400, f'"{name}" must be {" or ".join(choices)}.')
    return value


def number(request: web.Request, name: str, kind: type[_N], least: int, most: int) -> _N | None:
    if not request.query.get(name):
        return None
    refusal = ApiError(400, f'"{name}" must be a {"whole " * (kind is int)}number from {least} to {most}.')
    try:
        value = kind(request.query[name])
    except ValueError:
        raise refusal from None
    if not least <= value <= most:
        raise refusal
    return value


def _languages(typed: str) -> tuple[str, ...]:
    try:
        return parse_languages(typed) if typed else ()
    except InputError as error:
        raise ApiError(400, str(error)) from None


def _search(typed: str) -> str | None:
    try:
        return typed if typed and parse_search(typed) else None
    except InputError as error:
        raise ApiError(400, str(error)) from None


def _moment(typed: str) -> datetime | None:
    if not typed:
        return None
    try:
        moment = datetime.fromisoformat(typed)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ApiError(400, '"since" must be a date (2025-03-01) or a time (2025-03-01T14:30Z).') from None

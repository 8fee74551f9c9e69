"""The routes for categories and lessons."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from aiohttp import web

from classifier.errors import InputError
from classifier.urls import normalize_url
from extension.server.bodies import field, read_object, while_connected, without_secrets
from extension.server.replies import ApiError
from extension.server.routes import TABS
from extension.server.tabs import TabClassifier
from storage.personal import lessons
from storage.personal.models import open_model

_T = TypeVar("_T")

_MAX_URL_CHARACTERS = 2000


class Teacher:
    def __init__(self, tabs: TabClassifier, *, can_teach: bool) -> None:
        self.can_teach = can_teach
        self._tabs = tabs
        self._turn = asyncio.Lock()

    async def change(self, edit: Callable[[], _T]) -> _T:
        """Edit the lessons. When this returns, look-ups use them."""
        async with self._turn:
            try:
                outcome = await asyncio.to_thread(edit)
            except InputError as error:
                raise ApiError(422, str(error)) from error
            if self.can_teach:
                self._tabs.model = await asyncio.to_thread(open_model, "taught")
        return outcome


TEACHER = web.AppKey("teacher", Teacher)

routes = web.RouteTableDef()


@routes.get("/v1/categories")
async def list_categories(request: web.Request) -> web.Response:
    categories = sorted(request.app[TABS].model.categories, key=str.casefold)
    return web.json_response({"categories": categories, "can_teach": request.app[TEACHER].can_teach})


@routes.get("/v1/lessons")
async def list_lessons(request: web.Request) -> web.Response:
    kept = await asyncio.to_thread(lessons.list_lessons)
    return web.json_response({"lessons": [asdict(lesson) for lesson in kept]})


@routes.post("/v1/lessons")
async def add_lesson(request: web.Request) -> web.Response:
    body = await read_object(request)
    url, html = without_secrets(field(body, "url", str, "")), field(body, "html", str)
    category = field(body, "category", str)
    teacher, tabs = request.app[TEACHER], request.app[TABS]
    if not teacher.can_teach:
        raise ApiError(
            409, "This server uses a model file, which cannot be taught. Start it without --model."
        )
    url = normalize_url(url) or url[:_MAX_URL_CHARACTERS]
    page, _ = await while_connected(request, tabs.parser.parse(url, html, to_keep=True))
    lesson = await teacher.change(lambda: lessons.add_lesson(page, category))
    answer = await tabs.classify_page(page)
    return web.json_response({"lesson": asdict(lesson), "verdict": answer.verdict.to_dict()}, status=201)


@routes.delete("/v1/lessons/{id}")
async def delete_lesson(request: web.Request) -> web.Response:
    if not await request.app[TEACHER].change(lambda: lessons.delete_lesson(request.match_info["id"])):
        raise ApiError(404, "There is no such lesson.")
    return web.json_response({"deleted": 1})


@routes.delete("/v1/lessons")
async def delete_lessons(request: web.Request) -> web.Response:
    return web.json_response({"deleted": await request.app[TEACHER].change(lessons.delete_lessons)})

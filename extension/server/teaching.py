"""The routes for categories and lessons."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from aiohttp import web

from classifier.errors import InputError
from classifier.urls import normalize_url
from extension.server.bodies import field, read_object, read_tab, while_connected, without_secrets
from extension.server.replies import ApiError
from extension.server.routes import TABS
from extension.server.tabs import TabClassifier, as_shown_by
from storage.personal import lessons
from storage.personal.models import open_model

_T = TypeVar("_T")

_MAX_URL_CHARACTERS = 2000
_SECONDS_TO_UNDO = 3600


class Teacher:
    def __init__(self, tabs: TabClassifier, *, can_teach: bool) -> None:
        self.can_teach = can_teach
        self.undoable: dict[str, lessons.Deleted] = {}
        """In memory alone, so that what is deleted is off the disk at once."""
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
    tab, category = read_tab(body), field(body, "category", str)
    url = without_secrets(tab.url)
    teacher, tabs = request.app[TEACHER], request.app[TABS]
    if not teacher.can_teach:
        raise ApiError(
            409, "This server uses a model file, which cannot be taught. Start it without --model."
        )
    url = normalize_url(url) or url[:_MAX_URL_CHARACTERS]
    page = as_shown_by(tab, await while_connected(request, tabs.parser.parse(url, tab.content, to_keep=True)))
    lesson = await teacher.change(lambda: lessons.add_lesson(page, category))
    answer = await tabs.classify_page(page)
    return web.json_response({"lesson": asdict(lesson), "verdict": answer.verdict.to_dict()}, status=201)


@routes.delete("/v1/lessons/{id}")
async def delete_lesson(request: web.Request) -> web.Response:
    return await _delete(request, lambda: lessons.delete_lesson(request.match_info["id"]), "such lesson")


@routes.delete("/v1/lessons")
async def delete_lessons(request: web.Request) -> web.Response:
    return await _delete(request, lessons.delete_lessons)


@routes.delete("/v1/categories")
async def delete_category(request: web.Request) -> web.Response:
    name = request.query.get("name", "")
    return await _delete(request, lambda: lessons.delete_lessons(name), "lesson of that category")


@routes.post("/v1/lessons/undo")
async def undo_deletion(request: web.Request) -> web.Response:
    teacher, key = request.app[TEACHER], field(await read_object(request), "undo", str)
    if (deleted := teacher.undoable.get(key)) is None:
        raise ApiError(404, "That can no longer be undone.")
    await teacher.change(lambda: lessons.restore_lessons(deleted))
    teacher.undoable.pop(key, None)
    return web.json_response({"restored": len(deleted)})


async def _delete(
    request: web.Request, delete: Callable[[], lessons.Deleted], needs: str = ""
) -> web.Response:
    teacher = request.app[TEACHER]
    deleted = await teacher.change(delete)
    if needs and not deleted:
        raise ApiError(404, f"There is no {needs}.")
    teacher.undoable[key := secrets.token_hex(8)] = deleted
    asyncio.get_running_loop().call_later(_SECONDS_TO_UNDO, teacher.undoable.pop, key, None)
    # In a header, as the body of a released route may be compared whole.
    return web.json_response({"deleted": len(deleted)}, headers={"Skimhound-Undo": key})

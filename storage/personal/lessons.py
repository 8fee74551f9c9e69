"""Lessons from the browser: a JSON file for each, in the per-user data folder."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from uuid import uuid4

from classifier.errors import InputError, SkimhoundError
from classifier.model_file import load_model
from classifier.page import Page
from classifier.taught import LESSON_CHARACTERS
from classifier.weighting.tokens import is_word, tokenize
from storage.files.atomic import write_atomically
from storage.files.drafts import clear_drafts
from storage.personal import user_folder
from storage.session import timestamp

LESSON_FORMAT = 1
MAX_CATEGORY_LENGTH = 80
_ID = re.compile(r"[0-9]{20}-[0-9a-f]{8}")

Deleted = dict[str, bytes]
"""What the files of some lessons held, by their ids."""


@dataclass(frozen=True)
class Lesson:
    id: str
    url: str
    title: str
    category: str
    created_at: str


def add_lesson(page: Page, category: str) -> Lesson:
    """It prevails over any earlier lesson on the same page, until it is deleted."""
    typed = " ".join(category.split())
    if not (typed and typed.isprintable() and len(typed) <= MAX_CATEGORY_LENGTH):
        raise InputError(f"A category needs a name of 1 to {MAX_CATEGORY_LENGTH} printable characters.")
    if not any(map(is_word, tokenize(f"{page.title} {page.description} {page.text[:5000]}"))):
        raise InputError("This page has no words to learn from.")
    earlier = list_lessons()
    known = {
        name.casefold(): name for name in (*(lesson.category for lesson in earlier), *_built_in_categories())
    }
    # Ids sort by age, also if the clock is coarse or was set back.
    moment = max([time.time_ns(), *(int(lesson.id[:20]) + 1 for lesson in earlier[:1])])
    lesson = Lesson(
        f"{moment:020}-{uuid4().hex[:8]}",
        page.url,
        page.title,
        known.get(typed.casefold(), typed),
        timestamp(),
    )
    # Every lesson is held in memory.
    kept = replace(page, text=page.text[:LESSON_CHARACTERS], emphasis=page.emphasis[:LESSON_CHARACTERS])
    record = {
        "format": LESSON_FORMAT,
        "category": lesson.category,
        "created_at": lesson.created_at,
        "page": kept.to_record(),
    }
    _folder().mkdir(mode=0o700, exist_ok=True)
    write_atomically(str(_folder() / f"{lesson.id}.json"), json.dumps(record).encode())
    return lesson


def list_lessons() -> list[Lesson]:
    """Newest first."""
    return [lesson for lesson, _ in reversed(read_lessons())]


def read_lessons() -> list[tuple[Lesson, Page]]:
    """Oldest first."""
    lessons = []
    for file in _files():
        with suppress(FileNotFoundError):  # It was deleted meanwhile.
            lessons.append(_read(file))
    return lessons


def delete_lesson(lesson_id: str) -> Deleted:
    return _delete([_folder() / f"{lesson_id}.json"] if _ID.fullmatch(lesson_id) else [])


def delete_lessons(category: str | None = None) -> Deleted:
    """All of them, or those of one category."""
    if category is None:
        return _delete(_files())
    chosen = (lesson for lesson in list_lessons() if lesson.category.casefold() == category.casefold())
    return _delete([_folder() / f"{lesson.id}.json" for lesson in chosen])


def restore_lessons(deleted: Deleted) -> None:
    """Each has its old id, and so its old place among the others."""
    _folder().mkdir(mode=0o700, exist_ok=True)
    for lesson_id, content in deleted.items():
        write_atomically(_folder() / f"{lesson_id}.json", content)


@cache
def _built_in_categories() -> tuple[str, ...]:
    return tuple(load_model().categories)


def _folder() -> Path:
    return user_folder() / "lessons"


def _files() -> list[Path]:
    clear_drafts(_folder())  # A half-written lesson has a page's text too.
    return sorted(file for file in _folder().glob("*.json") if _ID.fullmatch(file.stem))


def _read(file: Path) -> tuple[Lesson, Page]:
    try:
        record = json.loads(file.read_bytes())
        if record["format"] > LESSON_FORMAT:
            raise InputError(f"The lesson {file} is from a newer version of Skimhound. Upgrade to use it.")
        page = Page.from_record(record["page"])
        return Lesson(file.stem, page.url, page.title, str(record["category"]), record["created_at"]), page
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"The lesson {file} is damaged. Delete that file to go on without it.") from error


def _delete(files: list[Path]) -> Deleted:
    deleted = {}
    for file in files:
        try:
            content = file.read_bytes()
            file.unlink()
        except FileNotFoundError:
            continue
        except OSError as error:
            raise SkimhoundError(f"Cannot delete the lesson {file}: {error.strerror}.") from error
        deleted[file.stem] = content
    return deleted
